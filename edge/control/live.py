"""What the frame loop and the request thread share: the engine, its profile and any calibration."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from edge.control.profile import Measurement, Profile
from edge.gaze.calibration import Calibration
from edge.gaze.collector import Collector, NoSteadyLookError
from edge.gaze.engine import Engine
from edge.gaze.output import CalibrationState, GazeState, Output
from edge.gaze.settings import GazeSettings, Preferences
from edge.sample import Sample

ABANDONED_S = 60.0
"""Nothing selects during a calibration, so one that hears no request for this long is cancelled."""

Outcome: TypeAlias = tuple[Sample, ...] | str
"""A steady look, or why there was none."""


class User(NamedTuple):
    """A profile and its fit. One without a name lives only in memory."""

    name: str | None
    profile: Profile
    calibration: Calibration | None = None


@dataclass(slots=True)
class Session:
    """A calibration in the making."""

    name: str | None
    preferences: Preferences
    targets: dict[tuple[float, float], Measurement]
    recentre: Measurement | None
    """Of the targets that were kept. It holds until a new one is collected."""
    idle_s: float = 0.0
    holding: bool = True
    """False after a failed finish: selecting goes on, though more targets may still be added."""


class Live:
    """Hold `lock` to change anything here, and never while fitting or using the disk."""

    def __init__(self, settings: GazeSettings, camera: str) -> None:
        self.lock = threading.RLock()
        self.engine = Engine(settings)
        self.camera = camera
        self.frame_wh: tuple[int, int] | None = None
        self.time_s = 0.0
        self.nobody = self.resident = User(None, Profile(1, camera, settings.preferences))
        self.guest: User | None = None
        """An unnamed calibration, which stands in for the resident until the person departs."""
        self.session: Session | None = None
        self.profiles: tuple[str, ...] = ()
        self._watch: tuple[Collector, Callable[[Outcome], None]] | None = None

    @property
    def user(self) -> User:
        return self.guest or self.resident

    def suits(self, profile: Profile) -> bool:
        return profile.suits(self.camera, self.frame_wh)

    def seat(self, resident: User, guest: User | None = None) -> None:
        with self.lock:
            self.resident, self.guest = resident, guest
            _, profile, calibration = self.user
            self.engine.use(calibration if self.suits(profile) else None, profile.preferences)

    def begin(self, session: Session | None, reason: str) -> None:
        """Replace the calibration in the making. A look that was awaited ends with `reason`."""
        with self.lock:
            self.session = session
            self._end_watch(reason)

    def watch(self, preferences: Preferences, done: Callable[[Outcome], None]) -> None:
        """Wait for a steady look. `done` is called once, under the lock."""
        with self.lock:
            self._end_watch("another target was asked for first")
            self._watch = Collector(preferences), done

    def step(self, sample: Sample | None, time_s: float, problem: str | None) -> Output:
        engine = self.engine
        if sample and (frame_wh := (sample.width, sample.height)) != self.frame_wh:
            if self.frame_wh:
                self.begin(None, "the size of the camera's frames changed")
            self.frame_wh = frame_wh
            self.seat(self.resident, self.guest)
        if self.session:
            self.session.idle_s += min(time_s - self.time_s, 1)
            if self.session.idle_s > ABANDONED_S:
                self.begin(None, "the calibration was abandoned")
        self.time_s = time_s
        session = self.session if self.session and self.session.holding else None
        engine.set_calibrating(bool(session or self._watch))
        was_present = engine.present.value
        gaze, events, visits = engine.step(sample, time_s)
        if self._watch:
            try:
                if samples := self._watch[0].update(sample, time_s):
                    self._end_watch(samples)
            except NoSteadyLookError as error:
                self._end_watch(str(error))
        if was_present and not engine.present.value:
            self._on_departure()
        calibration = engine.calibration
        state = GazeState(
            engine.present.value,
            engine.attending.value,
            engine.mode,
            self.user.name,
            "calibrating" if session else self._calibration_state(),
            engine.layout.revision,
            round(calibration.error, 4) if calibration else None,
            engine.in_place if engine.present.value else None,
            self.profiles,
            problem,
        )
        place = calibration.place if calibration and not session else None
        return Output(gaze, events, visits, state, (session or engine).preferences.eye, place)

    def _calibration_state(self) -> CalibrationState:
        if self.engine.calibration:
            return "calibrated"
        return "other_camera" if self.user.calibration else "none"

    def _on_departure(self) -> None:
        if self.session and self.session.name is None and self.session.targets:
            self.begin(None, "the person left")
        if self.guest:
            self.seat(self.resident)

    def _end_watch(self, outcome: Outcome) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch[1](outcome)
