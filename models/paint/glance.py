"""Make a real eye look a little elsewhere, with its corners held still."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Image
from models.faces import Face
from models.paint.canvas import Rng


def glance(rng: Rng, image: Image, face: Face) -> tuple[Image, Face]:
    """Slide eye 0's iris and lids, in a level face. However wrong the labels, their change is exact."""
    outer, inner, upper, lower = face.lids[0, [0, 8, 4, 12]]
    pupil, radius = face.pupils[0], float(face.iris_radius[0])
    width = inner[0] - outer[0]
    sideways, down = rng.normal(0, (0.07, 0.045)).clip((-0.13, -0.09), (0.13, 0.09)) * width
    upper_down, lower_down = down * rng.uniform(0.7, 1.5), down * rng.uniform(0.2, 1)
    xs, ys = np.arange(image.shape[1], dtype=np.float32), np.arange(image.shape[0], dtype=np.float32)

    iris = np.clip((pupil[0] - radius, pupil[0] + radius), outer[0] + 0.2 * width, inner[0] - 0.2 * width)
    across = np.interp(xs, (outer[0] + 0.05 * width, *iris, inner[0] - 0.05 * width), (0, 1, 1, 0))
    heights = np.maximum.accumulate(
        (upper[1] - 0.45 * width, upper[1] - 0.05 * width, pupil[1], lower[1], lower[1] + 0.35 * width)
    )
    move_x = np.outer(np.interp(ys, heights, (0, sideways, sideways, sideways, 0)), across)
    move_y = np.outer(np.interp(ys, heights, (0, upper_down, down, lower_down, 0)), across)
    source = np.dstack([xs - move_x, ys[:, None] - move_y]).astype(np.float32)

    # Each label goes to the place that now takes its pixels from where the label was.
    moves = np.dstack([move_x, move_y]).astype(np.float32)
    before = face.points[:18].astype(np.float32)[None]
    after = before
    for _ in range(3):
        after = before + cv2.remap(moves, after[..., 0], after[..., 1], cv2.INTER_LINEAR)
    points = face.points.copy()
    points[0], points[2:18, 1] = after[0, 0], after[0, 2:, 1]
    moved = cv2.remap(image, source[..., 0], source[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.uint8), replace(face, points=points)
