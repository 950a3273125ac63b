"""Where each kind of run shows its targets."""

import math
from typing import Literal, NamedTuple

from edge.sample import Point

MIDDLE = (0.5, 0.5)
_EDGE, _RING = 0.08, 0.31


class Dot(NamedTuple):
    point: Point
    phase: Literal["target", "head", "check"] = "target"


CHECK = (Dot((0.1, 0.1)), Dot((0.9, 0.9)), Dot(MIDDLE))
CORNERS = (Dot((0.0, 0.0)), Dot((1.0, 1.0)), Dot(MIDDLE))
"""Where the eyes go in a check that nobody shows."""


def targets(count: int) -> list[Dot]:
    """In an order that keeps each move short."""
    low, high = _EDGE, 1 - _EDGE
    few = {
        1: [MIDDLE],
        2: [(0.2, 0.3), (0.8, 0.7)],
        5: [MIDDLE, (low, low), (high, low), (high, high), (low, high)],
    }
    if count in few:
        return [Dot(point) for point in few[count]]
    side = math.isqrt(count)
    stops = [round(low + (high - low) * index / (side - 1), 3) for index in range(side)]
    return [Dot((x, y)) for row, y in enumerate(stops) for x in stops[:: -1 if row % 2 else 1]]


def ring(target_count: int) -> list[Dot]:
    """The last targets of a calibration, which lie between the others. The shortest runs have none."""
    count = 5 if target_count > 5 else 3 if target_count == 5 else 0
    angles = [math.tau * (index + 0.4) / count for index in range(count)]
    return [
        Dot((round(0.5 + _RING * math.cos(it), 3), round(0.5 + _RING * math.sin(it), 3)), "check")
        for it in angles
    ]
