"""A real face that sways, looks about and blinks, with known pupil centres.

It is made from the US Navy's public-domain photograph of Grace Hopper, which matplotlib ships.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Image, Point
from edge.errors import PupildError
from edge.sources.files import read_image
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

LEFT_PUPIL: Point = (305.7, 187.0)
RIGHT_PUPIL: Point = (222.1, 190.8)
"""In the photograph, model-labelled (MediaPipe Face Mesh)."""

_MIDDLE: Point = (264.0, 240.0)
_HALF_EYE_PX = 19.0
_IRIS_PX = 8.5
_LOOK_PX = (4.0, 1.5)
_LID_PX = 9.6
_SEAM_PX = 3.6
"""Half the height of a shut lid, and how far below the pupil its lashes lie."""

_LOOKS: tuple[Point, ...] = ((0, 0), (-1, 0), (0, 0), (1, 0), (1, -1), (-1, 1))
_LOOK_S = 2.0
_CLOSURES_S = ((2.8, 3.0), (5.0, 6.1), (8.8, 9.0))
"""When the eyes are shut in each round of looks: a blink, a long blink and a blink."""


@dataclass(frozen=True, slots=True)
class Pose:
    x: float = 0.5
    y: float = 0.5
    """The middle of the face, as shares of the frame."""
    scale: float = 1.0
    """At 1 the pupils are 84 px apart in a frame 480 px high."""
    roll_deg: float = 0.0
    look: Point = (0.0, 0.0)
    """Where the irises sit, from -1 to 1, toward the image's right and bottom."""
    closed: bool = False


@dataclass(frozen=True, slots=True)
class Picture:
    """A grey frame and the person's own left and right pupil centres in it."""

    image: Image
    left: Point
    right: Point


def photograph_path() -> Path:
    spec = find_spec("matplotlib")  # Importing it would take half a second.
    if spec is None or spec.origin is None:
        raise PupildError("the demo's face comes with matplotlib: in the checkout, run pip install '.[demo]'")
    return Path(spec.origin).parent / "mpl-data/sample_data/grace_hopper.jpg"


@cache
def photograph() -> Image:
    """Grey, 512 wide and 600 high."""
    return read_image(photograph_path())


def pose_at(time_s: float) -> Pose:
    """A gentle sway, with a round of looks and closures that repeats every 12 s."""
    phase_s = time_s % (len(_LOOKS) * _LOOK_S)
    return Pose(
        x=0.5 + 0.05 * math.sin(0.5 * time_s),
        y=0.5 + 0.02 * math.sin(0.7 * time_s),
        scale=1.15 + 0.05 * math.sin(0.3 * time_s),
        roll_deg=4 * math.sin(0.4 * time_s),
        look=_LOOKS[int(phase_s / _LOOK_S)],
        closed=any(start <= phase_s < end for start, end in _CLOSURES_S),
    )


def facing(point: Point) -> Point:
    """The `Pose.look` for a screen point. The screen's right is the image's left."""
    return 1 - 2 * point[0], 3 * point[1] - 1.5


def render(pose: Pose, size_wh: tuple[int, int] = (640, 480)) -> Picture:
    width, height = size_wh
    matrix = np.asarray(cv2.getRotationMatrix2D(_MIDDLE, -pose.roll_deg, pose.scale * height / 480), float)
    matrix[:, 2] += (pose.x * width - _MIDDLE[0], pose.y * height - _MIDDLE[1])
    image = cv2.warpAffine(_with_eyes(pose.look, pose.closed), matrix, size_wh, borderValue=(60,))
    shift = (0, 0) if pose.closed else np.multiply(pose.look, _LOOK_PX)
    left, right = (np.add((LEFT_PUPIL, RIGHT_PUPIL), shift) @ matrix[:, :2].T + matrix[:, 2]).tolist()
    return Picture(np.asarray(image, np.uint8), tuple(left), tuple(right))


def with_noise(image: Image, seq: int) -> Image:
    """As frame `seq` of a live camera, which never gives the same picture twice."""
    return np.asarray(cv2.add(image, _noise(image.shape, seq % 8)), np.uint8)


@lru_cache(maxsize=8)
def _noise(shape: tuple[int, ...], seed: int) -> Image:
    return np.random.default_rng(seed).integers(0, 3, shape, np.uint8)


@dataclass(slots=True)
class MovingFace:
    """A source that plays `pose_at` in real time. Frame `seq` shows `pose_at(seq / fps)`."""

    fps: float = 30.0
    size_wh: tuple[int, int] = (640, 480)
    _point: Point | None = None

    def __post_init__(self) -> None:
        photograph()  # Its absence is an error now, not a missing camera later.

    def frames(self) -> Iterator[Frame]:
        return in_real_time(
            Frame(
                with_noise(render(self._pose(seq / self.fps), self.size_wh).image, seq), seq, seq / self.fps
            )
            for seq in count()
        )

    def look_at(self, point: Point | None) -> None:
        """Hold still and look at a screen point, or with None go back to `pose_at`."""
        self._point = point

    def _pose(self, time_s: float) -> Pose:
        point = self._point
        return pose_at(time_s) if point is None else Pose(scale=pose_at(0).scale, look=facing(point))


@lru_cache(maxsize=16)
def _with_eyes(look: Point, closed: bool) -> Image:
    """The photograph with its irises slid between the corners, or its eyes covered by lids."""
    photo = photograph()
    result = photo.copy()
    for pupil_x, pupil_y in (LEFT_PUPIL, RIGHT_PUPIL):
        window = np.s_[round(pupil_y) - 16 : round(pupil_y) + 16, round(pupil_x) - 24 : round(pupil_x) + 24]
        ys, xs = np.mgrid[window].astype(np.float32)
        dx, dy = xs - pupil_x, ys - pupil_y
        arch = (1 - (dx / _HALF_EYE_PX) ** 2).clip(0)
        if closed:
            cheek = cv2.remap(photo, xs, pupil_y + 15 + 0.2 * dy, cv2.INTER_LINEAR)
            seam = dy - _SEAM_PX * arch
            lid = cv2.GaussianBlur(cheek, (0, 0), 1.5) * (0.8 - 0.65 * np.exp(-((seam / 1.5) ** 2)))
            cover = ((1.15 - np.hypot(dx / _HALF_EYE_PX, dy / _LID_PX)) * 4).clip(0, 1)
            result[window] = cover * lid + (1 - cover) * photo[window]
        else:
            shift_x, shift_y = np.multiply(look, _LOOK_PX).tolist()
            edges = (-_HALF_EYE_PX, shift_x - _IRIS_PX, shift_x + _IRIS_PX, _HALF_EYE_PX)
            weight = np.interp(dx, edges, (0, 1, 1, 0)) * ((14 - abs(dy)) / 6).clip(0, 1)
            moved = np.dstack((xs - weight * shift_x, ys - weight * shift_y)).astype(np.float32)
            result[window] = cv2.remap(photo, moved[..., 0], moved[..., 1], cv2.INTER_CUBIC)
    return result
