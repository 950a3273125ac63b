"""Whether a face moves, glances or blinks, as a picture does not."""

from typing import NamedTuple

from edge.vision import thresholds as limits
from edge.vision.follower import Face

_MOST_MOVE = 3


class _Posture(NamedTuple):
    """One eye stands for both while the other is unseen."""

    first: complex
    last: complex
    pupils: complex
    """From the eyes' centres."""
    gaze: complex


class Motion:
    def __init__(self, time_s: float) -> None:
        self.has_moved = False
        self._still_s = 0.0
        """How long the open eyes have been watched since they last moved."""
        self._shut: list[bool | None] = [None, None]
        self._rest: _Posture | None = None
        self._move = self._moved_s = 0.0
        self._clear_s = time_s + limits.COAST_S / 2
        """Until then the eyes' points are still settling."""

    @property
    def moves(self) -> bool | None:
        if self.has_moved:
            return self._still_s < limits.LIFELESS_AGAIN_S
        return None if self._still_s < limits.LIFELESS_S else False

    def note_move(self) -> None:
        self.has_moved, self._still_s = True, 0.0

    def uncovered(self, time_s: float) -> None:
        """The face is back in view. Whatever hid it may yet be shifting the eyes' points."""
        self._clear_s = time_s + limits.COAST_S

    def update(self, face: Face, time_s: float, elapsed_s: float) -> None:
        eyes = [eye for eye in face.readings if eye and eye.eye_logit > 0]
        if not eyes:
            return
        for index, eye in enumerate(face.readings):
            if eye and abs(eye.closed_logit) > limits.LID_LOGIT and eye.clear:
                was_shut, self._shut[index] = self._shut[index], eye.closed_logit > 0
                if was_shut is (eye.closed_logit < 0):
                    self.note_move()
        asleep = self.has_moved and all(self._shut)
        self._still_s = 0.0 if asleep else self._still_s + elapsed_s
        first, last = eyes[0].centre, eyes[-1].centre
        pupils = (eyes[0].pupil - first + eyes[-1].pupil - last) / 2
        now, rest = _Posture(first, last, pupils, complex(*face.pose.gaze)), self._rest
        if rest is None or time_s < self._clear_s or (first == last) != (rest.first == rest.last):
            self._rest = rest = now
        size = abs(face.across)
        move = max(
            min(abs(first - rest.first), abs(last - rest.last))
            / max(limits.MOVED_SIZES * size, limits.NOISE_PX),
            abs(pupils - rest.pupils) / max(limits.GLANCED_SIZES * size, limits.NOISE_PX),
            abs(now.gaze - rest.gaze) / limits.GLANCED_TANGENT,
        )
        # The first sight of a move counts for no time, since it may be a single misreading.
        self._moved_s = self._moved_s + elapsed_s * min(move, self._move, _MOST_MOVE) if move > 1 else 0.0
        self._move = move if move > 1 else 0.0
        if self._moved_s >= limits.MOVED_FOR_S:
            self.note_move()
            self._rest, self._moved_s = now, 0.0
