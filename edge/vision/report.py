"""The networks' findings, which are in the source's pixels, as upright public records."""

import cmath
import math

from edge.sample import Eye, Head, Outline
from edge.vision.follower import CLEAR_LOGIT, Face
from edge.vision.fusion import Pupil
from edge.vision.orientation import Orientation
from edge.vision.refiner import Reading

_OPEN_GAP = 1 / 3
_CLOSED_LOGIT = 1.0
_MOST_HINT_LOGIT = 1.5


def detected_eye(pupil: Pupil, orientation: Orientation) -> Eye:
    point = orientation.to_upright(pupil.point)
    return Eye(point.real, point.imag, pupil.confidence, pupil.method)


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _closed_probability(reading: Reading, other: Reading | None) -> float:
    """Eyes mostly close together, so the other one settles a near thing; a wink outweighs its hint.

    An eye that is not clearly seen may not be an eye at all, and so is never closed.
    """
    hint = max(-_MOST_HINT_LOGIT, min(_MOST_HINT_LOGIT, (other or reading).closed_logit / 2))
    closed = _probability(reading.closed_logit + hint - _CLOSED_LOGIT)
    return closed if reading.eye_logit > CLEAR_LOGIT else min(closed, _probability(reading.eye_logit))


def refined_eye(reading: Reading, other: Reading | None, orientation: Orientation) -> Eye:
    pupil, outer, inner, upper, lower = map(orientation.to_upright, reading[:5])
    closed = _closed_probability(reading, other)
    # The lids of a shut eye are never found exactly together, so the gap alone would not reach 0.
    openness = min(1.0, abs(upper - lower) / abs(outer - inner) / _OPEN_GAP) * (1 - closed)
    return Eye(
        pupil.real,
        pupil.imag,
        _probability(reading.eye_logit),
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
