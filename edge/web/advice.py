"""What to mend in the camera's aim, from one frame. The page has a sentence for each word."""

import math
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Literal, TypeAlias

from edge.arrays import Image, Point
from edge.sample import Eye, Sample
from edge.vision.crop import shrink
from edge.vision.detector import Detector

Advice: TypeAlias = Literal[
    "no_face",
    "cut_off",
    "too_dark",
    "too_bright",
    "too_far",
    "too_close",
    "upside_down",
    "on_its_side",
    "left_unseen",
    "right_unseen",
    "eyes_unseen",
    "eyes_shut",
    "turned_away",
    "aim_up",
    "aim_down",
    "aim_left",
    "aim_right",
]


@dataclass(frozen=True)
class AimThresholds:
    dark_level: float = 50
    bright_level: float = 220
    far_px: float = 50
    ample_px: float = 110
    """Between the pupils."""
    near_share: float = 0.4
    ample_share: float = 0.19
    """The distance between the pupils, as a share of the frame's shorter side."""
    off_centre: float = 0.25
    """From the middle, as a share of the frame's width or height."""
    turned_deg: float = 25
    on_its_side_deg: float = 60
    upside_down_deg: float = 135
    seen_confidence: float = 0.6
    glimpse_confidence: float = 0.9


AIM = AimThresholds()


def advice(image: Image, sample: Sample) -> list[Advice]:
    """Empty when the aim is good. `image` is upright."""
    eyes = [eye for eye in (sample.left, sample.right) if eye]
    if not eyes:
        return _without_face(image, sample)
    if rolled := _roll(sample):
        return [rolled]  # Every direction would be wrong until this is mended.
    notes = [_light(image, eyes), _distance(sample), _eyes(sample), _centring(_middle(eyes, sample), sample)]
    return [note for note in (*notes, _turn(sample)) if note]


def has_few_pixels(sample: Sample) -> bool:
    """Whether a closer camera would allow smaller buttons. A zoom only stretches the picture."""
    distance = _pupil_distance_px(sample)
    return bool(distance and distance < min(AIM.ample_px, AIM.ample_share * min(sample.width, sample.height)))


def eye_width_px(eye: Eye, sample: Sample) -> float:
    """From corner to corner; a guess where the tracker gives no corners."""
    if eye.outline:
        return math.dist(eye.outline.outer, eye.outline.inner)
    distance = _pupil_distance_px(sample)
    return 0.45 * distance if distance else sample.width / 16


def _without_face(image: Image, sample: Sample) -> list[Advice]:
    """The tracker takes up only a whole face, but the detector alone also finds part of one."""
    if sample.status == "too_dark" or sample.status == "too_far":
        return [sample.status]
    detector = _detector()
    scale = min(detector.network.size_wh[0] / sample.width, detector.network.size_wh[1] / sample.height)
    width, height = max(1, int(sample.width * scale)), max(1, int(sample.height * scale))
    for pupil in detector.pupils(detector.boxes(shrink(image, (width, height)))):
        x, y = pupil.point.real, pupil.point.imag
        if pupil.confidence < AIM.glimpse_confidence:
            continue
        if min(x, y, width - x, height - y) > pupil.face_size:
            continue
        if direction := _centring((x / width - 0.5, y / height - 0.5), sample):
            return ["cut_off", direction]
    return ["no_face"]


@cache
def _detector() -> Detector:
    """Not the tracker's own, which belongs to the frame loop's thread."""
    return Detector("default", 1)


def _pupil_distance_px(sample: Sample) -> float | None:
    left, right = sample.left, sample.right
    return math.hypot(left.x - right.x, left.y - right.y) if left and right else None


def _middle(eyes: list[Eye], sample: Sample) -> Point:
    """From the frame's middle, in shares of the frame."""
    x, y = fmean(eye.x for eye in eyes), fmean(eye.y for eye in eyes)
    return x / sample.width - 0.5, y / sample.height - 0.5


def _roll(sample: Sample) -> Advice | None:
    roll_deg = abs(sample.head.roll_deg) if sample.head else 0
    if roll_deg > AIM.upside_down_deg:
        return "upside_down"
    return "on_its_side" if roll_deg > AIM.on_its_side_deg else None


def _light(image: Image, eyes: list[Eye]) -> Advice | None:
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
    if max(levels) < AIM.dark_level:
        return "too_dark"
    return "too_bright" if min(levels) > AIM.bright_level else None


def _distance(sample: Sample) -> Advice | None:
    distance = _pupil_distance_px(sample)
    if distance is None:
        return None
    if distance < AIM.far_px:
        return "too_far"
    return "too_close" if distance > AIM.near_share * min(sample.width, sample.height) else None


def _eyes(sample: Sample) -> Advice | None:
    seen = [eye for eye in (sample.left, sample.right) if eye and eye.confidence >= AIM.seen_confidence]
    if not seen:
        return "eyes_unseen"
    usable = [eye for eye in seen if eye.state != "closed"]
    if not usable:
        return "eyes_shut"
    if len(usable) == 2:
        return None
    return "right_unseen" if usable[0] is sample.left else "left_unseen"


def _centring(middle: Point, sample: Sample) -> Advice | None:
    """Left and right are the person's own."""
    x, y = middle
    if max(abs(x), abs(y)) <= AIM.off_centre:
        return None
    if abs(y) > abs(x):
        return "aim_down" if y > 0 else "aim_up"
    return "aim_right" if (x > 0) == sample.mirrored else "aim_left"


def _turn(sample: Sample) -> Advice | None:
    if sample.head and max(abs(sample.head.yaw_deg), abs(sample.head.pitch_deg)) > AIM.turned_deg:
        return "turned_away"
    return None
