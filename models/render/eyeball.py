"""A ray-traced eye: the white, and the iris seen through a cornea that refracts and reflects."""

import math
from typing import NamedTuple

from edge.arrays import Floats
from models.paint.canvas import Rng, log_uniform
from models.render.camera import Camera, ray_through
from models.render.light import Light, falling, mirrored, unshadowed
from models.render.maths import (
    Vector,
    along,
    clamp,
    compiled,
    cross,
    dot,
    minus,
    mix,
    noise,
    ramp,
    reflected,
    to_sphere,
    unit,
)

_CORNEA_MM, _SOCKET_MM, _REFRACTION = 7.9, 14.2, 1 / 1.376


class EyeLook(NamedTuple):
    """What both of a person's eyes look like. Tones are shares of the light that they send back."""

    radius: float
    iris_radius: float
    pupil_radius: float
    oval: float
    limbus: float
    """How gradually the iris gives way to the white."""
    white_tone: float
    iris_tone: float
    pupil_tone: float
    fibres: float
    ring: float
    crescent: float
    veins: float
    lid_shade: float
    lid_reach: float
    corner_shade: float
    corner_reach: float
    lash_shade: float
    wetness: float
    seed: int


def random_eyes(rng: Rng, skin: float, white: float, iris: float) -> EyeLook:
    """Eyes that suit a photograph with these tones."""
    white = min(max(1.1 * white, 0.7 * skin), 4 * skin + 0.1) * log_uniform(rng, 0.8, 1.5)
    pale = rng.random() < 0.2
    iris = white * rng.uniform(0.15, 0.55) if pale else min(iris * log_uniform(rng, 0.5, 1.3), 0.3 * white)
    return EyeLook(
        radius=rng.uniform(11.6, 12.6),
        iris_radius=rng.uniform(5.5, 6.5),
        pupil_radius=2.0,
        oval=rng.uniform(1, 1.09),
        limbus=rng.uniform(0.25, 0.8),
        white_tone=white,
        iris_tone=iris,
        pupil_tone=min(iris, 0.1 * white) * rng.uniform(0.1, 0.8),
        fibres=rng.uniform(0, 0.6),
        ring=rng.uniform(0, 0.7),
        crescent=rng.uniform(0, 0.6),
        veins=rng.uniform(0, 0.6),
        lid_shade=rng.uniform(0.45, 0.92),
        lid_reach=rng.uniform(0.8, 2.6),
        corner_shade=rng.uniform(0.1, 0.8),
        corner_reach=rng.uniform(1.5, 5),
        lash_shade=rng.uniform(1, 3.5),
        wetness=log_uniform(rng, 0.012, 0.06),
        seed=int(rng.integers(1 << 20)),
    )


def in_infrared(rng: Rng, look: EyeLook, skin: float) -> EyeLook:
    """Every iris is pale, the white is duller than skin, and a lamp on the lens's axis lights the pupil."""
    white = skin * rng.uniform(0.55, 1.2)
    pupil = rng.uniform(0.8, 2.5) if rng.random() < 0.25 else rng.uniform(0.02, 0.15)
    return look._replace(
        white_tone=white, iris_tone=white * rng.uniform(0.25, 0.75), pupil_tone=white * pupil, wetness=0.1
    )


class Eyeball(NamedTuple):
    centre: Vector
    axis: Vector
    socket: Vector
    """The middle of the flesh that fills the corners."""


@compiled
def _lid_height(lids: Floats, step: int, x: float) -> float:
    """The height at `x` of the upper lid's edge, or with a `step` of -1 of the lower one's."""
    inward = 1 if lids[8, 0] > lids[0, 0] else -1
    before = 0
    for count in range(1, 9):
        after = step * count % 16
        if (x - lids[after, 0]) * inward < 0:
            share = clamp((x - lids[before, 0]) / (lids[after, 0] - lids[before, 0]))
            return mix(lids[before, 1], lids[after, 1], share)
        before = after
    return float(lids[8, 1])


@compiled
def _iris_tone(look: EyeLook, light: Light, x: float, y: float) -> float:
    radius, angle = math.hypot(x, y), math.atan2(y, x) + 4
    fibres = noise(angle * 5, look.seed) + noise(angle * 1.3 + radius, look.seed + 3) - 1
    ring = ramp(look.iris_radius - 1.8, look.iris_radius - 0.2, radius)
    # The cornea gathers light on the side away from the lamp.
    crescent = -(x * light.key[0] + y * light.key[1]) / 6
    tone = (
        look.iris_tone * (1 + look.fibres * fibres) * (1 - look.ring * ring) * (1 + look.crescent * crescent)
    )
    return max(1e-5, mix(look.pupil_tone, tone, ramp(-0.25, 0.25, radius - look.pupil_radius)))


@compiled
def draw_eye(
    picture: Floats,
    depths: Floats,
    box: tuple[int, int, int, int],
    ball: Eyeball,
    lids: Floats,
    look: EyeLook,
    camera: Camera,
    light: Light,
    shadows: Floats,
    room: Floats,
) -> int:
    """Draw the eye wherever in `box` it is nearer than `depths`, and count those pixels."""
    iris_plane = math.sqrt(look.radius**2 - look.iris_radius**2)
    cornea = along(ball.centre, ball.axis, iris_plane - math.sqrt(_CORNEA_MM**2 - look.iris_radius**2))
    across = unit((ball.axis[2], 0.0, -ball.axis[0]))
    up = cross(ball.axis, across)
    drawn = 0
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            ray = ray_through(camera, x, y)
            to_cornea = to_sphere(camera.origin, ray, cornea, _CORNEA_MM)
            to_ball = to_sphere(camera.origin, ray, ball.centre, look.radius)
            distance = min(to_cornea, to_ball, to_sphere(camera.origin, ray, ball.socket, _SOCKET_MM))
            if distance >= depths[y, x]:
                continue
            drawn += 1
            depths[y, x] = distance
            point = along(camera.origin, ray, distance)
            middle = cornea if distance == to_cornea else ball.centre if distance == to_ball else ball.socket
            normal, offset = unit(minus(point, middle)), minus(point, ball.centre)

            below_lid = max(0.0, _lid_height(lids, 1, point[0]) - point[1])
            above_lid = max(0.0, point[1] - _lid_height(lids, -1, point[0]))
            to_corner = max(0.0, min(abs(point[0] - lids[0, 0]), abs(point[0] - lids[8, 0]) - 1))
            exposed = (
                (1 - look.lid_shade * math.exp(-below_lid / look.lid_reach))
                * (1 - 0.35 * math.exp(-above_lid / 0.7))
                * (1 - look.corner_shade * math.exp(-to_corner / look.corner_reach))
            )
            lit = unshadowed(light, shadows, point)

            flat_x, flat_y = dot(offset, across), dot(offset, up) * look.oval
            radius = math.hypot(flat_x, flat_y)
            veins = noise(flat_x * 0.5 + 30, look.seed) * noise(flat_y * 0.6 + 30, look.seed + 7)
            tone = look.white_tone * (1 - look.veins * veins * clamp((radius - 5) / 5))
            falls = falling(light, unit(offset), lit * math.sqrt(exposed), exposed)
            inside = ramp(0.7 * look.limbus, -look.limbus, radius - look.iris_radius)
            if inside > 0:
                cosine = -dot(normal, ray)
                bend = _REFRACTION * cosine - math.sqrt(1 - _REFRACTION**2 * (1 - cosine**2))
                inward = unit(along(ray, normal, bend / _REFRACTION))
                further = (iris_plane - 0.7 - dot(offset, ball.axis)) / min(dot(inward, ball.axis), -0.05)
                on_iris = along(offset, inward, min(9.0, max(0.0, further)))
                iris = _iris_tone(look, light, dot(on_iris, across), dot(on_iris, up))
                tone = mix(math.sqrt(tone), math.sqrt(iris), inside) ** 2
                falls = mix(falls, falling(light, ball.axis, lit, exposed), inside)
                normal = unit(along(normal, minus(unit(offset), normal), 1 - inside))
            gloss = look.wetness * look.white_tone * mix(0.4, 1.0, inside)
            reflection = min(60.0, mirrored(light, room, camera, reflected(ray, normal)))
            picture[y, x] = tone * falls + gloss * ramp(0.2, look.lash_shade, below_lid) * reflection
    return drawn
