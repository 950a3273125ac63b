"""Confirm a face with the small networks, and follow it from its own eye corners."""

import math
from statistics import fmean
from typing import NamedTuple

from edge.arrays import Image
from edge.vision.gaze import GazeReader, GazeReading
from edge.vision.head import HeadReader
from edge.vision.refiner import Reading, Refiner

# Log odds.
_PLAIN_LOGIT = 3.0
_CLEAR_LOGIT = 0.4
SEEN_LOGIT = -2.5
_MAYBE_SHUT_LOGIT = -2.0
_WORTH_A_SECOND_LOOK = -4.0
_CONFIRMING_EVIDENCE = 8.4
_HOLD_FACE_WITH_CLEAR_EYES = -4.0
_HOLD_FACE_OTHERWISE = 0.0
# Moves of the eyes, in distances between them.
_STEADY_MOVE = 0.01
_SECOND_LOOK_MOVE = 0.1
_RETRIES = 2
_EYE_WIDTHS = (0.15, 0.85)
_TYPICAL_RATIOS = 2.35 - 0.12j, -2.35 - 0.12j
_RATIO_SHARE = 0.1
_SMALL_FACES_A_FRAME = 400


class Face(NamedTuple):
    """Pairs are (image-left, image-right) as seen with the face upright."""

    eyes: tuple[complex, complex]
    """Where to cut the next crops."""
    readings: tuple[Reading | None, Reading | None]
    pose: GazeReading
    across: complex
    """From one eye's centre to the other's."""
    ratios: tuple[complex, complex]
    """`across` over each eye's own line, when both were last clear."""

    @property
    def size(self) -> float:
        """The distance between the eyes, were the head not turned: larger is nearer."""
        return abs(self.across) / math.cos(math.radians(min(abs(self.pose.yaw_deg), 50)))


class _Eyes(NamedTuple):
    """A `Face` before its gaze is read."""

    crops: tuple[complex, complex]
    readings: tuple[Reading | None, Reading | None]
    across: complex
    face_logit: float
    weaker_logit: float
    """Of the eye that is less surely seen."""


class Follower:
    def __init__(self) -> None:
        self.refiner, self.head, self.gaze = Refiner(), HeadReader(), GazeReader()
        self.networks = self.refiner.network, self.head.network, self.gaze.network

    def centred(
        self, image: Image, eyes: tuple[complex, complex], needed: tuple[int, ...]
    ) -> tuple[complex, complex] | None:
        """A rough place for the eyes made good, or None if one of the `needed` is plainly not there."""
        first = self.refiner.read(image, eyes)
        if any(first[index].eye_logit < _WORTH_A_SECOND_LOOK for index in needed):
            return None
        a, b = (
            eye.centre if eye.eye_logit > _WORTH_A_SECOND_LOOK else old
            for eye, old in zip(first, eyes, strict=True)
        )
        return a, b

    def confirm(
        self, image: Image, eyes: tuple[complex, complex], needed: tuple[int, ...], *, thorough: bool = True
    ) -> Face | None:
        """The face at eyes that have been `centred`, if the networks are sure of it and of the `needed`."""
        found = self._find(image, eyes, known=False)
        # Glare can draw the detector to a rim or a brow. The head network sees more, and knows better.
        for _ in range(_RETRIES * thorough):
            if not found or found.weaker_logit > _PLAIN_LOGIT:
                break
            again = self._find(image, self.head.read(image, found.crops).eyes, known=False)
            if not again or again.weaker_logit <= found.weaker_logit:
                break
            found = again
        if not (found and all(found.readings[index] for index in needed)):
            return None
        # Many things pass for an eye, so the head network counts for most.
        evidence = found.face_logit + fmean(eye.eye_logit for eye in found.readings if eye) / 2
        # A frame has fewer places for a large face than for a small one, and so fewer look-alikes.
        places = image.shape[0] * image.shape[1] / abs(found.across) ** 2
        enough = _CONFIRMING_EVIDENCE + math.log(min(1, places / _SMALL_FACES_A_FRAME))
        return self._face(image, found, None) if evidence >= enough else None

    def follow(self, image: Image, eyes: tuple[complex, complex], before: Face) -> Face | None:
        """The face near `eyes`, or None if it has gone. `before` is how it was last seen."""
        found = self._find(image, eyes, known=True)
        return found and self._face(image, found, before)

    def _face(self, image: Image, found: _Eyes, before: Face | None) -> Face:
        crops, (first, second), across = found.crops, found.readings, found.across
        first = first if first and first.sureness >= _CLEAR_LOGIT else None
        second = second if second and second.sureness >= _CLEAR_LOGIT else None
        ratios, strip = before.ratios if before else _TYPICAL_RATIOS, crops
        if first and second:
            a, b = across / (first.inner - first.outer), across / (second.inner - second.outer)
            share = _RATIO_SHARE if before else 1
            ratios = ratios[0] + share * (a - ratios[0]), ratios[1] + share * (b - ratios[1])
        elif eye := first or second:
            # What covers an eye misleads every guess at its place, so the other gives the size and roll.
            index = int(eye is second)
            shut = eye.closed_logit > _MAYBE_SHUT_LOGIT  # Its corners then move.
            across = before.across if before and shut else (eye.inner - eye.outer) * ratios[index]
            strip = eye.centre - index * across, eye.centre + (1 - index) * across
        return Face(crops, found.readings, self.gaze.read(image, strip, found.readings), across, ratios)

    def _find(self, image: Image, eyes: tuple[complex, complex], *, known: bool) -> _Eyes | None:
        """Two plain eyes where a `known` face just was need no word from the head network."""
        readings, centres = self._read(image, eyes)
        if (move := _move(eyes, centres)) > _SECOND_LOOK_MOVE:
            eyes, known = centres, False
            readings, centres = self._read(image, eyes)
            move = _move(eyes, centres)
        first, second = readings
        if not (first or second):
            return None
        # The crops trail on a short lead: still with a still face, and with no jump when it moves.
        pull = 1 - _STEADY_MOVE / max(move, _STEADY_MOVE)
        eyes = eyes[0] + pull * (centres[0] - eyes[0]), eyes[1] + pull * (centres[1] - eyes[1])
        weaker = min(first.eye_logit, second.eye_logit) if first and second else -math.inf
        if known and weaker > _PLAIN_LOGIT:
            return _Eyes(eyes, readings, centres[1] - centres[0], math.inf, weaker)
        head = self.head.read(image, eyes)
        if head.face_logit < (_HOLD_FACE_WITH_CLEAR_EYES if weaker > 0 else _HOLD_FACE_OTHERWISE):
            return None
        # A guess beside a plain eye may be a patch, and must not draw the crops after it.
        if first and second and weaker < _CLEAR_LOGIT < _PLAIN_LOGIT < max(first.eye_logit, second.eye_logit):
            first, second = (None, second) if first.eye_logit == weaker else (first, None)
        if not (first and second):
            guess = (head.eyes[1] - head.eyes[0] + centres[1] - centres[0]) / 2
            eyes = centres = (centres[0], centres[0] + guess) if first else (centres[1] - guess, centres[1])
        return _Eyes(eyes, readings, centres[1] - centres[0], head.face_logit, weaker)

    def _read(
        self, image: Image, eyes: tuple[complex, complex]
    ) -> tuple[tuple[Reading | None, Reading | None], tuple[complex, complex]]:
        """The eyes that are seen, and both centres; an unseen eye moves with the other."""
        across = eyes[1] - eyes[0]
        first, second = self.refiner.read(image, eyes)
        a, b = _if_seen(first, image, across), _if_seen(second, image, across)
        if a and b:
            return (a, b), (a.centre, b.centre)
        if a:
            return (a, b), (a.centre, a.centre + across)
        return (a, b), (b.centre - across, b.centre) if b else eyes


def _if_seen(eye: Reading, image: Image, across: complex) -> Reading | None:
    seen = (
        eye.eye_logit > SEEN_LOGIT
        and 0 <= eye.pupil.real <= image.shape[1] - 1
        and 0 <= eye.pupil.imag <= len(image) - 1
        and _EYE_WIDTHS[0] < abs((eye.outer - eye.inner) / across) < _EYE_WIDTHS[1]
    )
    return eye if seen else None


def _move(before: tuple[complex, complex], after: tuple[complex, complex]) -> float:
    return max(abs(after[0] - before[0]), abs(after[1] - before[1])) / abs(before[1] - before[0])
