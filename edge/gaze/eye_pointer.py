"""The point that the eyes give, frame after frame: which eyes to go by, and what drift to add."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from edge.gaze import drift
from edge.gaze.aim import MIDDLE, ScreenPoint
from edge.gaze.axes import clipped, middle, pair, within
from edge.gaze.calibration import Calibration, choose
from edge.gaze.correction import Correction
from edge.gaze.eyes import DROOP_OVER, Droop, Drowsiness, drooping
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
from edge.gaze.posture import posture, postures_apart
from edge.gaze.records import Hit
from edge.gaze.screen import Screen
from edge.gaze.thresholds import THRESHOLDS, Cues, PerAxis
from edge.protocol.zones import Zone
from edge.sample import EyeChoice, Sample

_SIDES = {"left": -1.0, "both": 0.0, "right": 1.0}
"""Going by other eyes counts as another posture."""
_MOST_FRAMES, _HANDOVER_FRAMES = 256, 8
_PLACE = slice(2, 5)
"""The part of a posture that says where the face is."""
_REVIEW_S = 0.5
"""Posture and drift change slowly, so they are worked out only this often."""


class Estimate(NamedTuple):
    point: ScreenPoint
    sure: bool
    error: PerAxis


class Guess:
    """Takes each face for a typical one."""

    build = TYPICAL_BUILD

    def __init__(self, screen: Screen, eye: EyeChoice) -> None:
        self._screen, self._needs_both = screen, eye == "both"
        self._ranked = eyes_for(eye)
        self._time_s = self._elapsed_s = 0.0
        self.reset()

    def reset(self) -> None:
        self._recent: deque[tuple[Sample, ScreenPoint]] = deque(maxlen=_HANDOVER_FRAMES)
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
            if not drooping(tilt, DROOP_OVER):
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
        return Estimate(point, clear, self._screen.extent(THRESHOLDS.guess_error, face.pose))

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
        super().__init__(calibration.mapping.screen, eye)
        self._calibration, self._ranked, self.build = calibration, calibration.eyes, calibration.build
        self._drowsiness = Drowsiness(calibration.mapping.seen)
        self.drift = drift.Drift(calibration.noise, hits, learnt_s)
        self._odd_s, self._point, self._far = 0.0, MIDDLE, False

    def reset(self) -> None:
        super().reset()
        self._looks: deque[tuple[float, ScreenPoint]] = deque(maxlen=_MOST_FRAMES)
        self._pose: Pose | None = None
        self._posture: Cues = ()
        self._checked = self._drifted = Correction()
        self._reviewed_s = -math.inf

    @property
    def changed(self) -> bool:
        """The posture or the eyes are not as they were checked, or the point has drifted far since."""
        return self._odd_s >= THRESHOLDS.lasting_s or self._far

    def update(self, sample: Sample, face: Features) -> Estimate | None:
        if abs(sample.time_s - self._reviewed_s) >= _REVIEW_S:
            self._review(sample, face)
        return super().update(sample, face)

    def has_selected_from(self, pose: Pose) -> bool:
        here = posture(pose, self._calibration.mapping.home)[_PLACE]
        return any(math.dist(here, hit.posture[_PLACE]) < 1 for hit in self.drift.hits)

    def selected(self, zone: Zone, slack: PerAxis) -> ScreenPoint:
        """Learn from the last look, if it was within `slack` of the zone. Returns how far that moves it."""
        if not self._looks:
            return 0j
        point = middle([point for _, point in self._looks])
        size = complex(zone.width, zone.height)
        centre, before = complex(zone.x, zone.y) + size / 2, self._drifted.at(point)
        # A point past the screen's edge counts as on the edge, and is the plainest sign of drift.
        if within(MIDDLE + clipped(point + before - MIDDLE, MIDDLE) - centre, size / 2 + slack):
            x, y, *rest = (round(value, 3) for value in (*pair(point), *self._posture))
            self.drift.add(Hit(0.0, (x, y), pair(centre), pair(size), tuple(rest)), self._time_s)
            self._drifted = self.drift.correction(self._posture, self._time_s)
            self._far = not within(self._drifted.at(point), THRESHOLDS.sitting_offset)
        return self._drifted.at(point) - before

    def _tilt(self, face: Features) -> float:
        return self._calibration.eye_pair.tilt(face)

    def _by(self, eyes: Eyes, sight: Sight, face: Features) -> ScreenPoint:
        return self._calibration.mapping_for(eyes, face).point(sight)

    def _estimate(
        self, point: ScreenPoint, eyes: Eyes, sight: Sight, face: Features, clear: bool
    ) -> Estimate:
        calibration, looks = self._calibration, self._looks
        mapping = calibration.mapping_for(eyes, face)
        if eyes == "both":
            sure = clear and calibration.eye_pair.disagreement_mm(face) < THRESHOLDS.squint_mm
        else:
            sure = clear and mapping.error <= max(2 * calibration.error, THRESHOLDS.worst_error)
        sure &= not self._drowsiness.update(sight, self._elapsed_s)
        self._point = point = point + self._checked.at(point)
        if sure:
            # This clock all but stops in a blink, so that a long one teaches the look that came before it.
            seen_s = (looks[-1][0] if looks else 0) + min(self._elapsed_s, THRESHOLDS.glance_s / 2)
            looks.append((seen_s, point))
            while seen_s - looks[0][0] > THRESHOLDS.hit_s:
                looks.popleft()
        return Estimate(point + self._drifted.at(point), sure, mapping.errors)

    def _review(self, sample: Sample, face: Features) -> None:
        calibration, elapsed_s = self._calibration, abs(sample.time_s - self._reviewed_s)
        step = share(1 / _REVIEW_S / 4, elapsed_s)
        self._pose = pose = Pose._make(
            old + step * (new - old) for old, new in zip(self._pose or face.pose, face.pose, strict=True)
        )
        self._reviewed_s, eyes = sample.time_s, self._source[0] if self._source else self._ranked[0]
        self._posture = *posture(pose, calibration.mapping.home), _SIDES[eyes]
        self._checked = calibration.correction(pose)
        self._drifted = self.drift.correction(self._posture, sample.time_s)
        # A turn to a carer, or a look at a plate, is no new posture.
        if within(self._point - MIDDLE, 1.5 * MIDDLE):
            moved = postures_apart(pose, calibration.homes[-1]) > THRESHOLDS.new_posture
            odd = moved or not calibration.appearance.holds(sample, face)
            self._odd_s = min(
                max(self._odd_s + (_REVIEW_S if odd else -_REVIEW_S), 0), 2 * THRESHOLDS.lasting_s
            )
