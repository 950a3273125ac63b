"""The open hour's and the day's totals, and when they are sent and saved."""

import math
from collections.abc import Callable, Mapping
from datetime import date
from typing import Literal

import msgspec
from msgspec.structs import replace

from edge.protocol.messages import Summary, Today, Visit
from edge.visits.summary import HOUR_S, Hour

SAVE_EVERY_S = 60.0
_NEVER = 86_400
"""Windows has no local date for the time 0."""
_GAP_S = 1.5
"""A longer wait between two frames is not watched time."""


class SavedCounts(msgspec.Struct, frozen=True):
    version: Literal[1]
    day: Today
    """Without the open hour."""
    hour: Hour | None = None


class Counts:
    """With `hourly`, the day is the sum of its summaries, so that it tells nothing that they leave out.

    `save` is called only after a visit, or at the end of an hour or a day that had one.
    """

    def __init__(
        self, saved: SavedCounts | None, save: Callable[[SavedCounts], None], *, hourly: bool = False
    ) -> None:
        self._save, self._hourly = save, hourly
        self._day, self._hour = (saved.day, saved.hour) if saved else (Today(_NEVER), None)
        self._time_s = self._saved_s = -math.inf
        self._unix_s = 0.0
        self._unsaved, self._unsent = False, True

    def add(self, visit: Visit, cells_ms: Mapping[int, int]) -> None:
        if self._hour:
            self._hour.add(visit, cells_ms)
            self._unsaved = True
            if not self._hourly:
                self._day, self._unsent = replace(self._day, last_visit=round(self._unix_s)), True

    def step(self, time_s: float, unix_s: float, watching: bool) -> list[Summary | Today]:
        """`watching` says that a frame came at `time_s` in which a visitor would have been seen."""
        news: list[Summary | Today] = []
        hour = self._hour
        if hour is None or not 0 <= unix_s - hour.start < HOUR_S:
            news += self._end_hour()
            hour = self._hour = Hour(int(unix_s // HOUR_S) * HOUR_S)
            if _is_another_day(self._day.since, unix_s):
                self._unsaved |= self._day.visits > 0
                self._day, self._unsent = Today(int(unix_s), last_visit=self._day.last_visit), True
        if watching and 0 < time_s - self._time_s <= _GAP_S:
            hour.watched_s += time_s - self._time_s
        self._time_s, self._unix_s = time_s, unix_s
        if self._unsaved and time_s - self._saved_s >= SAVE_EVERY_S:
            self._write()
        if self._unsent:
            news.append(self._today())
        return news

    def close(self) -> list[Summary | Today]:
        """End the hour, as for a stop."""
        news = self._end_hour()
        if self._unsaved:
            self._write()
        return news

    def _end_hour(self) -> list[Summary | Today]:
        hour, self._hour = self._hour, None
        if hour is None:
            return []
        summary = hour.summary()
        self._day = _plus(self._day, summary if self._hourly else hour)
        self._unsaved |= hour.visits > 0
        return [summary, self._today()]

    def _today(self) -> Today:
        self._unsent = False
        if self._hourly:
            return replace(self._day, last_visit=None)
        return _plus(self._day, self._hour) if self._hour else self._day

    def _write(self) -> None:
        self._unsaved, self._saved_s = False, self._time_s
        self._save(SavedCounts(1, self._day, self._hour if self._hour and self._hour.visits else None))


def _is_another_day(since: int, unix_s: float) -> bool:
    """A Pi has no clock while it is off, so after a start it may briefly be yesterday."""
    return (date.fromtimestamp(unix_s) - date.fromtimestamp(since)).days not in (0, -1)


def _plus(day: Today, hour: Hour | Summary) -> Today:
    return replace(
        day,
        visits=day.visits + (hour.visits or 0),
        attended_visits=day.attended_visits + (hour.attended_visits or 0),
        attended_ms=day.attended_ms + (hour.attended_ms or 0),
    )
