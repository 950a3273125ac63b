"""The live picture for aiming: a small JPEG of the frame and a close-up of each eye, as in a mirror."""

import cv2
import msgspec
import numpy as np

from edge.arrays import Image, Point
from edge.sample import Eye, Sample
from edge.vision.orientation import upright
from edge.vision.settings import Rotation
from edge.web.advice import AIM, Advice, advice, eye_width_px, has_few_pixels

_LONGEST_SIDE_PX = 640
_CLOSE_UP_WH = (144, 96)
_CLOSE_UP_EYE_WIDTHS = 1.8
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 80)


class CloseUp(msgspec.Struct, frozen=True):
    """Points are shares of a picture's width and height: `place` of the whole, the others of `jpeg`."""

    jpeg: bytes
    place: Point
    pupil: Point
    outline: list[Point]
    state: str | None
    openness: float | None


class Picture(msgspec.Struct, frozen=True):
    jpeg: bytes
    left: CloseUp | None
    right: CloseUp | None
    advice: list[Advice]
    few_pixels: bool
    margin: float = 0.5 - AIM.off_centre
    """The share of each side that the eyes should keep out of."""


def picture(source_image: Image, sample: Sample, rotation: Rotation, mirrored: bool) -> Picture:
    """A source that is `mirrored` already is not flipped again."""
    image, flip = upright(source_image, rotation), not mirrored
    left, right = (
        _close_up(image, eye, sample, flip) if eye else None for eye in (sample.left, sample.right)
    )
    return Picture(_jpeg(_shrunk(image), flip), left, right, advice(image, sample), has_few_pixels(sample))


def _shrunk(image: Image) -> Image:
    scale = _LONGEST_SIDE_PX / max(image.shape[:2])
    size_wh = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    return image if scale >= 1 else np.asarray(cv2.resize(image, size_wh))


def _close_up(image: Image, eye: Eye, sample: Sample, flip: bool) -> CloseUp:
    """Centred between the corners, so that the pupil is seen to move while the eye stays still."""
    shape = eye.outline
    outline = [shape.outer, shape.upper, shape.inner, shape.lower] if shape else []
    x, y = np.mean(outline[::2] or [(eye.x, eye.y)], axis=0).tolist()
    width, height = _CLOSE_UP_WH
    zoom = width / (_CLOSE_UP_EYE_WIDTHS * max(1.0, eye_width_px(eye, sample)))
    shift_x, shift_y = (width - 1) / 2 - zoom * x, (height - 1) / 2 - zoom * y
    crop = cv2.warpAffine(image, np.array([[zoom, 0, shift_x], [0, zoom, shift_y]]), _CLOSE_UP_WH)
    pupil, *drawn = (
        _share((zoom * px + shift_x, zoom * py + shift_y), _CLOSE_UP_WH, flip)
        for px, py in [(eye.x, eye.y), *outline]
    )
    place = _share((eye.x, eye.y), (sample.width, sample.height), flip)
    return CloseUp(_jpeg(np.asarray(crop), flip), place, pupil, drawn, eye.state, eye.openness)


def _share(point: Point, size_wh: tuple[int, int], flip: bool) -> Point:
    x, y = (point[0] + 0.5) / size_wh[0], (point[1] + 0.5) / size_wh[1]
    return round(1 - x if flip else x, 4), round(y, 4)


def _jpeg(image: Image, flip: bool) -> bytes:
    return cv2.imencode(".jpg", cv2.flip(image, 1) if flip else image, _JPEG)[1].tobytes()
