"""Spectacles: rims, their shadows, tinted lenses and glare."""

import cv2
import numpy as np

from edge.arrays import Floats, Image
from models.paint.canvas import Rng, Wearer, blend, field, fill, log_uniform, stroke

_ANGLES = np.linspace(0, 2 * np.pi, 28, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


def draw_glasses(rng: Rng, image: Image, face: Wearer) -> None:
    """Put glasses on the face. They may sit low or askew, so that a rim crosses an eye."""
    centres = face.centres
    across = centres[1] - centres[0]
    down = np.array([-across[1], across[0]]) * (face.size / np.hypot(*across))
    axes = np.stack([across, down])
    half = np.array([rng.uniform(0.33, 0.45), rng.uniform(0.16, 0.36)])
    outline = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** rng.uniform(0.4, 1) * half
    # The lenses stand in front of the eyes, so they shift as the head turns.
    shift = np.array([face.head_deg[0] / 250 + rng.normal(0, 0.03), rng.normal(0.06, 0.08)])
    lenses = [
        centre + (outline + shift + (side * 0.03, 0)) @ axes
        for centre, side in zip(centres, (-1, 1), strict=True)
    ]
    glass = np.zeros_like(image)
    for lens in lenses:
        fill(glass, lens, 255)
    if rng.random() < 0.5:
        blend(image, rng.uniform(0, 230), glass, rng.uniform(0.05, 0.45))
    if rng.random() < 0.65:
        draw_glare(rng, image, centres, face.size, glass)

    width = log_uniform(rng, 0.012, 0.075) * face.size
    rims = np.zeros_like(image)
    half_rim = rng.random() < 0.25
    for lens in lenses:
        stroke(rims, lens, 110 if half_rim else 255, 1 if half_rim else width, closed=True)
        stroke(rims, lens[13:], 255, width)
    stroke(rims, np.stack([lenses[0][26], lenses[1][16]]), 255, width)
    for hinge, side in ((lenses[0][16], -1), (lenses[1][26], 1)):
        ear = hinge + np.array([side * 0.2 - face.head_deg[0] / 60, rng.normal(0, 0.08)]) @ axes
        stroke(rims, np.stack([hinge, ear]), 255, width)
    if rng.random() < 0.5:
        drop = np.array([[1, 0, 0], [0, 1, rng.uniform(0.02, 0.14) * face.size]])
        shadow = cv2.warpAffine(cv2.blur(rims, (3, 3)), drop, image.shape[::-1])
        blend(image, 0, np.asarray(shadow, np.uint8), rng.uniform(0.1, 0.4))
    grey = rng.uniform(0, 60) if rng.random() < 0.65 else rng.uniform(60, 240)
    sheen = grey + field(rng, image.shape, 6) * rng.uniform(0, 50)
    blend(image, sheen, rims, min(1, width) * rng.uniform(0.6, 1))


def draw_glare(rng: Rng, image: Image, centres: Floats, size: float, glass: Image) -> None:
    """Reflections of lamps, windows and screens, alike in both lenses."""
    glare = np.zeros_like(image)
    count = int(rng.integers(1, 7))
    for _ in range(count):
        half = np.array([log_uniform(rng, 0.02, 0.22), log_uniform(rng, 0.02, 0.14)]) / count**0.3
        turn = rng.normal(0, 0.4)
        shape = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** rng.uniform(0.2, 1) * half
        shape = shape @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        place = rng.normal((0, -0.03), (0.16, 0.11))
        # A large reflection is faint; a small one may be blinding.
        strength = rng.uniform(0.2, 1) * min(1, 0.55 + 0.002 / half.prod())
        for centre in centres:
            fill(glare, centre + (shape + place + rng.normal(0, 0.04, 2)) * size, 255 * strength)
    soft = cv2.GaussianBlur(glare, (0, 0), max(0.3, log_uniform(rng, 0.004, 0.03) * size))
    mottle = (1 + field(rng, image.shape, 20) * rng.uniform(0, 0.5)).clip(0, 1)
    blend(image, rng.uniform(190, 290), np.minimum(soft, glass) * mottle)
