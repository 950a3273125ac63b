"""Paint a new eyeball between real lids, which gives an exact pupil label."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Image
from models.faces import Face
from models.paint.canvas import Rng, blend, field, fill, log_uniform


def paint_iris(rng: Rng, image: Image, face: Face, eye: int) -> Face:
    """Redraw one open eye of a level face, looking somewhere else, in the picture's own tones."""
    lids = face.lids[eye]
    width = float(np.hypot(*(lids[8] - lids[0])))
    left, top = np.maximum(lids.min(axis=0) - 4, 0).astype(int)
    right, bottom = (lids.max(axis=0) + 5).astype(int)
    patch = image[top:bottom, left:right]
    mask = np.zeros_like(patch)
    fill(mask, lids - (left, top), 255)
    inside = np.sort(patch[mask > 200])
    if len(inside) < 20:
        return face
    dark, middle, light = (float(inside[int(len(inside) * share)]) for share in (0.03, 0.25, 0.93))

    # The lids follow the eye up and down, so the new pupil stays near the old one's height.
    centre = face.centres[eye]
    sideways = np.clip(rng.normal(0, 0.13), -0.3, 0.3)
    pupil = np.array([centre[0] + sideways * width, face.pupils[eye, 1] + rng.normal(0, 0.035) * width])
    radius = float(face.iris_radius[eye]) * rng.uniform(0.88, 1.1)
    squeeze = np.sqrt(1 - min(0.5, (sideways * 1.9 + face.head_deg[0] / 70) ** 2))
    xs = np.arange(patch.shape[1], dtype=np.float32) + left
    ys = np.arange(patch.shape[0], dtype=np.float32)[:, None] + top
    reach = np.hypot((xs - pupil[0]) / squeeze, ys - pupil[1])

    white = light * rng.uniform(0.9, 1.25) * (1 - rng.uniform(0.3, 1.6) * ((xs - centre[0]) / width) ** 2)
    white = white * (1 + rng.normal(0, 0.3) * (xs - centre[0]) / width)
    tone = (
        middle * rng.uniform(0.6, 1.1)
        if rng.random() < 0.65
        else dark + (light - dark) * rng.uniform(0.25, 0.7)
    )
    iris = tone * (
        1 - rng.uniform(0, 0.45) * (reach / radius).clip(0, 1) ** 4 + 0.08 * field(rng, patch.shape, 9)
    )
    iris += (dark * rng.uniform(0.5, 1) - iris) * (radius * rng.uniform(0.25, 0.6) - reach + 0.5).clip(0, 1)
    ball = white + (iris - white) * ((radius - reach) / rng.uniform(1, 1.8) + 0.5).clip(0, 1)
    order = np.argsort(lids[:9, 0])
    depth = (ys - np.interp(xs, lids[order, 0], lids[order, 1])).clip(0)
    ball *= 1 - rng.uniform(0.2, 0.75) * np.exp(-depth / (rng.uniform(0.03, 0.12) * width))
    for _ in range(rng.integers(0, 3)):
        spot = pupil + rng.normal(0, 0.35 * radius, 2)
        spread = log_uniform(rng, 0.07, 0.22) * radius
        ball += rng.uniform(30, 230) * np.exp(-((xs - spot[0]) ** 2 + (ys - spot[1]) ** 2) / (2 * spread**2))
    softness = rng.uniform(0.5, 1.3)
    soft_mask = np.asarray(cv2.GaussianBlur(mask, (0, 0), softness), np.uint8)
    blend(
        patch, np.asarray(cv2.GaussianBlur(ball.astype(np.float32), (0, 0), softness), np.float32), soft_mask
    )
    face = replace(face, points=face.points.copy())
    face.pupils[eye] = pupil
    return face
