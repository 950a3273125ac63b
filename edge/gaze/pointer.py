"""The person's point on the screen, by eye, by head or by both, and how far to trust it."""

from edge.gaze.aim import MIDDLE, Aim
from edge.gaze.axes import together, within
from edge.gaze.calibration import Calibration
from edge.gaze.correction import MEDIAN_PER_SPREAD
from edge.gaze.eye_pointer import Calibrated, Guess
from edge.gaze.geometry import Direction, Features, Pose, is_clear, measure
from edge.gaze.head import FirstPose, Turn, head_point
from edge.gaze.nudger import Nudger
from edge.gaze.one_euro import OneEuro
from edge.gaze.posture import places_apart
from edge.gaze.records import Learnt
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone
from edge.sample import Sample

_UNCHECKED_ERROR = MEDIAN_PER_SPREAD * THRESHOLDS.sitting_offset
_PLACE_RETURN = 0.95
"""A face that has left its place must come this near again, so that `in_place` does not flap."""


class Pointer:
    """Follows one face at a time. `calibration` and `learnt` are what must be stored.

    `first_pose` may be handed on from the pointer that this one replaces, for the same person.
    """

    def __init__(
        self,
        settings: GazeSettings,
        preferences: Preferences,
        calibration: Calibration | None = None,
        learnt: Learnt | None = None,
        learnt_s: float | None = None,
        first_pose: FirstPose | None = None,
    ) -> None:
        self._preferences, self.calibration, self.learnt = preferences, calibration, learnt or Learnt()
        self.first_pose = first_pose or FirstPose()
        self._screen = Screen.of(settings.screen)
        self._guess = Guess(self._screen, preferences.eye)
        self.by_eye = preferences.pointer != "head"
        self.needs_check = (
            bool(calibration and calibration.needs_check) if self.by_eye else not self.learnt.head_rest
        )
        """Other networks measured the calibration, or a head's middle is a guess. Only a check mends that."""
        self._learns = preferences.learn_drift and not self.needs_check
        hits = self.learnt.hits if self._learns else ()
        self._calibrated = Calibrated(calibration, preferences.eye, hits, learnt_s) if calibration else None
        self._homes = calibration.homes if calibration else []
        self._first_place: Pose | None = None
        self.settled = True
        """Its owner makes this False while a check is due, which widens the expected error."""
        self.distance_mm: float | None = None
        self.reset()

    @property
    def learnt_s(self) -> float | None:
        """When drift was last learnt. Pass it on to a pointer that takes over on the same clock."""
        return self._calibrated.drift.learnt_s if self._calibrated else None

    @property
    def head_rest(self) -> Direction | None:
        """The turn that points at the screen's middle."""
        return complex(*self.learnt.head_rest) if self.learnt.head_rest else self.first_pose.turn

    @property
    def changed(self) -> bool:
        """Whether the person is no longer as the last check found them."""
        if self.by_eye:
            return self._elsewhere or bool(self._calibrated and self._calibrated.changed)
        return bool(self._pose and self._first_place and places_apart(self._pose, self._first_place) > 1)

    def reset(self) -> None:
        """Forget this face, but nothing that has been learnt."""
        self.in_place: bool | None = None
        self._pose: Pose | None = None
        self._elsewhere = False
        self._filter = OneEuro(self._preferences.smoothing)
        self._turn, self._nudger = Turn(self._preferences.head_dead_zone_deg), Nudger(self._preferences)
        self._guess.reset()
        if self._calibrated:
            self._calibrated.reset()

    def update(self, sample: Sample, *, blinking: bool) -> Aim:
        face = measure(sample, (self._calibrated or self._guess).build)
        self.distance_mm = abs(self._screen.reach_mm(face.pose)) if face else None
        if not self.by_eye:
            return self._by_head(sample, face, blinking)
        if face and self._calibrated:
            self._follow_place(self._calibrated, face.pose, stranger=sample.stranger)
        own = self._calibrated if self.in_place is not False else None
        estimate = (own or self._guess).update(sample, face) if face and not blinking else None
        if not (face and estimate):
            return Aim(None, calibrated=own is not None, in_place=self.in_place)
        raw, sure, error = estimate
        settled = self.settled or own is None
        if not settled:
            error = together(error, _UNCHECKED_ERROR)
        if self._preferences.pointer == "gaze+head":
            raw = self._nudger.point(raw, error, self._turn.update(face, sample.time_s), sample.time_s)
            error = THRESHOLDS.head_error if own else error
        return Aim(
            self._filter(raw, sample.time_s), raw, own is not None, sure, error, settled, self.in_place
        )

    def selected(self, zone: Zone) -> None:
        """Learn drift from a finished selection of a plain zone on the screen."""
        preferences, own = self._preferences, self._calibrated
        learnt = 0j
        on_screen = within(complex(zone.x + zone.width / 2, zone.y + zone.height / 2) - MIDDLE, MIDDLE)
        if own and self.in_place and self._learns and zone.role is None and on_screen:
            learnt = own.selected(
                zone, MIDDLE if preferences.pointer == "gaze+head" else THRESHOLDS.head_error
            )
            self.learnt = Learnt(own.drift.hits, self.learnt.head_rest)
        self._nudger.selected(learnt)
        self.first_pose.final = self.first_pose.turn is not None

    def _follow_place(self, own: Calibrated, pose: Pose, *, stranger: bool) -> None:
        last = self._pose
        if last and self.in_place and not stranger:
            moved = abs(pose.centre - last.centre) + abs(pose.across - last.across)
            if moved < (1 - _PLACE_RETURN) * abs(last.across):
                return
        reach = _PLACE_RETURN if self.in_place is False else 1
        if self.in_place and last and places_apart(pose, last) < 1 / 2:
            reach = THRESHOLDS.place_followed
        at_home = any(places_apart(pose, home) < reach for home in reversed(self._homes))
        near = not stranger and (at_home or own.has_selected_from(pose))
        if near != self.in_place:
            self.reset()
            self.in_place = near
        self._pose, self._elsewhere = pose, not (near or stranger)

    def _by_head(self, sample: Sample, face: Features | None, blinking: bool) -> Aim:
        """The point lasts through a blink, but is sure only with an eye open: sleep selects nothing."""
        if face is None or sample.stranger:
            return Aim(None, calibrated=True)
        self._pose, self._first_place = face.pose, self._first_place or face.pose
        time_s, turn = sample.time_s, self._turn.update(face, sample.time_s)
        awake = not blinking and bool(
            (face.left and is_clear(sample.left, sample.head))
            or (face.right and is_clear(sample.right, sample.head))
        )
        first = self.first_pose
        if first.see(time_s) and awake and not self.learnt.head_rest:
            first.watch(face, turn, self._screen, time_s)
        if (rest := self.head_rest) is None:
            return Aim(None)
        raw = head_point(turn, rest, self._preferences)
        return Aim(self._filter(raw, time_s), raw, True, awake and not first.changing, THRESHOLDS.head_error)
