"""Small scenes for the detector: faces at many sizes and rolls, blended onto backgrounds."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Image
from models.faces import Face, FaceSet, background_patch, similarity
from models.paint.camera import degrade, relight
from models.paint.canvas import Rng, Wearer, log_uniform
from models.paint.cover import cover_lower_face
from models.paint.glasses import draw_glasses

MAX_ROLL = np.radians(38)
_USUAL_SIZES = (28, 64)


def disguise(rng: Rng, image: Image, face: Wearer, backgrounds: Sequence[Image]) -> None:
    """At random, put on glasses and cover the lower face, in place."""
    if rng.random() < 0.15:
        draw_glasses(rng, image, face)
    if rng.random() < 0.15:
        cover_lower_face(rng, image, face, background_patch(rng, backgrounds, (image.shape[1], len(image))))


def shrink(image: Image, face: Face, size: float) -> tuple[Image, Face]:
    """A copy in which the face is at most `size` pixels from eye to eye."""
    scale = min(1.0, size / face.size)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    shift = (scale - 1) / 2
    return np.asarray(small, np.uint8), face.warped(np.array([[scale, 0, shift], [0, scale, shift]]))


def _feather(rng: Rng, shape: tuple[int, ...]) -> Image:
    """A mask that hides the picture's own border: an oval, or a soft or hard rectangle."""
    mask = np.zeros((24, 24), np.uint8)
    draw = rng.random()
    if draw < 0.15:
        mask[:] = 255
    elif draw < 0.4:
        mask[1:-1, 1:-1] = 255
    else:
        cv2.ellipse(mask, (12, 11), (int(rng.integers(9, 12)), 11), 0, 0, 360, (255,), -1)
    return np.asarray(cv2.resize(cv2.blur(mask, (2, 2)), (shape[1], shape[0])), np.uint8)


def compose(
    rng: Rng, faces: FaceSet, backgrounds: Sequence[Image], side: int, sizes: tuple[float, float]
) -> tuple[Image, list[Face]]:
    """A square scene and its upright faces. Faces rolled far over are left as distractors."""
    scene = background_patch(rng, backgrounds, (side, side))
    placed: list[tuple[Face, bool]] = []
    size = log_uniform(rng, *(sizes if rng.random() < 0.6 else _USUAL_SIZES))
    for _ in range(0 if rng.random() < 0.12 else 4):
        spot = rng.uniform(0.1, 0.9, 2) * side
        if any(
            np.hypot(*(spot - other.centres.mean(axis=0))) < 2.6 * max(size, other.size)
            for other, _ in placed
        ):
            continue
        image, face = faces.pick(rng, sharp=0.6, shut=0.1, shoulders=0 if placed else 0.07)
        image, face = shrink(image, face, size * rng.uniform(1, 1.7))
        disguise(rng, image, face, backgrounds)
        upright = rng.random() < 0.93
        roll = (
            rng.uniform(-MAX_ROLL, MAX_ROLL) * rng.choice((0.3, 1))
            if upright
            else rng.uniform(1.5, 2 * np.pi - 1.5)
        )
        matrix = similarity(face.centres.mean(axis=0), spot, size / face.size, roll, rng.random() < 0.5)
        layer = cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
        weight = cv2.warpAffine(_feather(rng, image.shape), matrix, (side, side)) * np.float32(1 / 255)
        scene = np.asarray(cv2.blendLinear(layer, scene, weight, 1 - weight), np.uint8)
        placed.append((face.warped(matrix), upright))
        size = max(sizes[0], size * rng.uniform(0.7, 1.1))
    scene = degrade(rng, relight(rng, scene, dimmest=0.2), blur=1.0, noise=7)
    return scene, [face for face, upright in placed if upright]
