"""The geometry of eye, head and screen.

Points are complex numbers as the person sees them: real to their right, imaginary down.
A direction of gaze is the tangent of its angle from the line to the camera, along the face's own
axes. Wherever the head is and however it is rolled, 0 then lands on the camera, and any other
direction lands in proportion to the distance.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from operator import add, sub
from typing import Literal, NamedTuple, TypeAlias

from edge.gaze.axes import middle, pair, times
from edge.gaze.thresholds import THRESHOLDS
from edge.sample import Eye, EyeChoice, Head, Sample

Direction: TypeAlias = complex
FramePoint: TypeAlias = complex
"""From the frame's middle, in lengths of its longer side, so that it holds at any resolution."""
Eyes: TypeAlias = Literal["both", "left", "right"]
_Corners: TypeAlias = tuple[complex, complex]
"""The midpoint of an eye's corners, and the way from there to the outer one."""

EYE_DISTANCE_MM = 63.0
TYPICAL_WIDTHS = 2.4
"""The distance between the eyes, in widths of one."""

PUPIL_TRAVEL_MM = 8.5 + 3.4j
"""How far a pupil moves against the corners for a radian of gaze. Up and down, the corners follow it."""
PUPIL_REST_MM = 0.9 - 1.95j
"""Where the pupil sits against the corners, outward and down, in a look straight at the camera."""
HEAD_SHARE = 0.65 + 0.5j
"""The corners turn with the head, and so hide this share of its turn from the pupil's offset."""


class Build(NamedTuple):
    """What tells a face's size and roll when only one eye is seen. Each pair is left, right."""

    widths: tuple[float, float] = (TYPICAL_WIDTHS, TYPICAL_WIDTHS)
    slants: tuple[float, float] | None = None
    """The angle from each eye's own line to the line between the eyes. Without them, the roll is the
    tracker's guess, which whatever covers the other eye can bend by several degrees."""


TYPICAL_BUILD = Build()


class EyeShape(NamedTuple):
    """Millimetres from the midpoint of the corners, along the face's axes."""

    pupil_x: float
    pupil_y: float
    upper_y: float
    lower_y: float
    lids_x: float
    outer_x: float
    outer_y: float


class Pose(NamedTuple):
    """Where a face is and how it is turned."""

    centre: FramePoint
    """Between the eyes."""
    across: FramePoint
    """From the left eye to the right, as long as if the face were turned to the camera."""
    facing: Direction
    """The sines of the nose's angles to the right and down."""


class Sight(NamedTuple):
    """What one eye shows, or the two together."""

    shape: EyeShape
    """Of the two, their mean, in which what is mirrored between them cancels."""
    skew: EyeShape
    """The right eye's shape less that mean. It hardly changes while the two move together."""
    pose: Pose
    gaze: Direction | None
    """By the gaze network, which reads every eye in view."""


_NO_SKEW = EyeShape(0, 0, 0, 0, 0, 0, 0)


class Features(NamedTuple):
    """What a face shows of its gaze. An eye that is unseen or shut has no shape."""

    pose: Pose
    left: EyeShape | None
    right: EyeShape | None
    gaze: Direction | None
    seen: Eyes = "both"
    """The eyes that the pose comes from, open or shut."""

    def sight(self, eyes: Eyes) -> Sight | None:
        pose, left, right, gaze, _ = self
        if eyes != "both":
            shape = left if eyes == "left" else right
            return Sight(shape, _NO_SKEW, pose, gaze) if shape else None
        if not (left and right):
            return None
        mean = EyeShape._make([total / 2 for total in map(add, left, right)])
        return Sight(mean, EyeShape._make(map(sub, right, mean)), pose, gaze)


def eyes_for(choice: EyeChoice) -> list[Eyes]:
    """The eyes that may give a point under this choice, the usual best first."""
    return ["both", "left", "right"] if choice in ("auto", "both") else [choice]


def with_only(sample: Sample, eye: Eyes) -> Sample:
    """As if the other eye were covered."""
    return replace(sample, right=None) if eye == "left" else replace(sample, left=None)


def is_shut(eye: Eye) -> bool:
    """Whether the lids hide the pupil. Low lids, as in a look down, do not."""
    return (eye.closed_probability or 0) > THRESHOLDS.shut_probability


def is_clear(eye: Eye | None, head: Head | None) -> bool:
    """Whether an eye is seen well enough to select with."""
    return (
        eye is not None
        and head is not None
        and eye.confidence >= THRESHOLDS.least_confidence
        and abs(head.yaw_deg) <= THRESHOLDS.most_turn_deg.real
        and abs(head.pitch_deg) <= THRESHOLDS.most_turn_deg.imag
    )


def measure(sample: Sample, build: Build = TYPICAL_BUILD) -> Features | None:
    """The face in a sample, or None without a refined eye."""
    head = sample.head
    if head is None:
        return None
    flip = 1 if sample.mirrored else -1
    facing = complex(flip * math.sin(math.radians(head.yaw_deg)), -math.sin(math.radians(head.pitch_deg)))
    left, right = _both_corners(sample, flip)
    if left and right:
        centre = (left[0] + right[0]) / 2
        across = right[0] - left[0]
    elif only := left or right:
        side, line = (0, -only[1]) if left else (1, only[1])
        roll = cmath.phase(line) + build.slants[side] if build.slants else flip * math.radians(head.roll_deg)
        across = cmath.rect(2 * abs(line) * build.widths[side], roll)
        centre = only[0] + (across if left else -across) / 2
    else:
        return None
    across /= math.sqrt(max(1 - facing.real**2, 0.25))
    frame_px = max(sample.width, sample.height)
    if not (cmath.isfinite(across + centre + facing) and abs(across) > 1 and frame_px > 0):
        return None
    gaze = complex(flip * sample.gaze[0], sample.gaze[1]) if sample.gaze else None
    to_mm = EYE_DISTANCE_MM / across
    return Features(
        Pose(
            (centre - complex(flip * (sample.width - 1), sample.height - 1) / 2) / frame_px,
            across / frame_px,
            facing,
        ),
        _shape(sample.left, left, flip, to_mm),
        _shape(sample.right, right, flip, to_mm),
        gaze if gaze is not None and cmath.isfinite(gaze) else None,
        "both" if left and right else "left" if left else "right",
    )


def build_of(samples: Sequence[Sample]) -> Build:
    """The slants are given only if most of the samples show both eyes."""
    widths, slants = [], []
    for sample in samples:
        left, right = _both_corners(sample, 1 if sample.mirrored else -1)
        if left and right and abs(left[1]) > 0 and abs(right[1]) > 0:
            ratios = [(right[0] - left[0]) / (2 * line) for line in (-left[1], right[1])]
            widths.append(complex(*map(abs, ratios)))
            slants.append(complex(*map(cmath.phase, ratios)))
    if not widths:
        return TYPICAL_BUILD
    return Build(pair(middle(widths)), pair(middle(slants)) if 2 * len(slants) > len(samples) else None)


def _both_corners(sample: Sample, flip: int) -> tuple[_Corners | None, _Corners | None]:
    """Beside an eye that is clear, one that is a guess counts as unseen: it may be a patch, or glare."""
    left, right, least = sample.left, sample.right, THRESHOLDS.least_confidence
    if left and right and (left.confidence < least) != (right.confidence < least):
        left, right = (None, right) if left.confidence < least else (left, None)
    return _corners(left, flip), _corners(right, flip)


def _corners(eye: Eye | None, flip: int) -> _Corners | None:
    if eye is None or eye.outline is None:
        return None
    (outer_x, outer_y), (inner_x, inner_y) = eye.outline.outer, eye.outline.inner
    middle = complex(flip * (outer_x + inner_x) / 2, (outer_y + inner_y) / 2)
    return middle, complex(flip * outer_x, outer_y) - middle


def _shape(eye: Eye | None, corners: _Corners | None, flip: int, to_mm: complex) -> EyeShape | None:
    if eye is None or eye.outline is None or corners is None or is_shut(eye):
        return None
    middle, outer = corners[0], corners[1] * to_mm
    (upper_x, upper_y), (lower_x, lower_y) = eye.outline.upper, eye.outline.lower
    pupil = (complex(flip * eye.x, eye.y) - middle) * to_mm
    upper = (complex(flip * upper_x, upper_y) - middle) * to_mm
    lower = (complex(flip * lower_x, lower_y) - middle) * to_mm
    if not cmath.isfinite(pupil + upper + lower):
        return None
    lids_x = (upper.real + lower.real) / 2
    return EyeShape(pupil.real, pupil.imag, upper.imag, lower.imag, lids_x, outer.real, outer.imag)


def typical_direction(sight: Sight) -> Direction:
    """Where a typical face with such eye points would be looking."""
    shape, _, pose, _ = sight
    outward = shape.outer_x * 2 * TYPICAL_WIDTHS / EYE_DISTANCE_MM
    x = (shape.pupil_x - outward * PUPIL_REST_MM.real) / PUPIL_TRAVEL_MM.real
    y = (shape.pupil_y - PUPIL_REST_MM.imag) / PUPIL_TRAVEL_MM.imag
    return complex(x + HEAD_SHARE.real * pose.facing.real, y + HEAD_SHARE.imag * pose.facing.imag)


def mean_direction(sight: Sight) -> Direction:
    """Of the two cues, which follows a change of gaze best."""
    typical = typical_direction(sight)
    return typical if sight.gaze is None else (typical + sight.gaze) / 2


def guessed_direction(sight: Sight) -> Direction:
    """The best that can be said with no calibration. Up and down, the network has the larger offset."""
    typical = typical_direction(sight)
    if sight.gaze is None:
        return typical
    return typical + times(THRESHOLDS.guess_network_share, sight.gaze - typical)
