"""Spectacles: a frame, and lenses that shift, dim and reflect."""

import math
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from models.paint.canvas import Rng, log_uniform
from models.render.camera import Camera, ray_through
from models.render.light import Light, mirrored
from models.render.maths import Vector, along, clamp, compiled, dot, mix, noise, ramp, reflected, sample, unit


class Glasses(NamedTuple):
    lens: Vector
    """The middle of the lens at positive x. The other mirrors it."""
    half_width: float
    half_height: float
    squareness: float
    flat_top: float
    slant: float
    rim: float
    lower_rim: float
    """Its width, as a share of the upper rim's."""
    bridge: float
    wrap: float
    tilt: float
    curve: float
    power: float
    """Above 0 the lens makes the eye look smaller."""
    frame_tone: float
    frame_opacity: float
    frame_shadow: float
    clearness: float
    glare: float


def random_glasses(rng: Rng, eyes: Floats) -> Glasses:
    _, y, z = eyes.mean(axis=0).tolist()
    return Glasses(
        lens=(
            float(eyes[1, 0] - eyes[0, 0]) / 2 + rng.uniform(-0.5, 4),
            y + rng.uniform(-9, 0),
            z + rng.uniform(23, 31),
        ),
        half_width=rng.uniform(22, 27),
        half_height=rng.uniform(12, 24),
        squareness=rng.uniform(2, 4.5),
        flat_top=rng.uniform(1, 1.5),
        slant=rng.uniform(0, 0.14),
        rim=log_uniform(rng, 0.5, 5),
        lower_rim=rng.uniform(0.05, 0.3) if rng.random() < 0.3 else rng.uniform(0.6, 1),
        bridge=rng.uniform(0.15, 0.6),
        wrap=rng.uniform(0.0003, 0.002),
        tilt=rng.uniform(0, 0.2),
        curve=rng.uniform(0.002, 0.011),
        power=rng.uniform(-0.08, 0.17),
        frame_tone=log_uniform(rng, 0.03, 2.5) * rng.uniform(0.1, 1),
        frame_opacity=min(1.0, rng.uniform(0.75, 1.3)),
        frame_shadow=rng.uniform(0, 0.4),
        clearness=log_uniform(rng, 0.01, 0.5) if rng.random() < 0.07 else rng.uniform(0.75, 1),
        glare=0.1,
    )


@compiled
def _on_front(glasses: Glasses, camera: Camera, ray: Vector) -> tuple[float, float, float]:
    """Where the ray meets the glasses: the head's x, and the way outward and up from that lens's middle."""
    x, y, _ = along(camera.origin, ray, (glasses.lens[2] - camera.origin[2]) / ray[2])
    z = glasses.lens[2] - glasses.wrap * x * x + glasses.tilt * (y - glasses.lens[1])
    x, y, _ = along(camera.origin, ray, (z - camera.origin[2]) / ray[2])
    return x, abs(x) - glasses.lens[0], y - glasses.lens[1]


@compiled
def _past_edge(glasses: Glasses, outward: float, up: float) -> float:
    """About how far outside the lens a point is."""
    up -= glasses.slant * outward
    wide, high = abs(outward) / glasses.half_width, abs(up) / glasses.half_height
    if max(wide, high) > 1.7:
        return 99.0
    if wide * wide + high * high < 0.8:
        return -9.0
    power = glasses.squareness
    radius = (wide**power + high ** (power * glasses.flat_top if up > 0 else power)) ** (1 / power)
    return float(radius - 1) * (glasses.half_width + glasses.half_height) / 2


@compiled
def _shift(glasses: Glasses, camera: Camera, x: float, outward: float, up: float) -> complex:
    """From a pixel in a lens to the pixel of the bare face that shows there."""
    shift = math.copysign(1.0, x) * outward * glasses.power, up * glasses.power, 0.0
    distance = dot(along(camera.origin, glasses.lens, -1.0), camera.back)
    return camera.scale / distance * complex(dot(shift, camera.right), -dot(shift, camera.up))


@compiled
def through_lens(glasses: Glasses, camera: Camera, bare: complex) -> complex:
    """Where a pixel of the bare face shows."""
    pixel = bare
    for _ in range(4):
        x, outward, up = _on_front(glasses, camera, ray_through(camera, pixel.real, pixel.imag))
        if _past_edge(glasses, outward, up) > glasses.rim:
            return bare
        pixel = bare - _shift(glasses, camera, x, outward, up)
    return pixel


@compiled
def _frame_cover(glasses: Glasses, x: float, outward: float, up: float, past: float, slope: float) -> float:
    rim = glasses.rim * mix(1.0, glasses.lower_rim, clamp(-up / 4))
    cover = ramp(-0.3, 0.1, past) * ramp(0.25, -0.15, past - rim)
    if past > 0 and outward < -0.6 * glasses.half_width and up > -6:
        off_bridge = abs(up - glasses.half_height * glasses.bridge + 0.02 * x * x)
        cover = max(cover, ramp(0.7, 0.3, off_bridge - 0.6 * glasses.rim))
    if past > 0 and 0 < outward < glasses.half_width + 14:
        off_arm = abs(up - 0.45 * glasses.half_height + 2 * slope * (outward - glasses.half_width))
        cover = max(cover, ramp(0.8, 0.4, off_arm - 0.7 * glasses.rim))
    return cover * glasses.frame_opacity


@compiled
def draw_glasses(
    picture: Floats, veil: Floats, glasses: Glasses, skin: float, camera: Camera, light: Light, room: Floats
) -> None:
    """`veil` gets the share of each pixel's contrast that is lost."""
    bare = picture.copy()
    for line in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            ray = ray_through(camera, column, line)
            x, outward, up = _on_front(glasses, camera, ray)
            past = _past_edge(glasses, outward, up)
            if past > 50:
                continue
            seen, kept = bare[line, column], 1.0
            if past < 0:
                pixel = complex(column, line) + _shift(glasses, camera, x, outward, up)
                sideways = math.copysign(1.0, x) * outward * glasses.curve + 2 * glasses.wrap * x
                normal = unit((sideways, up * glasses.curve - glasses.tilt, 1.0))
                glare = glasses.glare * mirrored(light, room, camera, reflected(ray, normal))
                seen = sample(bare, pixel.real, pixel.imag) * glasses.clearness + skin * glare
                kept = math.sqrt(glasses.clearness) / (1 + 0.5 * glare / glasses.clearness)
            elif up < 0:
                seen *= 1 - glasses.frame_shadow * math.exp(-abs(past - 2) / 2.5)
            cover = _frame_cover(glasses, x, outward, up, past, ray[1])
            if cover > 0:
                angle = math.atan2(up, outward) + 10
                matt = glasses.frame_tone * mix(0.6, 1.4, noise(4 * angle, light.seed))
                sparkle = ramp(0.62, 0.95, noise(2.2 * angle + np.sign(x), light.seed)) * ramp(1.1, 0.2, past)
                frame = matt * (light.ambient + 0.5 * light.key_gain) + 9 * light.shine * sparkle
                seen = mix(seen, skin * frame, cover)
            picture[line, column], veil[line, column] = seen, 1 - kept * (1 - cover)
