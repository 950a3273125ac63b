"""Who is there and what they look at: a visit for every face, and presence for the one with the pointer."""

import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from edge.gaze.aim import MIDDLE, Aim
from edge.gaze.geometry import eyes_for, guessed_direction, measure
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.policy.zones import Layout, reach
from edge.protocol.events import Arrived, Departed, Leaving
from edge.protocol.messages import Visit
from edge.protocol.zones import MAX_ZONES
from edge.sample import Sample
from edge.visits.summary import cell_of

News: TypeAlias = list[Arrived | Departed | Visit]
Count: TypeAlias = Callable[[Visit, dict[int, int]], None]
"""Takes each visit as it ends, with its milliseconds of gaze in each cell of the heat map."""


@dataclass(frozen=True, slots=True)
class VisitThresholds:
    arrive_s: float = 0.3
    depart_s: float = 2.0
    others_depart_s: float = 3.0
    """Longer, since those who do not have the pointer are looked for less often."""
    attend_s: float = 0.3
    look_away_s: float = 0.7
    frame_gap_s: float = 0.4
    others_gap_s: float = 1.5
    """A longer wait between two sights of a face counts for nothing but the visit's length."""
    look_every_s: float = 0.09
    """Where the user looks is counted this often, which spares most frames the work."""
    distance_every_s: float = 0.5
    distance_step_mm: int = 50
    most_revisions: int = 32


class _Stay:
    """Adds up one visit."""

    def __init__(self, time_s: float, unix_s: float, limits: VisitThresholds) -> None:
        self._limits, self._unix_s = limits, unix_s
        self.start_s = self.seen_s = self.counted_s = time_s
        self.measured_s = -math.inf
        self.alive = self.had_pointer = False
        self.attending = False
        self._changing_s = math.inf
        self.distances: Counter[int] = Counter()
        self._point: complex | None = None
        self._attended_s = 0.0
        self._zones_s: defaultdict[tuple[int, str], float] = defaultdict(float)
        self._cells_s: defaultdict[int, float] = defaultdict(float)

    def add(self, time_s: float, gap_s: float, aim: Aim, layout: Layout) -> None:
        limits, edge, point = self._limits, reach(aim.calibrated), aim.point
        elapsed_s, self.seen_s, self.counted_s = time_s - self.counted_s, time_s, time_s
        looking = point is not None and (
            abs(point.real - MIDDLE.real) <= MIDDLE.real + edge.real
            and abs(point.imag - MIDDLE.imag) <= MIDDLE.imag + edge.imag
        )
        self.attend(looking, time_s, limits.attend_s if looking else limits.look_away_s)
        if point is not None:  # A blink counts for where the eyes were.
            self._point = point if looking else None
        if not self.attending or elapsed_s > gap_s:
            return
        self._attended_s += elapsed_s
        if self._point is not None:
            self._cells_s[cell_of(self._point)] += elapsed_s
            if zone := layout.at(self._point, edge):
                key = layout.revision, zone.name
                if key in self._zones_s or len(self._zones_s) < MAX_ZONES:
                    self._zones_s[key] += elapsed_s

    def attend(self, looking: bool, time_s: float, hold_s: float) -> None:
        """`attending` follows once `looking` has differed from it for `hold_s`."""
        self._changing_s = math.inf if looking == self.attending else min(self._changing_s, time_s)
        if time_s - self._changing_s >= hold_s:
            self.attending, self._changing_s = looking, math.inf

    def cells_ms(self) -> dict[int, int]:
        return {cell: _ms(time_s) for cell, time_s in self._cells_s.items()}

    def visit(self) -> Visit:
        zones: Counter[str] = Counter()
        by_revision: dict[int, dict[str, int]] = {}
        for (revision, name), time_s in self._zones_s.items():
            zones[name] += _ms(time_s)
            by_revision.setdefault(revision, {})[name] = _ms(time_s)
        several = len(by_revision) > 1
        return Visit(
            id=secrets.token_hex(8),
            duration_ms=_ms(self.seen_s - self.start_s),
            attended_ms=_ms(self._attended_s),
            zones=dict(zones),
            start=round(self._unix_s),
            distance_mm=self.distances.most_common(1)[0][0] if self.distances else None,
            zones_revision=None if several else next(iter(by_revision), None),
            by_revision=dict(list(by_revision.items())[-self._limits.most_revisions :]) if several else {},
        )


class Visits:
    def __init__(self, settings: GazeSettings, count: Count | None = None) -> None:
        self._screen, self._limits, self._count = Screen.of(settings.screen), VisitThresholds(), count
        self._stays: dict[int | None, _Stay] = {}
        self._holder: _Stay | None = None
        """The stay of the person who has the pointer, once they have arrived."""
        self._time_s = -math.inf
        self._unknown = False

    @property
    def present(self) -> bool:
        return self._holder is not None

    @property
    def attending(self) -> bool:
        return self._holder is not None and self._holder.attending

    def step(
        self, sample: Sample | None, time_s: float, unix_s: float, aim: Aim | None, layout: Layout
    ) -> News:
        """`sample` is None when no frame came. `unix_s` is the wall clock's reading at `time_s`."""
        holder = self._holder
        if (
            holder
            and 0 < time_s - holder.counted_s < self._limits.look_every_s
            and sample
            and sample.status == "tracking"
            and self._stays.get(sample.person) is holder
        ):
            holder.seen_s = time_s
            return []
        news = self.interrupt("left") if time_s < self._time_s else []
        last_s, self._time_s = self._time_s, time_s
        tracked = sample is not None and bool(sample.left or sample.right)
        # A face that has no number yet may be that of someone who is missing, so nobody departs meanwhile.
        unknown = sample is not None and tracked and sample.stranger and sample.person is None
        if not (unknown or self._unknown):
            news += self._end_overdue(time_s)
        self._unknown = unknown
        if self._holder and time_s - self._holder.seen_s > self._limits.frame_gap_s:
            self._holder.attend(False, time_s, self._limits.look_away_s - self._limits.frame_gap_s)
        if sample is None:
            return news
        for other in sample.others:
            if other.time_s > last_s:
                news += self._see(other, unix_s + other.time_s - time_s, None, layout)
        if tracked and not unknown:
            news += self._see(sample, unix_s, aim or Aim(None), layout)
            if not sample.stranger and (stay := self._stays.get(sample.person)):
                news += self._give_pointer(stay, sample)
        return news

    def interrupt(self, reason: Leaving = "paused") -> News:
        """End every visit."""
        return [message for person in list(self._stays) for message in self._end(person, reason)]

    def close(self) -> News:
        return self.interrupt("stopped")

    def _see(self, face: Sample, unix_s: float, aim: Aim | None, layout: Layout) -> News:
        """Take in a sight of a face. With no `aim` of its own, its gaze is guessed."""
        limits, stay = self._limits, self._stays.get(face.person)
        if face.alive is False and not face.repeated:
            return self._end(face.person) if stay else []
        if stay is None:
            stay = self._stays[face.person] = _Stay(face.time_s, unix_s, limits)
        elif face.time_s <= stay.seen_s:
            return []
        stay.alive |= face.alive is True
        point = None
        due = aim is None or face.time_s - stay.measured_s >= limits.distance_every_s
        if due and (measured := measure(face)):
            steps = round(abs(self._screen.reach_mm(measured.pose)) / limits.distance_step_mm)
            stay.distances[steps * limits.distance_step_mm] += 1
            stay.measured_s = face.time_s
            if aim is None and (sight := next(filter(None, map(measured.sight, eyes_for("auto"))), None)):
                point = self._screen.point(guessed_direction(sight), sight.pose)
        gap_s = limits.frame_gap_s if aim else limits.others_gap_s
        stay.add(face.time_s, gap_s, aim or Aim(point), layout)
        return []

    def _give_pointer(self, stay: _Stay, sample: Sample) -> News:
        if stay is self._holder or stay.seen_s - stay.start_s < self._limits.arrive_s:
            return []
        reason = sample.reason or "vacant"
        news: News = [Departed(reason), Arrived(reason)] if self._holder else [Arrived(reason)]
        self._holder, stay.had_pointer = stay, True
        return news

    def _end_overdue(self, time_s: float) -> News:
        limits = self._limits
        overdue = [
            person
            for person, stay in self._stays.items()
            if time_s - stay.seen_s >= (limits.depart_s if stay.had_pointer else limits.others_depart_s)
        ]
        return [message for person in overdue for message in self._end(person)]

    def _end(self, person: int | None, reason: Leaving = "left") -> News:
        stay = self._stays.pop(person)
        news: News = []
        if stay is self._holder:
            self._holder, news = None, [Departed(reason)]
        if stay.alive and stay.seen_s - stay.start_s >= self._limits.arrive_s:
            news.append(visit := stay.visit())
            if self._count:
                self._count(visit, stay.cells_ms())
        return news


def _ms(time_s: float) -> int:
    return round(time_s * 1000)
