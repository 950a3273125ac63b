"""Whole camera frames of one person, who looks where they are told to and turns their head for real."""

import cmath
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Image, Point
from models.faces import HELD_OUT, read_faces
from models.paint.camera import smear
from models.render.camera import camera_at, head_axes, pixels_of
from models.render.expression import Expression, Habits, express, squeezed
from models.render.eyeball import in_infrared
from models.render.glasses import random_glasses
from models.render.hand import hand
from models.render.head import fit_head
from models.render.light import ROOM_PX, Light, infrared_light
from models.render.maths import unit, vector
from models.render.mesh import Mesh
from models.render.scene import Complexion, Scene, draw, sight_angles

_CANVAS_MM = (400, 420)
_EYES_DOWN_MM = 140
_LEAST_PX_PER_MM = 1.9
_FISTS = (cmath.rect(0.75, -0.9), cmath.rect(0.75, 0.9 - math.pi))
"""Each comes from below and from its own side, and leaves the other eye clear."""
_WALL = 0.6
_ROOM_LIGHT = Light(
    key=unit((-0.4, 0.5, 0.8)),
    key_gain=0.5,
    fill=unit((0.5, 0.0, 0.8)),
    fill_gain=0.2,
    ambient=0.55,
    sky=0.15,
    softness=4.0,
    shine=0.1,
    room_gain=1.0,
    screen=(0.0, -0.2, 0.35),
    screen_gain=2.0,
    glint_gain=20.0,
    glint_cosine=0.993,
    seed=0,
)


@dataclass(frozen=True)
class Shot:
    """The angles are a `Sample`'s, from facing the camera. Eye 0 is the person's right."""

    look: Point = (0.5, 0.5)
    """A screen point."""
    position_mm: tuple[float, float, float] = (0, 0, 550)
    """Of the place between the eyes, from the lens: to the image's right, down, and away."""
    yaw_deg: float = 0
    pitch_deg: float = -5
    roll_deg: float = 0
    droop: tuple[float, float] = (0, 0)
    closure: tuple[float, float] = (0, 0)
    squeeze: float = 0
    hand_over: int | None = None
    glare: float | None = None
    """Puts on glasses, whose reflections are this strong: 0.05 is faint and 2 blinding."""
    infrared: bool = False
    light: float = 1
    """In less light the picture is darker, and its noise the same."""
    noise: float = 2
    """In grey levels."""
    smear_px: complex = 0


class Taken(NamedTuple):
    image: Image
    points: Floats
    """As in `Drawn`."""


@dataclass(frozen=True)
class Desk:
    """A screen, and a camera in its plane. The defaults are those of the daemon's settings."""

    size_wh: tuple[int, int] = (640, 480)
    fov_deg: float = 62
    screen_mm: Point = (477, 268)
    camera: Point = (0.5, -0.05)


class Person:
    def __init__(self, data: Path) -> None:
        """`data` holds `portraits` and `ict-facekit`."""
        self._mesh = Mesh.load(data / "ict-facekit/FaceXModel", whole=True)
        ((image, face),) = read_faces(data / "portraits", lambda name: name == HELD_OUT)
        rng = np.random.default_rng(0)
        head = fit_head(rng, self._mesh, image, face)
        self._head = replace(head, eyes=head.eyes._replace(white_tone=0.4, iris_tone=0.04, pupil_tone=0.008))
        self._glasses = random_glasses(rng, self._head.eye_centres)._replace(clearness=0.9, rim=2.0)
        self._room = np.asarray(cv2.resize(rng.random((6, 6), np.float32), (ROOM_PX, ROOM_PX)), np.float32)

    def take(self, shot: Shot, desk: Desk | None = None, seed: int = 0) -> Taken:
        """`seed` changes the noise alone."""
        desk, head, rng = desk or Desk(), self._head, np.random.default_rng(0)
        # The room's axes are those of the picture: x right, y up, and z toward the lens.
        place = np.multiply(shot.position_mm, (1, -1, -1))
        distance = float(np.linalg.norm(place))
        back = -place / distance
        right = np.array(unit(vector(np.cross((0, 1, 0), back))))
        facing = np.array([right, np.cross(back, right), back])
        roll = cmath.rect(1, math.radians(shot.roll_deg))
        unroll = np.array([(roll.real, -roll.imag, 0), (roll.imag, roll.real, 0), (0, 0, 1)])
        axes = head_axes(math.radians(shot.yaw_deg), math.radians(shot.pitch_deg))
        to_head = axes.T @ unroll @ facing
        origin = head.eye_centres.mean(axis=0) + np.array([0, 0, 8]) + axes[2] * distance

        focal_px = max(desk.size_wh) / 2 / math.tan(math.radians(desk.fov_deg) / 2)
        px_per_mm = max(_LEAST_PX_PER_MM, focal_px / distance)
        centre = complex(_CANVAS_MM[0] / 2, _EYES_DOWN_MM) * px_per_mm
        camera = camera_at(origin, axes)._replace(scale=roll * px_per_mm * distance, centre=centre)
        target_mm = -np.subtract(shot.look, desk.camera) * desk.screen_mm
        angles = sight_angles(head, origin + to_head[:, :2] @ target_mm)
        expression = Expression(shot.droop, shot.closure, squeezed(rng, shot.squeeze))
        key, fill = (vector(to_head @ lamp) for lamp in (_ROOM_LIGHT.key, _ROOM_LIGHT.fill))
        eyes = pixels_of(camera, head.eye_centres + np.array([0, 0, 12])) @ (1, 1j)
        scene = Scene(
            head,
            *express(self._mesh, head, Habits(), expression, angles),
            angles,
            in_infrared(rng, head.eyes, head.skin_tone) if shot.infrared else head.eyes,
            Complexion(),
            camera,
            infrared_light(rng, camera) if shot.infrared else _ROOM_LIGHT._replace(key=key, fill=fill),
            self._room,
            None if shot.glare is None else self._glasses._replace(glare=float(shot.glare)),
            None
            if shot.hand_over is None
            else hand(rng, eyes[shot.hand_over], roll * px_per_mm * _FISTS[shot.hand_over], fist=True),
        )
        width, height = (round(side * px_per_mm) for side in _CANVAS_MM)
        drawn = draw(self._mesh, scene, np.full((height, width), _WALL, np.float32))

        # From the camera that points at the face to the one on the screen.
        flip = np.diag((1, -1, -1))
        middle = complex(*desk.size_wh) / 2 - 0.5 - 0.5j
        to_frame = (
            _lens(focal_px, middle) @ flip @ facing.T @ flip @ np.linalg.inv(_lens(abs(camera.scale), centre))
        )
        sharp = cv2.GaussianBlur(drawn.picture, (0, 0), 0.5 * abs(camera.scale) / focal_px)
        linear = cv2.warpPerspective(sharp, to_frame, desk.size_wh, borderValue=(_WALL,))
        image = np.asarray(cv2.convertScaleAbs(cv2.sqrt(linear), alpha=255 * shot.light**0.5), np.uint8)
        grain = np.random.default_rng(seed).standard_normal(100_003, np.float32) * np.float32(shot.noise)
        noisy = cv2.add(smear(image, shot.smear_px), np.resize(grain, image.shape), dtype=cv2.CV_8U)
        return Taken(
            np.asarray(noisy, np.uint8), np.asarray(cv2.perspectiveTransform(drawn.points, to_frame), float)
        )


def _lens(focal_px: float, centre: complex) -> Floats:
    return np.array([(focal_px, 0, centre.real), (0, focal_px, centre.imag), (0, 0, 1)])
