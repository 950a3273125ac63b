"""An hour's visits as totals, in which no one person can be made out."""

import secrets
from collections import Counter
from collections.abc import Mapping
from typing import Generic, TypeVar

from edge.protocol.messages import Summary, Visit
from edge.protocol.zones import MAX_ZONES

LEAST_COUNT = 5
"""A figure that rests on fewer visits is left out."""
ROWS, COLUMNS = 3, 4
HOUR_S = 3600

Cell = tuple[int, int]
Key = TypeVar("Key")


def cell_of(point: complex) -> Cell:
    """The heat map's row and column. A point past the screen's edge counts for that edge."""
    return min(max(int(point.imag * ROWS), 0), ROWS - 1), min(max(int(point.real * COLUMNS), 0), COLUMNS - 1)


class _Totals(Generic[Key]):
    def __init__(self) -> None:
        self._times_ms: Counter[Key] = Counter()
        self._visits: Counter[Key] = Counter()

    def add(self, times_ms: Mapping[Key, int]) -> None:
        for key, time_ms in times_ms.items():
            if time_ms and (key in self._visits or len(self._visits) < MAX_ZONES):
                self._times_ms[key] += time_ms
                self._visits[key] += 1

    def told(self) -> dict[Key, int]:
        return {key: time_ms for key, time_ms in self._times_ms.items() if self._visits[key] >= LEAST_COUNT}


class Hour:
    """Adds up the visits that end in the hour that holds `unix_s`."""

    def __init__(self, unix_s: float) -> None:
        self._start = int(unix_s // HOUR_S) * HOUR_S
        self.watched_s = 0.0
        self._visits = self._attended_visits = self._attended_ms = 0
        self._zones: _Totals[str] = _Totals()
        self._cells: _Totals[Cell] = _Totals()

    def holds(self, unix_s: float) -> bool:
        return 0 <= unix_s - self._start < HOUR_S

    def add(self, visit: Visit, cells_ms: Mapping[Cell, int]) -> None:
        self._visits += 1
        self._attended_visits += visit.attended_ms > 0
        self._attended_ms += visit.attended_ms
        self._zones.add(visit.zones)
        self._cells.add(cells_ms)

    def summary(self) -> Summary:
        cells, attended = self._cells.told(), self._attended_visits >= LEAST_COUNT
        heat_map = tuple(tuple(cells.get((row, column)) for column in range(COLUMNS)) for row in range(ROWS))
        return Summary(
            id=secrets.token_hex(8),
            start=self._start,
            duration_s=min(round(self.watched_s), HOUR_S),
            visits=self._visits if self._visits >= LEAST_COUNT else None,
            attended_visits=self._attended_visits if attended else None,
            attended_ms=self._attended_ms if attended else None,
            zones=self._zones.told(),
            heat_map=heat_map if cells else None,
            least_count=LEAST_COUNT,
        )
