"""The timing results as Markdown and as a chart, with the estimate for a Pi 4."""

import math
from collections.abc import Mapping, Sequence

from bench.markdown import table
from bench.time.rows import NETWORKS, Result

_PUBLISHED = (
    ("Larumbe-Bergera et al.", "2.00", "5.00", None),
    ("tinyYOLOv3", "0.80", "1.97", "158.95"),
)
_RATIOS = (
    ("Video, against MediaPipe", "MediaPipe, video", "default, tracking"),
    ("A cold frame, against MediaPipe's static mode", "MediaPipe, static", "default, cold frame"),
    ("Video, against `paper`", "paper", "default, tracking"),
)
_STAGES = ("resize", *NETWORKS, "fusion", "other")
PI_GMAC_PER_CORE = {"default": 5.0, "paper": 5.0, "opencv": 7.0 / 4}
PI_SLOWDOWN = 15


def pi_estimate_ms(result: Result, cores: int) -> float | None:
    if result.padded_mmac is None:
        return None
    outside_networks_ms = sum(ms for stage, ms in result.stages_ms.items() if stage not in NETWORKS)
    return (
        result.padded_mmac / (PI_GMAC_PER_CORE[result.row.engine] * cores) + outside_networks_ms * PI_SLOWDOWN
    )


def markdown(results: Sequence[Result], machine: Mapping[str, object]) -> str:
    single = {result.row.name: result for result in results if result.row.threads == 1}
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
            ("Row", *_STAGES),
            (
                (
                    name,
                    *(
                        f"{result.stages_ms[stage]:.3f}" if stage in result.stages_ms else None
                        for stage in _STAGES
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
    if "Raspberry Pi" not in str(machine["Hardware"]):
        sections["Estimates for a Pi 4, not measurements"] = _estimates(single)
    return "\n".join(f"## {title}\n\n{body}" for title, body in sections.items())


def _estimates(single: Mapping[str, Result]) -> str:
    lines = [
        (name, cores, f"{ms:.1f}", f"{1000 / ms:.1f}", "158.95" if cores == 4 else None)
        for name, result in single.items()
        for cores in ((1, 4) if name.startswith("paper") else (1,))
        if (ms := pi_estimate_ms(result, cores))
    ]
    return table(("Row", "Cores", "Estimated ms", "Estimated FPS", "Published ms"), lines) + (
        f"\nNetworks: MACs and the A72's padding at {PI_GMAC_PER_CORE['default']} GMAC/s a core in int8 and "
        f"{PI_GMAC_PER_CORE['opencv']} in float, from XNNPACK's published Pi 4 times. "
        f"The rest: this machine's time, assumed to be {PI_SLOWDOWN} times as long.\n"
    )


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
