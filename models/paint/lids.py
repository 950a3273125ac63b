"""Lower real eyelids, to make shut and half-shut eyes from open ones."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Image
from models.faces import Face
from models.paint.canvas import Rng, blend, stroke


def lower_lids(rng: Rng, image: Image, face: Face, share: float, eyes: tuple[int, ...] = (0, 1)) -> Face:
    """Close the gap of a roughly upright face's lids by `share`, and return its new labels.

    The skin above the lashes is stretched down over the eyeball, which stays where it is.
    """
    face = replace(face, points=face.points.copy())
    meeting, skin = rng.uniform(0.7, 1.1), rng.uniform(0.1, 0.3)
    lashes, darkness, smooth = rng.uniform(0.02, 0.09), rng.uniform(0, 0.7), rng.random() < 0.6
    for eye in eyes:
        lids = face.lids[eye]
        upper, lower = lids[:9].copy(), lids[[0, *range(15, 7, -1)]]
        width = float(np.hypot(*(upper[8] - upper[0])))
        left, top = np.maximum(lids.min(axis=0) - (0, 0.4 * width), 0).astype(int)
        right, bottom = np.maximum(np.add(lids.max(axis=0), (2, 0.3 * width)), 0).astype(int)
        patch = image[top:bottom, left:right]
        shut = upper + (lower - upper) * meeting
        new_upper, new_lower = upper + (shut - upper) * share, lower + (shut - lower) * share**3
        lids[:9], lids[9:] = new_upper, new_lower[7:0:-1]
        if share == 1:
            face.pupils[eye, 1] = shut[4, 1] * 0.5 + (upper[0, 1] + upper[8, 1]) * 0.25
        if min(patch.shape) < 2:
            continue
        xs = np.arange(patch.shape[1], dtype=np.float32)
        ys = np.arange(patch.shape[0], dtype=np.float32)[:, None]
        order = slice(None, None, 1 if upper[0, 0] < upper[8, 0] else -1)
        was_up, was_low, up, low = (
            np.interp(xs + left, curve[order, 0], curve[order, 1] - top).astype(np.float32)
            for curve in (upper, lower, new_upper, new_lower)
        )
        # The lash line keeps its thickness; only the skin above it stretches.
        edge = 0.07 * width
        start = was_up - edge - skin * width
        along = ((ys - start) / (up - edge - start).clip(1e-3)).clip(0, 1)
        source_y = ys - along * (up - was_up + 0.035 * width * share) * (ys < up + 0.5)
        below = ((ys - low) / (0.25 * width)).clip(0, 1)
        source_y = np.where(ys >= low, ys + (1 - below) * (was_low - low + 0.06 * width * share**3), source_y)
        moved = cv2.remap(
            patch, xs + 0 * ys, source_y.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        patch[:] = moved
        if smooth:
            # A lowered lid loses its crease and catches the light.
            lid = np.sin(np.pi * along) * np.minimum((up - was_up) / (0.15 * width), 1).clip(0) * 255
            tone = float(np.percentile(patch[-2:], 60)) * rng.uniform(0.75, 1.15)
            blend(patch, tone, lid, rng.uniform(0.3, 0.9) * share)
        line = np.zeros_like(patch)
        stroke(line, new_upper - (left, top - (share == 1) * lashes * width / 3), 255, lashes * width)
        soft = np.asarray(cv2.GaussianBlur(line, (0, 0), 0.3 + 0.02 * width), np.uint8)
        blend(patch, float(patch.min()), soft, darkness * share**2)
    return face
