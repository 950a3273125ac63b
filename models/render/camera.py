"""A pinhole camera that points at the place between the eyes."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from models.render.maths import Vector, along, compiled, dot, minus, row, unit, vector


class Camera(NamedTuple):
    origin: Vector
    right: Vector
    up: Vector
    back: Vector
    scale: complex = 1 + 0j
    """The focal length in pixels, turned by the picture's roll."""
    centre: complex = 0j
    """The pixel that the axis passes through."""


def camera_at(origin: Floats, axes: Floats) -> Camera:
    right, up, back = map(vector, axes)
    return Camera(vector(origin), right, up, back)


def head_axes(yaw: float, pitch: float) -> Floats:
    """The camera's right, up and back, as rows, for a nose that points right and up by these radians."""
    (cos_yaw, cos_pitch), (sin_yaw, sin_pitch) = np.cos([yaw, pitch]), np.sin([yaw, pitch])
    return np.array(
        [
            (cos_yaw, -sin_yaw * sin_pitch, sin_yaw * cos_pitch),
            (0, cos_pitch, sin_pitch),
            (-sin_yaw, -cos_yaw * sin_pitch, cos_yaw * cos_pitch),
        ]
    )


@compiled
def project(camera: Camera, points: Floats) -> Floats:
    """Each point's pixel, and its distance from the camera."""
    seen = np.empty((len(points), 3))
    for index in range(len(points)):
        offset = minus(row(points, index), camera.origin)
        flat = complex(dot(offset, camera.right), -dot(offset, camera.up)) / -dot(offset, camera.back)
        pixel = camera.centre + camera.scale * flat
        seen[index, 0], seen[index, 1], seen[index, 2] = pixel.real, pixel.imag, dot(offset, offset) ** 0.5
    return seen


def pixels_of(camera: Camera, points: Floats) -> Floats:
    return project(camera, points.reshape(-1, 3))[:, :2].reshape(*points.shape[:-1], 2)


@compiled
def ray_through(camera: Camera, x: float, y: float) -> Vector:
    flat = (complex(x, y) - camera.centre) * (1 / camera.scale)
    sideways = along(along((0.0, 0.0, 0.0), camera.right, flat.real), camera.up, -flat.imag)
    return unit(minus(sideways, camera.back))
