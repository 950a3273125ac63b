"""Tables for the benchmarks' reports."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table in which None shows as a dash."""
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        "| " + " | ".join("–" if cell is None else str(cell) for cell in line) + " |\n" for line in lines
    )
