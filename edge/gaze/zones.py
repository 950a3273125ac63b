"""Named rectangles on the screen, and which of them holds a point."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import xor
from typing import Annotated, Literal, TypeAlias

import msgspec

from edge.gaze import limits

MAX_ZONES = 2000
_EDGE = 0.005
"""A side this near the screen's edge is on it, as when thirds are written 0.333."""

Coordinate: TypeAlias = Annotated[float, msgspec.Meta(ge=-10, le=10)]
_Extent: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=20)]


class Zone(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`x` and `y` are the top left corner. Selecting a zone with a role changes the mode."""

    name: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    x: Coordinate
    y: Coordinate
    width: _Extent
    height: _Extent
    role: Literal["rest", "wake"] | None = None

    def is_near_border(self, point: complex, margin: float, most_share: float) -> bool:
        """Whether a point is within `margin` of a side that is not the screen's own edge."""
        for value, start, length in ((point.real, self.x, self.width), (point.imag, self.y, self.height)):
            reach, end = min(margin, most_share * length), start + length
            if (start > _EDGE and value < start + reach) or (end < 1 - _EDGE and value > end - reach):
                return True
        return False


Zones: TypeAlias = Annotated[tuple[Zone, ...], msgspec.Meta(max_length=MAX_ZONES)]


class _Axis:
    """Which spans cover a coordinate, as one bit for each."""

    def __init__(self, spans: Iterable[tuple[float, float]]) -> None:
        toggles: defaultdict[float, int] = defaultdict(int)
        for index, (start, length) in enumerate(spans):
            # Rounding closes the crack that 0.1 + 0.2 would leave between neighbours.
            for edge in (start, start + length):
                toggles[round(edge, 9)] ^= 1 << index
        self._edges = sorted(toggles)
        self._covers = [0, *accumulate((toggles[edge] for edge in self._edges), xor)]

    def cover(self, value: float) -> int:
        return self._covers[bisect_right(self._edges, value)]


class ZoneMap:
    """Finds a point's zone by two binary searches, however many zones there are."""

    def __init__(self, zones: Sequence[Zone]) -> None:
        self._zones = zones
        self._across = _Axis((zone.x, zone.width) for zone in zones)
        self._down = _Axis((zone.y, zone.height) for zone in zones)

    def at(self, x: float, y: float, reach: complex = limits.EDGE_REACH) -> Zone | None:
        """The last listed zone that holds the point. Within `reach` of the screen, the edge's zones do."""
        hits = self._across.cover(x) & self._down.cover(y)
        if not hits:
            hits = self._across.cover(_onto_screen(x, reach.real)) & self._down.cover(
                _onto_screen(y, reach.imag)
            )
        return self._zones[hits.bit_length() - 1] if hits else None


def _onto_screen(value: float, reach: float) -> float:
    return min(max(value, _EDGE), 1 - _EDGE) if -reach <= value <= 1 + reach else value


class Layout:
    """One revision of the zones. Wake zones exist only at rest, and the others only when active."""

    def __init__(self, zones: tuple[Zone, ...] = (), revision: int = 0) -> None:
        self.zones = zones
        self.revision = revision
        self.active = ZoneMap([zone for zone in zones if zone.role != "wake"])
        self.resting = ZoneMap([zone for zone in zones if zone.role == "wake"])
