"""A room's light: what falls on a surface, and what a mirror shows."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from models.paint.canvas import Rng, log_uniform
from models.render.camera import Camera
from models.render.maths import Vector, clamp, compiled, cross, dot, mix, noise, ramp, row, sample, unit
from models.render.raster import rasterise

ROOM_PX = 128
_SHADOW_PX, _SHADOW_PX_PER_MM = 128, 0.8
_TAPS = np.sqrt((np.arange(8) + 0.5) / 8) * np.exp(2.4j * np.arange(8))


class Light(NamedTuple):
    key: Vector
    """Toward the lamp that casts shadows."""
    key_gain: float
    fill: Vector
    fill_gain: float
    ambient: float
    sky: float
    """How much more of the ambient light comes from above."""
    softness: float
    shine: float
    room_gain: float
    screen: Vector
    """The screen's middle and its half-width, as tangents from the line to the camera."""
    screen_gain: float
    glint_gain: float
    glint_cosine: float
    seed: int


def random_light(rng: Rng) -> Light:
    return Light(
        key=unit((rng.normal(0, 0.8), rng.normal(0.55, 0.55), rng.uniform(-0.1, 1))),
        key_gain=log_uniform(rng, 0.15, 2) * (rng.random() < 0.85),
        fill=unit((rng.normal(0, 0.7), rng.normal(0, 0.5), 0.8)),
        fill_gain=rng.uniform(0, 0.7) * (rng.random() < 0.6),
        ambient=rng.uniform(0.25, 1),
        sky=rng.uniform(-0.15, 0.5),
        softness=log_uniform(rng, 1, 6),
        shine=0.7 * rng.random() ** 2,
        room_gain=log_uniform(rng, 0.3, 6),
        screen=(rng.normal(0, 0.15), rng.normal(-0.15, 0.2), log_uniform(rng, 0.1, 0.5)),
        screen_gain=log_uniform(rng, 0.5, 10) * (rng.random() < 0.6),
        glint_gain=log_uniform(rng, 3, 60) * (rng.random() < 0.7),
        glint_cosine=1 - log_uniform(rng, 0.002, 0.02),
        seed=int(rng.integers(1 << 20)),
    )


def infrared_light(rng: Rng, camera: Camera) -> Light:
    """A lamp or two beside the lens, in a room that is otherwise nearly dark."""
    x, y, z = camera.back
    key, fill = (unit((x + rng.normal(0, 0.25), y + rng.normal(-0.1, 0.2), z)) for _ in range(2))
    return random_light(rng)._replace(
        key=key,
        key_gain=1.0,
        fill=fill,
        ambient=rng.uniform(0.1, 0.5),
        room_gain=0.1,
        screen_gain=0.0,
        glint_gain=log_uniform(rng, 30, 60),
        glint_cosine=1 - log_uniform(rng, 0.003, 0.015),
    )


@compiled
def _from_lamp(light: Light, point: Vector) -> Vector:
    """The point's pixel in the shadow map, and its depth there."""
    across = unit(cross(light.key, (0.01, 1.0, 0.0)))
    offset = point[0], point[1] - 36, point[2] - 87
    x, y = dot(offset, across), dot(offset, cross(light.key, across))
    middle = _SHADOW_PX / 2
    return x * _SHADOW_PX_PER_MM + middle, y * _SHADOW_PX_PER_MM + middle, -dot(offset, light.key)


@compiled
def shadow_map(light: Light, vertices: Floats, triangles: NDArray[np.int64]) -> Floats:
    points = np.empty((len(vertices), 3))
    for index in range(len(vertices)):
        points[index, 0], points[index, 1], points[index, 2] = _from_lamp(light, row(vertices, index))
    return rasterise(points, triangles, _SHADOW_PX, _SHADOW_PX)


@compiled
def unshadowed(light: Light, shadows: Floats, point: Vector) -> float:
    """The share of the key lamp that the point sees."""
    x, y, depth = _from_lamp(light, point)
    total = 0.0
    for tap in _TAPS:
        column, line = round(x + light.softness * tap.real), round(y + light.softness * tap.imag)
        if 0 <= column < _SHADOW_PX and 0 <= line < _SHADOW_PX:
            reach = light.softness * (abs(tap.real) + abs(tap.imag)) * 0.8
            total += ramp(-3.5 - 1.5 * reach, -1 - reach, shadows[line, column, 0] - depth)
        else:
            total += 1
    return total / len(_TAPS)


@compiled
def falling(light: Light, normal: Vector, lit: float, exposed: float) -> float:
    """The light on a surface that sees `lit` of the key lamp and `exposed` of all else."""
    rest = light.ambient * (1 + light.sky * normal[1])
    rest += light.fill_gain * clamp((dot(normal, light.fill) + 0.3) / 1.3)
    return exposed * rest + light.key_gain * lit * clamp((dot(normal, light.key) + 0.25) / 1.25)


@compiled
def mirrored(light: Light, room: Floats, camera: Camera, ray: Vector) -> float:
    """The room, the screen and the lamps, as seen along a reflected ray."""
    x, y, z = dot(ray, camera.right), dot(ray, camera.up), dot(ray, camera.back)
    spread = 0.55 * ROOM_PX / (1.05 + z)
    seen = light.room_gain * sample(room, ROOM_PX / 2 + x * spread, ROOM_PX / 2 - y * spread) ** 3
    if z > 0.1:
        middle_x, middle_y, half = light.screen
        outside = max(math.fabs(x / z - middle_x), math.fabs(y / z - middle_y) / 0.6) / half
        seen += light.screen_gain * ramp(1.06, 0.94, outside) * mix(0.4, 1.0, noise(9 * x / z, light.seed))
    edge, core = light.glint_cosine - 0.004, light.glint_cosine + 0.002
    lamps = ramp(edge, core, dot(ray, light.key)) * light.key_gain
    return seen + light.glint_gain * (lamps + ramp(edge, core, dot(ray, light.fill)) * light.fill_gain)
