"""Make a photographed eye look a little elsewhere, with its corners held still.

The labeller's corners follow the iris, and renders alone do not cure a network of that on real faces.
"""

from dataclasses import replace

import cv2
import numpy as np

from models.examples import Example
from models.paint.canvas import Rng

_IRIS_RADIUS_WIDTHS = 0.21
_WIDTHS_PER_RADIAN = 0.4


def glance(rng: Rng, face: Example, eyes: tuple[int, ...]) -> Example:
    """Slide the irises and lids of a level face. However wrong the labels, their change is exact."""
    move = rng.normal(0, (0.07, 0.045)).clip((-0.13, -0.09), (0.13, 0.09))
    lids = rng.uniform((0.7, 0.2), (1.5, 1))
    ys, xs = (np.arange(side, dtype=np.float32) for side in face.image.shape)
    moves = np.zeros((*face.image.shape, 2), np.float32)
    for pupil, outer, inner, upper, lower in face.points[list(eyes)]:
        left, right = sorted((outer[0], inner[0]))
        width = right - left
        sideways, down = move * width
        iris = np.clip(
            pupil[0] + np.array([-1, 1]) * _IRIS_RADIUS_WIDTHS * width,
            left + 0.2 * width,
            right - 0.2 * width,
        )
        across = np.interp(xs, (left + 0.05 * width, *iris, right - 0.05 * width), (0, 1, 1, 0))
        heights = np.maximum.accumulate(
            (upper[1] - 0.45 * width, upper[1] - 0.05 * width, pupil[1], lower[1], lower[1] + 0.35 * width)
        )
        moves[..., 0] += np.outer(np.interp(ys, heights, (0, sideways, sideways, sideways, 0)), across)
        moves[..., 1] += np.outer(
            np.interp(ys, heights, (0, down * lids[0], down, down * lids[1], 0)), across
        )

    # Each label goes to the place that now takes its pixels from where the label was.
    before = after = face.points.astype(np.float32)
    for _ in range(3):
        after = before + cv2.remap(moves, after[..., 0], after[..., 1], cv2.INTER_LINEAR)
    after[:, 1:, 0] = before[:, 1:, 0]
    source = xs - moves[..., 0], ys[:, None] - moves[..., 1]
    moved = np.asarray(
        cv2.remap(face.image, *source, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
    gaze = None if face.gaze is None else face.gaze + move / _WIDTHS_PER_RADIAN
    return replace(face, image=moved, points=after, gaze=gaze)
