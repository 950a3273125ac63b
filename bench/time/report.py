"""The timing results as Markdown and as a chart."""

import math
from collections.abc import Mapping, Sequence

from bench.markdown import table
from bench.time.rows import Result

_PUBLISHED = (
    ("Larumbe-Bergera et al.", "2.00", "5.00", None),
    ("tinyYOLOv3", "0.80", "1.97", "158.95"),
)
_RATIOS = (
    ("Video, against MediaPipe", "MediaPipe, video", "default, tracking"),
    ("A cold frame, against MediaPipe's static mode", "MediaPipe, static", "default, cold frame"),
    ("Video, against `paper`", "paper", "default, tracking"),
)


def markdown(results: Sequence[Result], machine: Mapping[str, object]) -> str:
    single = {result.row.name: result for result in results if result.row.threads == 1}
    stages = sorted({stage for result in results for stage in result.stages_ms})
    sections = {
        "Published, not measured here (mean ms)": table(
            ("Method", "Xeon E5-1650 + Titan X", "i7-6700k + GTX 960", "Raspberry Pi 4"), _PUBLISHED
        ),
        "This machine": "".join(f"- {name}: {value}\n" for name, value in machine.items())
        + "\n"
        + table(
            ("Row", "Threads", "Mean ms", "p50", "p99", "FPS", "CPU ms", "Peak MB", "MMAC", "Found %"),
            (
                (
                    result.row.name,
                    result.row.threads,
                    *(f"{ms:.3f}" for ms in (result.mean_ms, result.p50_ms, result.p99_ms)),
                    f"{1000 / result.mean_ms:.0f}",
                    f"{result.cpu_ms:.3f}",
                    f"{result.memory_mb:.0f}",
                    None if result.mmac is None else f"{result.mmac:.1f}",
                    f"{result.found_percent:.0f}",
                )
                for result in results
            ),
        ),
        "By stage, one thread (mean ms a frame)": table(
            ("Row", *stages),
            (
                (
                    name,
                    *(
                        f"{result.stages_ms[stage]:.3f}" if stage in result.stages_ms else None
                        for stage in stages
                    ),
                )
                for name, result in single.items()
                if result.stages_ms
            ),
        ),
        "CPU time on one core": table(
            ("Measure", "Times less"),
            (
                (name, f"{single[slow].cpu_ms / single[fast].cpu_ms:.1f}")
                for name, slow, fast in _RATIOS
                if slow in single
            ),
        ),
    }
    return "\n".join(f"## {title}\n\n{body}" for title, body in sections.items())


def chart(results: Sequence[Result]) -> str:
    """Mean times as bars on a log scale, in SVG, since a Pi has no plotting library installed."""
    shortest = min(result.mean_ms for result in results) / 2
    decades = math.log10(max(result.mean_ms for result in results) / shortest)
    bars = []
    for place, result in enumerate(results, 2):
        length = 420 * math.log10(result.mean_ms / shortest) / decades
        colour = "#1f77b4" if result.row.engine == "default" else "#999"
        bars.append(
            f'<g transform="translate(320 {24 * place})">'
            f'<text x="-8" text-anchor="end">{result.row.name} ({result.row.threads})</text>'
            f'<rect y="-14" width="{length:.0f}" height="18" fill="{colour}"/>'
            f'<text x="{length + 6:.0f}">{result.mean_ms:.2f}</text></g>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{24 * len(results) + 48}" '
        'font-family="sans-serif" font-size="14">'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<text x="320" y="20">Mean ms a frame, log scale (threads)</text>{"".join(bars)}</svg>\n'
    )
