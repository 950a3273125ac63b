"""An hour's visits as totals, in which no one person can be made out."""

import secrets
from collections.abc import Mapping
from typing import TypeAlias, TypeVar

import msgspec

from edge.protocol.messages import Summary, Visit
from edge.protocol.zones import MAX_ZONES

LEAST_COUNT = 5
"""A figure that rests on fewer visits is left out."""
ROWS, COLUMNS = 3, 4
HOUR_S = 3600

Key = TypeVar("Key")
_Totals: TypeAlias = dict[Key, tuple[int, int]]
"""For each zone or cell, its milliseconds of gaze and the number of visits that gave them."""


def cell_of(point: complex) -> int:
    """The heat map's cell, counted row by row. A point past the screen's edge counts for that edge."""
    row = min(max(int(point.imag * ROWS), 0), ROWS - 1)
    return row * COLUMNS + min(max(int(point.real * COLUMNS), 0), COLUMNS - 1)


class Hour(msgspec.Struct):
    """Adds up the visits that end in it. It is stored as it stands."""

    start: int
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    watched_s: float = 0.0
    visits: int = 0
    attended_visits: int = 0
    attended_ms: int = 0
    zones: _Totals[str] = {}
    cells: _Totals[int] = {}

    def add(self, visit: Visit, cells_ms: Mapping[int, int]) -> None:
        self.visits += 1
        self.attended_visits += visit.attended_ms > 0
        self.attended_ms += visit.attended_ms
        _add(self.zones, visit.zones)
        _add(self.cells, cells_ms)

    def summary(self) -> Summary:
        cells, attended = _common(self.cells), self.attended_visits >= LEAST_COUNT
        rows = (range(row * COLUMNS, (row + 1) * COLUMNS) for row in range(ROWS))
        return Summary(
            id=self.id,
            start=self.start,
            duration_s=min(round(self.watched_s), HOUR_S),
            visits=self.visits if self.visits >= LEAST_COUNT else None,
            attended_visits=self.attended_visits if attended else None,
            attended_ms=self.attended_ms if attended else None,
            zones=_common(self.zones),
            heat_map=tuple(tuple(map(cells.get, row)) for row in rows) if cells else None,
            least_count=LEAST_COUNT,
        )


def _add(totals: _Totals[Key], times_ms: Mapping[Key, int]) -> None:
    for key, time_ms in times_ms.items():
        if time_ms and (key in totals or len(totals) < MAX_ZONES):
            total_ms, visits = totals.get(key, (0, 0))
            totals[key] = total_ms + time_ms, visits + 1


def _common(totals: _Totals[Key]) -> dict[Key, int]:
    return {key: time_ms for key, (time_ms, visits) in totals.items() if visits >= LEAST_COUNT}
