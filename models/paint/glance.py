"""Make photographed eyes look a little elsewhere, with their corners held still.

The labeller's corners follow the iris, and renders alone do not cure a network of that on real faces.
"""

from dataclasses import replace

import cv2
import numpy as np

from models.examples import Example
from models.paint.canvas import Rng

_IRIS_RADIUS_WIDTHS = 0.21


def glance(rng: Rng, face: Example) -> Example:
    """Slide both irises and the lids, in a level face. However wrong the labels, their change is exact."""
    sideways, down = rng.normal(0, (0.07, 0.045)).clip((-0.13, -0.09), (0.13, 0.09))
    upper_down, lower_down = down * rng.uniform((0.7, 0.2), (1.5, 1))
    ys, xs = (np.arange(side, dtype=np.float32) for side in face.image.shape)
    moves = np.zeros((*face.image.shape, 2), np.float32)
    for pupil, outer, inner, upper, lower in face.points:
        left, right = sorted((outer[0], inner[0]))
        width = right - left
        radius = _IRIS_RADIUS_WIDTHS * width
        iris = np.clip((pupil[0] - radius, pupil[0] + radius), left + 0.2 * width, right - 0.2 * width)
        across = np.interp(xs, (left + 0.05 * width, *iris, right - 0.05 * width), (0, width, width, 0))
        heights = np.maximum.accumulate(
            (upper[1] - 0.45 * width, upper[1] - 0.05 * width, pupil[1], lower[1], lower[1] + 0.35 * width)
        )
        moves[..., 0] += np.outer(np.interp(ys, heights, (0, sideways, sideways, sideways, 0)), across)
        moves[..., 1] += np.outer(np.interp(ys, heights, (0, upper_down, down, lower_down, 0)), across)

    # Each label goes to the place that now takes its pixels from where the label was.
    before = after = face.points.astype(np.float32)
    for _ in range(3):
        after = before + cv2.remap(moves, after[..., 0], after[..., 1], cv2.INTER_LINEAR)
    after[:, 1:, 0] = before[:, 1:, 0]
    source = xs - moves[..., 0], ys[:, None] - moves[..., 1]
    moved = np.asarray(
        cv2.remap(face.image, *source, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
    return replace(face, image=moved, points=after)
