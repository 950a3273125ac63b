"""The person's point on the screen, by eye, by head or by both, and how far to trust it."""

from edge.gaze.aim import MIDDLE, Aim
from edge.gaze.axes import middle, pair, within
from edge.gaze.calibration import Calibration
from edge.gaze.collector import seems_at
from edge.gaze.eye_pointer import Calibrated, Guess
from edge.gaze.geometry import Direction, Features, Pose, is_clear, measure
from edge.gaze.head import FirstPose, Turn, head_point, rest_for, turn_of
from edge.gaze.nudger import Nudger
from edge.gaze.one_euro import OneEuro
from edge.gaze.posture import middle_pose, places_apart
from edge.gaze.recentre import Asked, RecentreRefusedError, check_shift, check_stayed, check_turn
from edge.gaze.records import Learnt, Look
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone
from edge.sample import Point, Sample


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
        self._settings, self._preferences = settings, preferences
        self.first_pose = first_pose or FirstPose()
        self._screen = Screen.of(settings.screen)
        self._guess = Guess(self._screen, preferences.eye)
        self._calibrated: Calibrated | None
        self.learnt: Learnt
        self.distance_mm: float | None = None
        self._use(calibration, learnt or Learnt(), learnt_s)

    @property
    def learnt_s(self) -> float | None:
        """When drift was last learnt. Pass it on to a pointer that takes over on the same clock."""
        return self._calibrated.drift.learnt_s if self._calibrated else None

    @property
    def _rest(self) -> Direction | None:
        return complex(*self.learnt.head_rest) if self.learnt.head_rest else self.first_pose.turn

    def reset(self) -> None:
        """Forget the face in hand, but nothing that has been learnt."""
        self.in_place: bool | None = None
        self._pose: Pose | None = None
        self._filter = OneEuro(self._preferences.smoothing)
        self._turn, self._nudger = Turn(self._preferences.head_dead_zone_deg), Nudger(self._preferences)
        self._guess.reset()
        if self._calibrated:
            self._calibrated.reset()

    def update(self, sample: Sample, *, blinking: bool) -> Aim:
        face = measure(sample, (self._calibrated or self._guess).build)
        self.distance_mm = abs(self._screen.reach_mm(face.pose)) if face else None
        if self._preferences.pointer == "head":
            return self._by_head(sample, face, blinking)
        if face and self._calibrated:
            self._follow_place(self._calibrated, face.pose, stranger=sample.stranger)
        own = self._calibrated if self.in_place is not False else None
        estimate = (own or self._guess).update(sample, face) if face and not blinking else None
        holds = own is not None and sample.poor_light in self._lights
        if not (face and estimate):
            return Aim(None, calibrated=holds, in_place=self.in_place)
        raw, sure, doubt, settled = estimate
        if self._preferences.pointer == "gaze+head":
            raw = self._nudger.point(raw, doubt, self._turn.update(face, sample.time_s), sample.time_s)
            doubt = THRESHOLDS.head_error if own else doubt
        return Aim(self._filter(raw, sample.time_s), raw, holds, sure, doubt, settled, self.in_place)

    def selected(self, zone: Zone) -> None:
        """Learn drift from a finished selection of a plain zone on the screen."""
        preferences, own = self._preferences, self._calibrated
        learnt = 0j
        on_screen = within(complex(zone.x + zone.width / 2, zone.y + zone.height / 2) - MIDDLE, MIDDLE)
        if own and self.in_place and preferences.learn_drift and zone.role is None and on_screen:
            learnt = own.selected(
                zone, MIDDLE if preferences.pointer == "gaze+head" else THRESHOLDS.head_error
            )
            self.learnt = Learnt(own.drift.hits, self.learnt.head_rest)
        self._nudger.selected(learnt)
        self.first_pose.final = self.first_pose.turn is not None

    def missed(self) -> None:
        """A look has stayed near a zone without selecting it."""

    def recentre(self, look: Look, asked: Asked = "carer") -> Point:
        """Take a look for the truth, and return the shift."""
        faces = [face for face in map(measure, look.samples) if face]
        if not faces or any(sample.stranger for sample in look.samples):
            raise RecentreRefusedError("the user's face was not in view")
        target, pose = complex(look.x, look.y), middle_pose([face.pose for face in faces])
        if self._preferences.pointer == "head":
            turn = middle([turn_of(face.pose) for face in faces])
            shift = target - head_point(turn, turn if self._rest is None else self._rest, self._preferences)
            watching = 2 * sum(seems_at(target, face, self._settings) for face in faces) >= len(faces)
            check_turn(target - shift, asked, watching=watching)
            self._use(
                self.calibration, Learnt(self.learnt.hits, pair(rest_for(turn, target, self._preferences)))
            )
            return pair(shift)
        if not (self.calibration and self._calibrated):
            raise RecentreRefusedError("no calibration is in use, so there is nothing to recentre")
        if (miss := self.calibration.miss(look)) is None:
            raise RecentreRefusedError("the calibrated eye was not seen")
        shift = miss - self._calibrated.drift_at(target - miss, pose)
        if isinstance(asked, Zone):
            check_stayed(asked, target - shift)
        else:
            check_shift(self.calibration, pose, min(miss, shift, key=abs), alone=asked == "gesture")
        self._use(self.calibration.recentred(look.samples, pair(target)), Learnt((), self.learnt.head_rest))
        return pair(shift)

    def _use(self, calibration: Calibration | None, learnt: Learnt, learnt_s: float | None = None) -> None:
        self.calibration, self.learnt = calibration, learnt
        preferences = self._preferences
        hits = learnt.hits if preferences.learn_drift else ()
        self._calibrated = Calibrated(calibration, preferences.eye, hits, learnt_s) if calibration else None
        self._lights = calibration.lights if calibration else set()
        self._homes = calibration.homes if calibration else []
        self.reset()

    def _follow_place(self, own: Calibrated, pose: Pose, *, stranger: bool) -> None:
        reach = THRESHOLDS.place_return if self.in_place is False else 1
        if self.in_place and self._pose and places_apart(pose, self._pose) < THRESHOLDS.place_jump:
            reach = THRESHOLDS.place_followed
        at_home = any(places_apart(pose, home) < reach for home in reversed(self._homes))
        near = not stranger and (at_home or own.has_selected_from(pose))
        if near != self.in_place:
            self.reset()
            self.in_place = near
        self._pose = pose

    def _by_head(self, sample: Sample, face: Features | None, blinking: bool) -> Aim:
        """The point lasts through a blink, but is sure only with an eye open: sleep selects nothing."""
        if face is None or sample.stranger:
            return Aim(None, calibrated=True)
        time_s, turn = sample.time_s, self._turn.update(face, sample.time_s)
        awake = not blinking and bool(
            (face.left and is_clear(sample.left, sample.head))
            or (face.right and is_clear(sample.right, sample.head))
        )
        first = self.first_pose
        if first.see(time_s) and awake and not self.learnt.head_rest:
            first.watch(face, turn, self._screen, time_s)
        if (rest := self._rest) is None:
            return Aim(None)
        raw = head_point(turn, rest, self._preferences)
        return Aim(self._filter(raw, time_s), raw, True, awake and not first.changing, THRESHOLDS.head_error)
