"""The point that the eyes give, frame after frame: which eyes to go by, and what drift to add."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import clipped, middle, pair, times, within
from edge.gaze.calibration import Calibration, choose
from edge.gaze.drift import MEDIAN_PER_SPREAD, Correction, Drift
from edge.gaze.eyes import Droop, Drowsiness, drooping
from edge.gaze.geometry import (
    TYPICAL_BUILD,
    Eyes,
    Features,
    Pose,
    Sight,
    eyes_for,
    guessed_direction,
    is_clear,
    measure,
    with_only,
)
from edge.gaze.one_euro import share
from edge.gaze.posture import posture
from edge.gaze.records import Hit
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis
from edge.protocol.zones import Zone
from edge.sample import EyeChoice, Sample

_SIDES = {"left": -1.0, "both": 0.0, "right": 1.0}
"""Going by other eyes counts as another posture."""
_MOST_FRAMES = 256
_PLACE = slice(2, 5)
"""The part of a posture that says where the face is."""


class Estimate(NamedTuple):
    point: ScreenPoint
    sure: bool
    doubt: PerAxis
    settled: bool


class Guess:
    """Takes each face for a typical one."""

    build = TYPICAL_BUILD

    def __init__(self, screen: Screen, eye: EyeChoice) -> None:
        self._screen, self._needs_both = screen, eye == "both"
        self._ranked = eyes_for(eye)
        self._time_s = self._elapsed_s = 0.0
        self.reset()

    def reset(self) -> None:
        self._recent: deque[tuple[Sample, ScreenPoint]] = deque(maxlen=THRESHOLDS.handover_samples)
        self._source: tuple[Eyes, Eyes, bool] | None = None
        self._handover = 0j
        self._droop = Droop()

    def update(self, sample: Sample, face: Features) -> Estimate | None:
        self._elapsed_s, self._time_s = abs(sample.time_s - self._time_s), sample.time_s
        tilt = self._tilt(face)
        chosen = choose(self._ranked, face, self._droop.update(tilt, self._elapsed_s))
        if chosen is None:
            return None
        eyes, sight = chosen
        point = self._by(eyes, sight, face)
        source = eyes, face.seen, not (face.left and face.right)
        if source == (self._ranked[0], "both", False):
            self._handover = 0j
            if not drooping(tilt, THRESHOLDS.droop_over):
                self._recent.append((sample, point))
        elif source != self._source:
            self._handover = self._gap(eyes, face)
        self._source = source
        clear = (eyes == "right" or is_clear(sample.left, sample.head)) and (
            eyes == "left" or is_clear(sample.right, sample.head)
        )
        enough = not self._needs_both or bool(face.left and face.right)
        return self._estimate(point + self._handover, eyes, sight, face, clear and enough)

    def _tilt(self, face: Features) -> float:
        """Many people's lids are uneven, so a droop shows only against a calibration."""
        return 0.0

    def _by(self, eyes: Eyes, sight: Sight, face: Features) -> ScreenPoint:
        if eyes != "both" and face.left and face.right:
            sight = sight._replace(gaze=None)
        return self._screen.point(guessed_direction(sight), sight.pose)

    def _estimate(
        self, point: ScreenPoint, eyes: Eyes, sight: Sight, face: Features, clear: bool
    ) -> Estimate:
        return Estimate(point, clear, self._screen.extent(THRESHOLDS.guess_error, face.pose), True)

    def _gap(self, eyes: Eyes, now: Features) -> ScreenPoint:
        """How far these eyes have lately been from the best, so that a change of eyes makes no jump."""
        gaps = []
        for past, best in self._recent:
            alike = past if now.seen == "both" else with_only(past, now.seen)
            if (face := measure(alike, self.build)) and (sight := face.sight(eyes)):
                gaps.append(best - self._by(eyes, sight, now))
        return middle(gaps) if gaps else 0j


class Calibrated(Guess):
    """Goes by a calibration, and by the drift that selections have shown since."""

    def __init__(
        self, calibration: Calibration, eye: EyeChoice, hits: Sequence[Hit], learnt_s: float | None
    ) -> None:
        mapping = calibration.mapping
        super().__init__(mapping.screen, eye)
        self._calibration, self._ranked = calibration, calibration.eyes
        self.build = calibration.build
        self._drowsiness = Drowsiness(mapping.seen)
        homes = [self.posture(home, calibration.eyes[0]) for home in calibration.homes]
        size = clipped(mapping.screen.extent(THRESHOLDS.drift, mapping.home), THRESHOLDS.largest_drift)
        self.drift = Drift(size, mapping.errors, (mapping.screen.camera + MIDDLE) / 2, homes, hits, learnt_s)

    def reset(self) -> None:
        super().reset()
        self._looks: deque[tuple[float, ScreenPoint]] = deque(maxlen=_MOST_FRAMES)
        self._pose: Pose | None = None
        self._posture: Cues = ()
        self._correction: Correction | None = None
        self._corrected_s, self._shift = -math.inf, 0j

    def posture(self, pose: Pose, eyes: Eyes) -> Cues:
        return *posture(pose, self._calibration.mapping.home), _SIDES[eyes]

    def has_selected_from(self, pose: Pose) -> bool:
        here = self.posture(pose, "both")[_PLACE]
        return any(math.dist(here, hit.posture[_PLACE]) < 1 for hit in self.drift.hits)

    def drift_at(self, point: ScreenPoint, pose: Pose) -> ScreenPoint:
        return self.drift.correction(self.posture(pose, self._ranked[0]), self._time_s).at(point)

    def selected(self, zone: Zone, slack: PerAxis) -> ScreenPoint:
        """Learn from the last look, if it was within `slack` of the zone. Returns how far that moves it."""
        if not (self._looks and self._correction):
            return 0j
        point = middle([point for _, point in self._looks])
        size = complex(zone.width, zone.height)
        centre = complex(zone.x, zone.y) + size / 2
        # A point past the screen's edge counts as on the edge, and is the plainest sign of drift.
        seen = MIDDLE + clipped(point + self._correction.at(point) - MIDDLE, MIDDLE)
        if within(seen - centre, size / 2 + slack):
            x, y, *rest = (round(value, 3) for value in (*pair(point), *self._posture))
            hit = Hit(0.0, (x, y), pair(centre), pair(size), tuple(rest))
            self.drift.add(hit, self._time_s)
        before, self._correction = self._correction, self.drift.correction(self._posture, self._time_s)
        return self._correction.at(point) - before.at(point)

    def _tilt(self, face: Features) -> float:
        return self._calibration.eye_pair.tilt(face)

    def _by(self, eyes: Eyes, sight: Sight, face: Features) -> ScreenPoint:
        return self._calibration.mapping_for(eyes, face).point(sight)

    def _estimate(
        self, point: ScreenPoint, eyes: Eyes, sight: Sight, face: Features, clear: bool
    ) -> Estimate:
        calibration, looks = self._calibration, self._looks
        correction = self._correct(face, eyes)
        mapping = calibration.mapping_for(eyes, face)
        if eyes == "both":
            sure = clear and calibration.eye_pair.disagreement_mm(face) < THRESHOLDS.squint_mm
        else:
            worst = max(THRESHOLDS.weak_eye_errors * calibration.error, THRESHOLDS.weak_eye_error)
            sure = clear and mapping.error <= worst
        sure &= not self._drowsiness.update(sight, self._elapsed_s)
        point += self._shift
        if sure:
            # This clock stops in a blink, so that a long one teaches the look that came before it.
            seen_s = (looks[-1][0] if looks else 0) + min(self._elapsed_s, THRESHOLDS.hole_s)
            looks.append((seen_s, point))
            while seen_s - looks[0][0] > THRESHOLDS.hit_s:
                looks.popleft()
        errors = mapping.errors
        squares = times(errors, errors) + MEDIAN_PER_SPREAD**2 * correction.variance_at(point)
        doubt = complex(math.sqrt(abs(squares.real)), math.sqrt(abs(squares.imag)))
        doubt = clipped(doubt, THRESHOLDS.most_doubt[correction.settled] * errors + THRESHOLDS.head_error)
        return Estimate(point + correction.at(point), sure, doubt, correction.settled)

    def _correct(self, face: Features, eyes: Eyes) -> Correction:
        """Posture changes slowly, so this is worked out only a few times a second."""
        elapsed_s = abs(self._time_s - self._corrected_s)
        if self._correction is None or elapsed_s >= THRESHOLDS.posture_every_s:
            step = share(THRESHOLDS.posture_cutoff_hz, elapsed_s)
            self._pose = Pose._make(
                old + step * (new - old) for old, new in zip(self._pose or face.pose, face.pose, strict=True)
            )
            self._posture = self.posture(self._pose, eyes)
            self._corrected_s = self._time_s
            self._shift = self._calibration.shift(self._pose)
            self._correction = self.drift.correction(self._posture, self._time_s)
        return self._correction
