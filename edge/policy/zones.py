"""Which zone holds a point."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import xor

from edge.policy import settings
from edge.protocol.zones import Zone

SCREEN = Zone("screen", 0, 0, 1, 1)
_EDGE = settings.INSETS[1]
"""A side this near the screen's edge is on it."""


def reach(calibrated: bool, error: complex = 0j) -> complex:
    """How far beyond the screen's sides, and its top and bottom, a point still counts as on it."""
    return bounded(settings.REACH_ERRORS * error, *settings.REACH) if calibrated else settings.GUESS_REACH


def bounded(size: complex, least: float, most: float) -> complex:
    return complex(min(max(size.real, least), most), min(max(size.imag, least), most))


def middle(zone: Zone) -> tuple[float, float]:
    return zone.x + zone.width / 2, zone.y + zone.height / 2


def is_within(zone: Zone, point: complex, margin: complex = 0j) -> bool:
    """Whether a point is inside the zone, or no farther out than `margin`."""
    x, y = middle(zone)
    return (
        abs(point.real - x) <= zone.width / 2 + margin.real
        and abs(point.imag - y) <= zone.height / 2 + margin.imag
    )


def is_near_border(zone: Zone, point: complex, margin: complex, most_share: float) -> bool:
    """Whether a point is less than `margin` inside a side that is not the screen's own edge."""
    for value, start, length, width in (
        (point.real, zone.x, zone.width, margin.real),
        (point.imag, zone.y, zone.height, margin.imag),
    ):
        depth, end = min(width, most_share * length), start + length
        if _EDGE < start <= value < start + depth or end - depth < value <= end < 1 - _EDGE:
            return True
    return False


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

    def cover_from_edge(self, value: float, reach: float, inset: float) -> int:
        """As if a value between `inset` inside the screen and `reach` outside it were at the inset."""
        return self.cover(min(max(value, inset), 1 - inset) if -reach <= value <= 1 + reach else value)


class ZoneMap:
    """Finds a point's zone by binary searches, however many zones there are."""

    def __init__(self, zones: Sequence[Zone]) -> None:
        self._zones = zones
        self._across = _Axis((zone.x, zone.width) for zone in zones)
        self._down = _Axis((zone.y, zone.height) for zone in zones)
        self.columns = len(zones) <= settings.MOST_COLUMNS and all(
            zone.width >= settings.LEAST_COLUMN.real and zone.height >= settings.LEAST_COLUMN.imag
            for zone in zones
        )
        """Whether the zones are few and large enough to tell apart with no calibration."""

    def __bool__(self) -> bool:
        return bool(self._zones)

    def at(self, point: complex, reach: complex) -> Zone | None:
        """The last listed zone that holds the point. Within `reach` of the screen, the edge's zones do."""
        x, y = point.real, point.imag
        hits = self._across.cover(x) & self._down.cover(y)
        if not hits and self._zones and not (_EDGE < x < 1 - _EDGE and _EDGE < y < 1 - _EDGE):
            for inset in settings.INSETS:
                hits = hits or (
                    self._across.cover_from_edge(x, reach.real, inset)
                    & self._down.cover_from_edge(y, reach.imag, inset)
                )
        return self._zones[hits.bit_length() - 1] if hits else None


class Layout:
    """One revision of one layer's zones. Wake zones exist only at rest."""

    def __init__(
        self, zones: tuple[Zone, ...] = (), revision: int = 0, layer: str | None = None, blinks: bool = False
    ) -> None:
        self.zones, self.revision, self.layer = zones, revision, layer
        self.blinks = blinks
        """Long blinks select while it is in force, whatever the person's own `select_by`."""
        self.active = ZoneMap([zone for zone in zones if zone.role != "wake"])

    def at(self, point: complex, reach: complex) -> Zone | None:
        return self.active.at(point, reach)
