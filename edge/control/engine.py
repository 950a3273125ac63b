"""Samples to points, events and visits: the part of the device that a trace plays again."""

from edge.control.user import User
from edge.gaze.fixation_detector import FixationDetector
from edge.gaze.pointer import Pointer
from edge.gaze.settings import GazeSettings
from edge.policy.selector import Context, Selector, Step
from edge.policy.settings import FRAME_GAP_S
from edge.protocol.events import Event
from edge.protocol.messages import Visit
from edge.protocol.requests import SetZones
from edge.protocol.state import Mode
from edge.sample import Sample
from edge.visits.visits import Count, Visits


class Engine:
    """Whatever it has to say gathers in `messages`."""

    def __init__(self, settings: GazeSettings, selector: Selector, count: Count | None = None) -> None:
        self._settings, self.selector = settings, selector
        self.pointer, self.visits = Pointer(settings, settings.preferences), Visits(settings, count)
        self.messages: list[Event | Visit] = []
        self._fixations = FixationDetector()
        self._last: Sample | None = None
        self._name: str | None = None

    @property
    def paused(self) -> bool:
        return self.selector.mode == "paused"

    def use(self, user: User, learnt_s: float | None) -> None:
        profile = user.profile
        first_pose = self.pointer.first_pose if user.name == self._name else None
        self._name = user.name
        self.pointer = Pointer(
            self._settings, profile.preferences, user.calibration, profile.learnt, learnt_s, first_pose
        )
        self.messages += self.selector.use(profile.preferences)

    def set_mode(self, mode: Mode) -> None:
        self.messages += self.selector.set_mode(mode)
        if self.paused:
            self.messages += [*self._fixations.end(), *self.visits.interrupt()]

    def set_zones(self, request: SetZones) -> int:
        revision, events = self.selector.set_zones(
            request.zones, request.layer, request.lease_s, request.select_by
        )
        self.messages += events
        return revision

    def step(self, sample: Sample | None, time_s: float, unix_s: float, context: Context) -> Step:
        if sample:
            last, self._last = self._last, sample
            if last and (sample.track_id != last.track_id or not 0 <= time_s - last.time_s <= FRAME_GAP_S):
                self.pointer.reset()
        step = self.selector.step(sample, time_s, self.pointer.update, context)
        if step.chosen:
            self.pointer.selected(step.chosen)
        self.messages += step.events
        point = step.aim.raw if step.aim and self.selector.mode == "active" else None
        self.messages += self._fixations.update(point, time_s)
        if not self.paused:
            self.messages += self.visits.step(sample, time_s, unix_s, step.aim, self.selector.layout)
        return step

    def close(self) -> None:
        self.messages += [*self.selector.interrupt("no_frames"), *self._fixations.end(), *self.visits.close()]
