"""Vectors, ramps and noise for the compiled parts of the renderer."""

import math
from collections.abc import Callable
from typing import TypeAlias, TypeVar, cast

import numba

from edge.arrays import Floats

Vector: TypeAlias = tuple[float, float, float]
MISS = 1e9
"""The distance along a ray that hits nothing."""

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    return cast(_Function, numba.njit(function, fastmath=True, error_model="numpy"))


def vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


@compiled
def row(rows: Floats, index: int) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@compiled
def along(start: Vector, direction: Vector, distance: float) -> Vector:
    return (
        start[0] + direction[0] * distance,
        start[1] + direction[1] * distance,
        start[2] + direction[2] * distance,
    )


@compiled
def minus(a: Vector, b: Vector) -> Vector:
    return along(a, b, -1.0)


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def unit(a: Vector) -> Vector:
    return along((0.0, 0.0, 0.0), a, 1 / math.sqrt(dot(a, a) + 1e-12))


@compiled
def reflected(ray: Vector, normal: Vector) -> Vector:
    return along(ray, normal, -2 * dot(ray, normal))


@compiled
def to_sphere(start: Vector, ray: Vector, centre: Vector, radius: float) -> float:
    offset = minus(start, centre)
    nearest = dot(offset, ray)
    aside = along(offset, ray, -nearest)
    depth = radius * radius - dot(aside, aside)
    return MISS if depth < 0 else -nearest - math.sqrt(depth)


@compiled
def clamp(value: float) -> float:
    return min(1.0, max(0.0, value))


@compiled
def ramp(zero_at: float, one_at: float, value: float) -> float:
    share = clamp((value - zero_at) / (one_at - zero_at))
    return share * share * (3 - 2 * share)


@compiled
def mix(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


@compiled
def _scrambled(number: int) -> float:
    bits = (number * 747796405 + 2891336453) & 0xFFFFFFFF
    bits = ((bits >> ((bits >> 28) + 4)) ^ bits) * 277803737 & 0xFFFFFFFF
    return ((bits >> 22) ^ bits) / 2.0**32


@compiled
def noise(place: float, seed: int) -> float:
    """Smooth, from 0 to 1, with one bump to a unit of `place`."""
    cell = math.floor(place)
    return mix(_scrambled(cell + seed), _scrambled(cell + seed + 1), ramp(0.0, 1.0, place - cell))


@compiled
def sample(picture: Floats, x: float, y: float) -> float:
    """Bilinear, with the border repeated."""
    x, y = min(max(x, 0.0), picture.shape[1] - 1.001), min(max(y, 0.0), picture.shape[0] - 1.001)
    left, top = int(x), int(y)
    upper = mix(picture[top, left], picture[top, left + 1], x - left)
    return mix(upper, mix(picture[top + 1, left], picture[top + 1, left + 1], x - left), y - top)
