"""A person before a screen, in three dimensions, as a pinhole camera and a noisy tracker would report them.

It shares no formula with `edge.gaze`. Millimetres run to the person's right, down, and from the lens
toward the person.
"""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from edge.arrays import Floats, Point
from edge.sample import Eye, Head, Outline, Sample

FRAME_WH = (640, 480)
_FOCAL_PX = 550.0
_SCREEN_MM = np.array([477.0, 268.0])
_LENS = np.array([0.5, -0.05])
_NECK_MM = np.array([0.0, 70.0, 85.0])
"""What the head turns about, from between the eyes."""
_NETWORK_NOISE_PER_PX = 0.08


@dataclass(frozen=True, slots=True)
class Posture:
    """Where the eyes are before the head turns about the neck. Yaw is + to their right, and pitch + up."""

    x_mm: float = 0.0
    y_mm: float = 60.0
    z_mm: float = 550.0
    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0


@dataclass(frozen=True, slots=True)
class Anatomy:
    eye_distance_mm: float = 63.0
    pupil_radius_mm: float = 10.0
    corner_depth_mm: float = 6.5
    corner_follow_mm: float = 4.0
    """How far the corners are drawn up or down by a radian of the eye's turn."""
    kappa_deg: Point = (4.0, 1.0)
    """From the line of sight to the pupil's axis, outward and up."""
    network_gain: Point = (0.95, 0.8)
    """What the gaze network reports of a turn of this person's eyes, across and down."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Anatomy":
        apart, radius, depth, follow, outward, up = rng.normal(
            (63, 10, 6.5, 4, 4, 1), (3.5, 0.7, 1, 0.7, 1.5, 1.5)
        )
        across, down = rng.normal((0.95, 0.8), (0.07, 0.12))
        return cls(apart, radius, depth, follow, (outward, up), (across, down))


@dataclass(slots=True)
class Person:
    anatomy: Anatomy = field(default_factory=Anatomy)
    mirrored: bool = False
    noise_px: float = 0.08
    head_noise_deg: float = 0.5
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    network: bool = True
    """Whether samples have a `gaze`."""

    def sample(
        self,
        target: Point,
        posture: Posture = Posture(),
        *,
        time_s: float = 0.0,
        lids: tuple[float | None, float | None] = (1.0, 1.0),
        left_target: Point | None = None,
        track_id: int = 1,
    ) -> Sample:
        """`lids` is how open the left and right eyes are, or None for one that is hidden."""
        flip = 1 if self.mirrored else -1
        centre = np.subtract(FRAME_WH, 1) / 2
        eyes: list[Eye | None] = []
        directions = []
        for side, lid, looked_at in zip((-1, 1), lids, (left_target or target, target), strict=True):
            if lid is None:
                eyes.append(None)
                continue
            points, openness = _landmarks(self.anatomy, posture, side, looked_at, lid)
            directions.append(_direction(self.anatomy, posture, looked_at))
            pixels = points * (flip, 1) + centre + self.rng.normal(0, self.noise_px, points.shape)
            (x, y), *outline = map(tuple, pixels.tolist())
            closed = 1 / (1 + math.exp((openness - 0.2) * 25))
            state = "closed" if closed > 0.5 else "open"
            eyes.append(Eye(x, y, 0.98, "refined", state, openness, closed, Outline(*outline)))  # type: ignore[arg-type]
        angles = np.multiply(_head_angles(posture), (flip, 1, flip))
        head = Head(*(angles + self.rng.normal(0, self.head_noise_deg, 3) * (1, 1, 0.2)).tolist())
        if not any(eyes):
            return Sample(time_s, *FRAME_WH, "no_face", mirrored=self.mirrored)
        noise = self.rng.normal(0, self.noise_px * _NETWORK_NOISE_PER_PX, 2) * (1, 2)
        x, y = ((sum(directions) / len(directions) + noise) * (flip, 1)).tolist()
        gaze = (x, y) if self.network else None
        return Sample(time_s, *FRAME_WH, "tracking", eyes[0], eyes[1], head, track_id, self.mirrored, gaze)


def error_deg(point: Point, target: Point, posture: Posture) -> float:
    """The angle between two screen points, from between the eyes."""
    first, second = (_unit(_on_screen(each) - _head(posture)[1]) for each in (point, target))
    return math.degrees(math.acos(min(first @ second, 1)))


def _on_screen(point: Point) -> Floats:
    return np.append((point - _LENS) * _SCREEN_MM, 0)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))


def _turn(first: int, second: int, degrees: float) -> Floats:
    """The rotation that takes one axis toward another."""
    matrix, cos, sin = np.eye(3), math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix[np.ix_((first, second), (first, second))] = (cos, -sin), (sin, cos)
    return matrix


@lru_cache(maxsize=256)
def _head(posture: Posture) -> tuple[Floats, Floats]:
    """The head's axes, and the point between the eyes. The whole body rolls, as in bed."""
    body = _turn(0, 1, posture.roll_deg)
    axes = body @ _turn(0, 2, posture.yaw_deg) @ _turn(2, 1, posture.pitch_deg)
    return axes, np.array([posture.x_mm, posture.y_mm, posture.z_mm]) + (body - axes) @ _NECK_MM


@lru_cache(maxsize=256)
def _head_angles(posture: Posture) -> tuple[float, float, float]:
    """As they appear in a crop of the face: from the line to the camera."""
    axes, middle = _head(posture)
    toward = _unit(-middle) @ axes
    return -math.degrees(math.asin(toward[0])), math.degrees(math.asin(toward[1])), posture.roll_deg


@lru_cache(maxsize=4096)
def _direction(anatomy: Anatomy, posture: Posture, target: Point) -> Floats:
    """As a gaze network would report it: from the line to the camera, with the person's gain and offset."""
    axes, middle = _head(posture)
    sight, camera = _unit(_on_screen(target) - middle) @ axes, _unit(-middle) @ axes
    eyes, head = np.arcsin(sight[:2]), -np.arcsin(camera[:2])
    return np.asarray(np.tan(eyes + head) * anatomy.network_gain - (0, math.radians(anatomy.kappa_deg[1])))


@lru_cache(maxsize=4096)
def _landmarks(
    anatomy: Anatomy, posture: Posture, side: int, target: Point, lid: float
) -> tuple[Floats, float]:
    """The pupil, outer and inner corners and upper and lower lids in pixels from the axis, and `openness`."""
    axes, middle = _head(posture)
    ball = middle + axes[:, 0] * side * anatomy.eye_distance_mm / 2
    sight = _unit(_on_screen(target) - ball) @ axes
    outward, up = np.radians(anatomy.kappa_deg)
    pupil = anatomy.pupil_radius_mm * _unit(sight + np.array([side * outward, -up, 0]))
    corner_y, depth = 1.8 + anatomy.corner_follow_mm * sight[1], -anatomy.corner_depth_mm
    lower_y = 4.3 + 5 * sight[1]
    gap_mm = (lower_y - (-3.6 + 10 * sight[1])) * lid
    local = [
        pupil,
        (side * 14, corner_y - 1, depth + 3),
        (side * -13.5, corner_y + 1, depth - 3),
        (0, lower_y - gap_mm, -11),
        (0, lower_y, -10),
    ]
    points = ball + np.array(local) @ axes.T
    return _FOCAL_PX * points[:, :2] / points[:, 2:], min(float(gap_mm) / (27.5 / 3), 1.0)
