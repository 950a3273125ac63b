"""A hand or a fist before the face, as rounded rods."""

import cmath
import math

import numpy as np

from edge.arrays import Floats
from models.paint.canvas import Rng
from models.render.light import Light, falling
from models.render.maths import clamp, compiled, mix, noise, ramp


def random_hand(rng: Rng, over: complex, px_per_mm: float) -> Floats:
    """A hand that lies over a pixel, or nearly."""
    pointing = cmath.rect(px_per_mm, rng.normal(-math.pi / 2, 0.9))
    fist = rng.random() < 0.5
    knuckles = over + pointing * complex(rng.normal(-8 if fist else -20, 16), rng.normal(0, 10))
    return hand(rng, knuckles, pointing, fist=fist)


def hand(rng: Rng, knuckles: complex, pointing: complex, *, fist: bool) -> Floats:
    """Rods, each as the x and y of both ends and a radius. `pointing` is a millimetre along the fingers."""
    rods = [(knuckles - 60 * pointing, knuckles - 28 * pointing, 38.0)]
    for finger in (-1.5, 1.5, -0.5, 0.5):
        root = knuckles + pointing * complex(-10, 18 * finger)
        length = (rng.uniform(28, 40) if fist else rng.uniform(65, 85)) - 5 * abs(finger)
        splay = cmath.rect(1, finger * (0.01 if fist else rng.uniform(0, 0.08)))
        rods.append((root, root + pointing * splay * length, rng.uniform(9, 10.5)))
    return np.array([(a.real, a.imag, b.real, b.imag, radius * abs(pointing)) for a, b, radius in rods])


@compiled
def draw_hand(picture: Floats, veil: Floats, rods: Floats, tone: float, light: Light) -> None:
    for rod in range(len(rods)):
        start, end = complex(rods[rod, 0], rods[rod, 1]), complex(rods[rod, 2], rods[rod, 3])
        radius = rods[rod, 4]
        for y in range(picture.shape[0]):
            for x in range(picture.shape[1]):
                share = clamp(((complex(x, y) - start) / (end - start)).real)
                offset = (complex(x, y) - start - share * (end - start)) / radius
                out = math.sqrt(offset.real**2 + offset.imag**2)
                if out < 1.5:
                    cover = ramp(1.03, 0.97, out)
                    normal = offset.real, -offset.imag, math.sqrt(max(0.0, 1 - out * out))
                    creases = 1 - 0.35 * ramp(0.7, 0.95, noise(14 * share + 0.6 * out, light.seed + 99 * rod))
                    skin = tone * creases * falling(light, normal, 1.0, mix(1.0, 0.45, out**4 * cover))
                    picture[y, x] = mix(picture[y, x] * mix(0.55, 1.0, ramp(1.0, 1.5, out)), skin, cover)
                    veil[y, x] = max(veil[y, x], cover)
