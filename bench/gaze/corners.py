"""How still the eye corners stay when only the eyes move."""

import cv2
import numpy as np

from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from edge.arrays import Floats, Image


def stillness(sets: Sets) -> str:
    """On the 36-target set: the pixels that each point goes as the gaze crosses a row of dots.

    The head's own shift is taken out, by matching the bridge of the nose. Up and down cannot be measured
    so, because the person leans in from one row to the next.
    """
    shifts = np.concatenate(list(map(_head_shifts, sets.targets36_images, sets.targets36)))
    rows = []
    for name, sittings in (("pupild", sets.targets36), ("MediaPipe", sets.targets36_by_mediapipe)):
        if sittings:
            points = np.concatenate(list(map(_points, sittings))) - shifts[:, None]
            across = np.array([x for sitting in sittings for x, _ in sitting.targets]) - 0.5
            travel = np.nanmean(points[..., 0] * across[:, None], axis=0) / across.var()
            rows.append((name, *(f"{abs(pixels):.1f}" for pixels in travel)))
    return table(("Points", "Pupil", "Outer corner", "Inner corner"), rows)


def _points(sitting: Sitting) -> Floats:
    """For each dot, the two eyes' mean pupil, outer corner and inner corner, less their mean in the round."""
    points = np.array(
        [
            [
                [(eye.x, eye.y), eye.outline.outer, eye.outline.inner]
                if eye and eye.outline
                else np.full((3, 2), np.nan)
                for eye in (sample.left, sample.right)
            ]
            for sample in sitting.samples
        ]
    ).mean(axis=1)
    return np.asarray(points - np.nanmean(points, axis=0))


def _head_shifts(images: list[Image], sitting: Sitting) -> Floats:
    left, right = sitting.samples[0].left, sitting.samples[0].right
    assert left and right
    fifth = round((left.x - right.x) / 5)
    x, y = round((left.x + right.x) / 2) - fifth, round(left.y) - fifth
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images]
    bridge = greys[0][y : y + 4 * fifth, x : x + 2 * fifth]
    shifts = []
    for grey in greys:
        rough = cv2.minMaxLoc(cv2.matchTemplate(grey, bridge, cv2.TM_CCOEFF_NORMED))[3]
        start = np.column_stack([np.eye(2), rough]).astype(np.float32)
        shifts.append(cv2.findTransformECC(bridge, grey, start, cv2.MOTION_TRANSLATION)[1][:, 2])
    return np.asarray(shifts - np.mean(shifts, axis=0))
