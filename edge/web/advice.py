"""Plain advice on aiming the camera, from one frame."""

import math

from edge.arrays import Image
from edge.sample import Eye, Sample

_DARK_LEVEL = 50
_BRIGHT_LEVEL = 220
_FAR_PUPIL_DISTANCE_PX = 50
_NEAR_PUPIL_DISTANCE = 0.4
"""As a share of the frame's shorter side."""
OFF_CENTRE = 0.25
"""From the middle, as a share of the frame's width or height."""
_TURNED_DEG = 25

_TOO_DARK = "Too dark. Put more light on the face, and less behind it."
_TOO_FAR = "Too far. Bring the camera closer, or zoom in."
_NOT_TRACKING = {
    "no_face": "No face found. Point the camera at the eyes, from about an arm's length.",
    "too_dark": _TOO_DARK,
    "too_far": _TOO_FAR,
}


def advice(image: Image, sample: Sample) -> list[str]:
    """What to mend, or nothing when the aim is good. `image` is upright."""
    eyes = [eye for eye in (sample.left, sample.right) if eye]
    if not eyes:
        return [_NOT_TRACKING.get(sample.status, _NOT_TRACKING["no_face"])]
    notes = [_light(image, eyes), _distance(sample), _centring(sample, eyes), _turn(sample)]
    return [note for note in notes if note]


def eye_width_px(eye: Eye, sample: Sample) -> float:
    """From corner to corner; a guess where the tracker gives no corners."""
    if eye.outline:
        return math.dist(eye.outline.outer, eye.outline.inner)
    distance = _pupil_distance_px(sample)
    return 0.45 * distance if distance else sample.width / 16


def _pupil_distance_px(sample: Sample) -> float | None:
    left, right = sample.left, sample.right
    return math.hypot(left.x - right.x, left.y - right.y) if left and right else None


def _light(image: Image, eyes: list[Eye]) -> str | None:
    """Judged round the eyes, so that a bright window does not hide a dark face."""
    height, width = image.shape[:2]
    reach = max(2, width // 20)
    levels = []
    for eye in eyes:
        x, y = min(max(round(eye.x), 0), width - 1), min(max(round(eye.y), 0), height - 1)
        step = max(1, reach // 8)
        levels.append(
            image[max(0, y - reach) : y + reach : step, max(0, x - reach) : x + reach : step].mean()
        )
    if max(levels) < _DARK_LEVEL:
        return _TOO_DARK
    return "Too bright. Move the lamp, or lower the exposure." if min(levels) > _BRIGHT_LEVEL else None


def _distance(sample: Sample) -> str | None:
    distance = _pupil_distance_px(sample)
    if distance is None:
        return None
    if distance < _FAR_PUPIL_DISTANCE_PX:
        return _TOO_FAR
    if distance > _NEAR_PUPIL_DISTANCE * min(sample.width, sample.height):
        return "Too close. Move the camera back, to leave room for the head to move."
    return None


def _centring(sample: Sample, eyes: list[Eye]) -> str | None:
    """Sides are those of the mirrored picture, which are the person's own."""
    x = sum(eye.x for eye in eyes) / len(eyes) / sample.width - 0.5
    y = sum(eye.y for eye in eyes) / len(eyes) / sample.height - 0.5
    if max(abs(x), abs(y)) <= OFF_CENTRE:
        return None
    if abs(y) > abs(x):
        return f"Off centre. Tilt the camera {'down' if y > 0 else 'up'}."
    side = "right" if (x > 0) == sample.mirrored else "left"
    return f"Off centre. Turn the camera toward the person's {side}."


def _turn(sample: Sample) -> str | None:
    if sample.head and max(abs(sample.head.yaw_deg), abs(sample.head.pitch_deg)) > _TURNED_DEG:
        return "The face is turned away. Put the camera straight in front of it."
    return None
