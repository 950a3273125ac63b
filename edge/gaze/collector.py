"""Waits for a steady look at one target."""

from collections import Counter, deque

from edge.gaze.closure import Lids
from edge.gaze.geometry import Eyes, Face, eyes_for, measure, typical_direction
from edge.gaze.looks import middle
from edge.gaze.settings import Preferences
from edge.sample import Sample

_REACTION_S = 0.3
"""The eyes may still be on the last target for this long."""
_STEADY_S = 0.6
_TIMEOUT_S = 4.0
_FEWEST_SAMPLES = 3
_MOST_SAMPLES = 12
_WANDER = 0.07 + 0.16j
"""How far, in radians, a steady look strays from its middle. Up and down it is measured less well."""
_STEADY_SHARE = 0.8

_REASONS = {
    "no_face": "no face is in view",
    "too_dark": "the picture is too dark",
    "too_far": "the face is too far from the camera",
}


class NoSteadyLookError(ValueError):
    """The time ran out. The message says what stood in the way most."""


class Collector:
    def __init__(self, preferences: Preferences) -> None:
        self._choices: list[Eyes] = ["both"] if preferences.eye == "both" else eyes_for(preferences.eye)
        self._lids = Lids(preferences)
        self._start_s: float | None = None
        self._last_s = 0.0
        self._window: deque[tuple[Sample, Face]] = deque()
        self._troubles: Counter[str] = Counter()

    def update(self, sample: Sample | None, time_s: float) -> tuple[Sample, ...] | None:
        """The samples of the look, once there are enough."""
        if self._start_s is None:
            self._start_s = self._last_s = time_s
        if sample:
            self._lids.update(sample, time_s - self._last_s)
        self._last_s = time_s
        if time_s - self._start_s < _REACTION_S:
            return None
        trouble = self._add(sample) or self._judge()
        if trouble is None:
            stride = -(-len(self._window) // _MOST_SAMPLES)
            return tuple(kept for kept, _ in self._window)[::stride]
        self._troubles[trouble] += 1
        if time_s - self._start_s > _TIMEOUT_S:
            raise NoSteadyLookError(
                f"no steady look in {_TIMEOUT_S:g} s: {self._troubles.most_common(1)[0][0]}"
            )
        return None

    def _add(self, sample: Sample | None) -> str | None:
        if sample is None:
            return "the camera gives no frames"
        if sample.status != "tracking":
            return _REASONS[sample.status]
        face = measure(sample)
        if face is None:
            return "gaze needs the refiner, which this model or setting leaves out"
        if self._lids.blinking or not any(map(face.sight, self._choices)):
            return "the eyes are closed or hidden"
        window = self._window
        if window and window[-1][0].track_id != sample.track_id:
            window.clear()
        window.append((sample, face))
        while len(window) > _FEWEST_SAMPLES and sample.time_s - window[1][0].time_s >= _STEADY_S:
            window.popleft()
        return None

    def _judge(self) -> str | None:
        window = self._window
        full = len(window) >= _FEWEST_SAMPLES and window[-1][0].time_s - window[0][0].time_s >= _STEADY_S
        return None if full and any(map(self._is_steady, self._choices)) else "the eyes keep moving"

    def _is_steady(self, eyes: Eyes) -> bool:
        directions = [typical_direction(sight) for _, face in self._window if (sight := face.sight(eyes))]
        centre = middle(directions or [0j])
        near = sum(
            abs(direction.real - centre.real) < _WANDER.real
            and abs(direction.imag - centre.imag) < _WANDER.imag
            for direction in directions
        )
        return near >= _STEADY_SHARE * len(self._window)
