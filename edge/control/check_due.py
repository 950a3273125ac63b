"""When a pointer should be checked, and when to ask for it without nagging."""

from collections.abc import Iterator
from contextlib import contextmanager

from edge.control.people import People
from edge.gaze.pointer import Pointer
from edge.policy.selector import Step
from edge.sample import Sample

ABSENT_S = 60.0
"""After this long away or asleep, a new sitting begins."""
QUIET_S = 600.0
"""After one offer, only a new sitting or person brings another within this time."""
FEW = 3
"""This many near misses in a row ask for a check, and this many selections narrow the margins without one."""
_LATELY_S = 2.0


class CheckDue:
    def __init__(self, people: People) -> None:
        self._people = people
        self._whose: tuple[int, bool] | None = None
        self._person: int | None = None
        self._asked = self._changed = self._storing = False
        self._offers = self._selections = self._misses = 0
        self._quiet_s, self._unseen_s = 0.0, _LATELY_S
        self.due = False
        self.settled = True
        """False while the margins are wider."""

    @property
    def offered(self) -> bool:
        return self.due and self._offers > 0 and self._unseen_s < _LATELY_S

    def follow(self, pointer: Pointer) -> bool:
        """Returns whether another person, calibration or kind of pointer has come into use, unmeasured."""
        whose = self._now()
        if new := whose != self._whose and not self._storing:
            self._whose = whose
            self.ask(afresh=True)
        checkable = pointer.calibration is not None or not pointer.by_eye
        self.due = checkable and (self._asked or pointer.needs_check) and not self._storing
        self.settled = not self.due or (self._selections >= FEW and not pointer.needs_check)
        return new

    def step(self, sample: Sample | None, step: Step, pointer: Pointer, elapsed_s: float) -> None:
        seen = sample is not None and sample.status == "tracking" and not (sample.stranger or step.blinking)
        self._quiet_s -= elapsed_s
        self._unseen_s = 0.0 if seen else self._unseen_s + elapsed_s
        before, self._person = self._person, (sample.person if sample and seen else None) or self._person
        if self._unseen_s > ABSENT_S or self._person != before:
            self.ask(afresh=True)
        if step.chosen:
            self._selections, self._misses = self._selections + 1, 0
        self._misses += step.near_miss
        changed, self._changed = self._changed, pointer.changed
        if self._misses >= FEW or self._changed > changed:
            self.ask()

    def begun(self) -> bool:
        """A check has begun, so it is not offered again. Returns whether a refusal may get a second try."""
        offers, self._offers, self._quiet_s = self._offers, 0, QUIET_S
        return offers > 1

    def try_again(self) -> None:
        self._offers = 1

    @contextmanager
    def measured(self) -> Iterator[None]:
        """Around the storing of what was just measured, which needs no check."""
        self._storing = True
        try:
            yield
            self._whose, self._asked, self._misses, self._quiet_s = self._now(), False, 0, 0.0
        finally:
            self._storing = False

    def _now(self) -> tuple[int, bool]:
        return self._people.seatings, self._people.user.profile.preferences.pointer == "head"

    def ask(self, *, afresh: bool = False) -> None:
        """A check is due. It is offered at once if a sitting begins `afresh`."""
        self._asked, self._selections, self._misses = True, 0, 0
        if afresh or self._quiet_s <= 0:
            self._offers = 2
