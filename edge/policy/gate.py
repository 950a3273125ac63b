"""Why nothing selects: one ordered table of vetoes, which is `state.blocked`."""

import math
from collections.abc import Callable
from typing import NamedTuple

from edge.policy import settings
from edge.policy.closures import Closures
from edge.policy.dwell import Dwells
from edge.policy.focus import Focus
from edge.protocol.state import Blocked
from edge.sample import Sample


class Moment(NamedTuple):
    calibrating: bool
    face: Sample | None
    """The last sample that had one."""
    closures: Closures
    focus: Focus
    dwells: Dwells


class Veto(NamedTuple):
    word: Blocked
    holds: Callable[[Moment], object]
    dwell_only: bool = False
    """A long blink selects all the same."""
    of_gaze: bool = False
    """It is about where the person looks, and so is told only near a zone."""


VETOES = (
    Veto("calibrating", lambda now: now.calibrating),
    Veto("stranger", lambda now: now.face and now.face.stranger),
    Veto("eyes_hidden", lambda now: now.closures.one_lost),
    Veto("still_face", lambda now: now.face and not now.face.alive, dwell_only=True),
    Veto("asleep", lambda now: now.closures.sleep_s),
    Veto("out_of_place", lambda now: now.focus.guessed and now.focus.last.in_place is False, of_gaze=True),
    Veto("uncalibrated", lambda now: now.focus.guessed or now.focus.last.point is None, of_gaze=True),
    Veto("look_away", lambda now: now.dwells.must_leave, dwell_only=True, of_gaze=True),
    Veto(
        "check_due",
        lambda now: now.focus.marginal and not now.focus.last.settled,
        dwell_only=True,
        of_gaze=True,
    ),
    Veto("unsure", lambda now: now.focus.marginal or not now.focus.last.sure, dwell_only=True, of_gaze=True),
)
"""The first that holds is told. Before them all comes any reason why the eyes are not seen."""


def veto(now: Moment) -> Veto | None:
    if unseen := now.closures.unseen:
        return Veto(unseen, bool)
    for row in VETOES:
        if row.holds(now):
            return row
    return None


_AT_ONCE: tuple[Blocked, ...] = ("no_frames", "frozen", "too_dark", "slow_camera", "asleep")
"""These have waited already."""


class Telling:
    """Passes over any reason that lasts no longer than a blink."""

    def __init__(self) -> None:
        self.word: Blocked | None = "no_frames"
        self._true_s = self._flawed_s = -math.inf
        self._flaw: Blocked | None = None

    def note_flaw(self, flaw: Blocked | None, time_s: float) -> None:
        """Why a closure did not select or, with None, that something is selecting after all."""
        self._flaw, self._flawed_s = flaw, time_s

    def update(self, reason: Blocked | None, time_s: float) -> None:
        if not reason and self._flaw and time_s - self._flawed_s < settings.LINGER_S:
            self.word = reason = self._flaw
        wait_s = 0 if reason in _AT_ONCE else settings.TELL_S if reason else settings.CLEAR_S
        if reason == self.word or not 0 <= time_s - self._true_s < wait_s:
            self.word, self._true_s = reason, time_s
