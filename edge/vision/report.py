"""The networks' findings, which are in the source's pixels, as upright public records."""

import cmath
import math

import cv2

from edge.arrays import Image
from edge.sample import Eye, Head, Outline
from edge.vision.crop import Window, cut
from edge.vision.follower import Face
from edge.vision.fusion import Pupil
from edge.vision.orientation import Orientation
from edge.vision.refiner import Reading

_EYE_WH = (16, 6)
_OPEN_GAP = 1 / 3
_CLOSED_LOGIT = 0.5
_MOST_HINT_LOGIT = 1.5


def detected_eye(pupil: Pupil, orientation: Orientation) -> Eye:
    point = orientation.to_upright(pupil.point)
    return Eye(point.real, point.imag, pupil.confidence, pupil.method)


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _closed_probability(reading: Reading, other: Reading | None) -> float:
    """Eyes mostly close together, so the other one settles a near thing; a wink outweighs its hint."""
    hint = (other if other and other.clear else reading).closed_logit / 2
    return _probability(
        reading.closed_logit + max(-_MOST_HINT_LOGIT, min(_MOST_HINT_LOGIT, hint)) - _CLOSED_LOGIT
    )


def refined_eye(reading: Reading, other: Reading | None, orientation: Orientation) -> Eye:
    """An eye that is not clearly seen has a confidence under a half, and is never closed."""
    pupil, outer, inner, upper, lower = map(orientation.to_upright, reading[:5])
    confidence = _probability(reading.sureness)
    closed = min(_closed_probability(reading, other), 1 if reading.clear else confidence)
    # The lids of a shut eye are never found exactly together, so the gap alone would not reach 0.
    openness = min(1.0, abs(upper - lower) / abs(outer - inner) / _OPEN_GAP) * (1 - closed)
    return Eye(
        pupil.real,
        pupil.imag,
        confidence,
        "refined",
        "closed" if closed > 0.5 else "open",
        openness,
        closed,
        Outline(
            (outer.real, outer.imag),
            (inner.real, inner.imag),
            (upper.real, upper.imag),
            (lower.real, lower.imag),
        ),
    )


def head_of(face: Face, orientation: Orientation) -> Head:
    return Head(
        face.pose.yaw_deg, face.pose.pitch_deg, math.degrees(cmath.phase(face.across * orientation.turn))
    )


def light_on(face: Face, image: Image) -> tuple[int, int]:
    """A `Sample`'s `level` and `contrast`, each from the eye that is better off."""
    crops = [
        cut(image, Window(eye.centre, (eye.inner - eye.outer) / _EYE_WH[0], _EYE_WH))
        for eye in face.readings
        if eye
    ]
    ranges = (cv2.minMaxLoc(crop)[:2] for crop in crops)
    return round(min(cv2.mean(crop)[0] for crop in crops)), round(max(high - low for low, high in ranges))
