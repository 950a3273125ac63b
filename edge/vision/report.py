"""The networks' findings, which are in the source's pixels, as upright public records."""

import cmath
import math

from edge.sample import Eye, Head, Outline
from edge.vision.follower import Face
from edge.vision.fusion import Pupil
from edge.vision.orientation import Orientation
from edge.vision.refiner import Reading

_OPEN_GAP = 1 / 3
_CLOSED = 0.5


def detected_eye(pupil: Pupil, orientation: Orientation) -> Eye:
    point = orientation.to_upright(pupil.point)
    return Eye(point.real, point.imag, pupil.confidence, pupil.method)


def refined_eye(reading: Reading, orientation: Orientation) -> Eye:
    pupil, outer, inner, upper, lower = map(orientation.to_upright, reading[:5])
    closed = reading.closed_probability
    # The lids of a shut eye are never found exactly together, so the gap alone would not reach 0.
    openness = min(1.0, abs(upper - lower) / abs(outer - inner) / _OPEN_GAP) * (1 - closed)
    return Eye(
        pupil.real,
        pupil.imag,
        reading.confidence,
        "refined",
        "closed" if closed > _CLOSED else "open",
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
