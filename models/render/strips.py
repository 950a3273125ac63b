"""Training views: each random person several times over, from the brows to the nose."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image
from models.faces import FaceSet, background_patch
from models.paint.canvas import Rng, log_uniform
from models.render.camera import camera_at, head_axes, pixels_of
from models.render.expression import Expression, express, random_habits, squeezed
from models.render.eyeball import in_infrared
from models.render.glasses import random_glasses
from models.render.hand import random_hand
from models.render.head import Head, fit_head
from models.render.light import ROOM_PX, infrared_light, random_light
from models.render.mesh import Mesh
from models.render.scene import Complexion, Scene, draw, sight_angles

VIEWS_EACH = 4
STRIP_WH = (200, 132)
APART_PX = 96
_MIDDLE = 99.5 + 51j
_OVERSAMPLING = 1.5
VIEW = np.dtype(
    [
        ("image", np.uint8, STRIP_WH[::-1]),
        ("points", np.float32, (2, 5, 2)),
        ("gaze", np.float32, 2),
        ("head_deg", np.float32, 2),
        ("closure", np.float32, 2),
        ("opening_mm", np.float32, 2),
        ("hidden", np.float32, 2),
        ("hand", np.bool_),
    ]
)
"""`gaze` and `head_deg` are as in a `Sample`; the rest as in `Expression` and `Drawn`."""

_MOODS = {
    "eyeSquint": (0.25, 0.5),
    "browDown": (0.2, 0.7),
    "browInnerUp": (0.2, 0.6),
    "browOuterUp": (0.2, 0.6),
    "cheekSquint": (0.12, 0.4),
    "mouthSmile": (0.15, 0.7),
    "noseSneer": (0.04, 0.3),
}
"""How often each shape is seen, and its greatest weight."""


def write_strips(
    path: Path, mesh: Mesh, faces: FaceSet, rooms: Sequence[Image], people: int, seed: int
) -> None:
    """A NumPy file of `VIEW` records, a row for each person."""
    partial = path.with_suffix(".partial")
    store = np.lib.format.open_memmap(partial, "w+", VIEW, (people, VIEWS_EACH))
    for index in range(people):
        rng = np.random.default_rng([seed, index])
        store[index] = list(views_of(rng, mesh, fit_head(rng, mesh, *faces.pick(rng, skin=1)), rooms))
    store.flush()
    partial.replace(path)


def views_of(rng: Rng, mesh: Mesh, head: Head, rooms: Sequence[Image]) -> Iterator[NDArray[np.void]]:
    """Each view is another sitting: the pose, the light and the room all change."""
    habits, infrared = random_habits(rng), rng.random() < 0.2
    eyes = in_infrared(rng, head.eyes, head.skin_tone) if infrared else head.eyes
    glasses = random_glasses(rng, head.eye_centres) if rng.random() < 0.5 else None
    lashes = rng.uniform((0.2, 0.35, 0.1, 1), (1.5, 1.2, 0.9, 4.5)).tolist()
    droop = rng.normal(0.02, 0.09) + rng.normal(0, 0.04, 2)
    middle = head.eye_centres.mean(axis=0) + np.array([0, 0, 8])
    size_wh = round(STRIP_WH[0] * _OVERSAMPLING), round(STRIP_WH[1] * _OVERSAMPLING)
    for _ in range(VIEWS_EACH):
        yaw, pitch = (rng.normal((0, -0.03), (0.2, 0.17)) * (1.8 if rng.random() < 0.1 else 1)).clip(
            -0.75, 0.75
        )
        gaze = rng.normal(0, 1, 2).clip(-2.5, 2.5) * (0.25, 0.21) - (0, 0.09)
        if rng.random() < 0.1:
            gaze[1] = np.tan(pitch - rng.uniform(0.4, 0.85))
        gaze = np.tan(np.arctan(gaze).clip((yaw - 0.75, pitch - 0.85), (yaw + 0.75, pitch + 0.55)))
        axes, distance = head_axes(yaw, pitch), log_uniform(rng, 220, 800)
        origin = middle + axes[2] * distance
        angles = sight_angles(head, origin + distance * gaze @ axes[:2]) + rng.normal(0, 0.003, (2, 2))
        expression = _random_expression(rng, droop)
        vertices, lowered = express(mesh, head, habits, expression, angles)

        camera = camera_at(origin, axes)
        first, second = pixels_of(camera, vertices[mesh.lids[:, [0, 8]]]).mean(axis=1) @ (1, 1j)
        scale = APART_PX * _OVERSAMPLING / (second - first)
        centre = (_MIDDLE + 0.5 + 0.5j) * _OVERSAMPLING - 0.5 - 0.5j - scale * (first + second) / 2
        camera = camera._replace(scale=complex(scale), centre=complex(centre))
        over = centre + scale * (first, second)[rng.integers(2)]
        scene = Scene(
            head,
            vertices,
            lowered,
            angles,
            eyes._replace(
                pupil_radius=rng.uniform(1.1, 3.3), white_tone=eyes.white_tone * rng.uniform(0.85, 1.2)
            ),
            Complexion(
                rng.uniform(0.35, 0.9) if infrared else rng.uniform(0.7, 1.15),
                *rng.uniform((0, 0, 0.55), (4, 0.9, 1.5 if infrared else 1.2)).tolist(),
                *lashes,
            ),
            camera,
            infrared_light(rng, camera) if infrared else random_light(rng),
            background_patch(rng, rooms, (ROOM_PX, ROOM_PX)) * np.float32(1 / 255),
            glasses and glasses._replace(glare=log_uniform(rng, 0.01, 2.5 if rng.random() < 0.25 else 0.4)),
            random_hand(rng, over, abs(scale) / distance) if rng.random() < 0.04 else None,
        )
        backdrop = cv2.resize(scene.room**2 * np.float32(head.skin_tone * log_uniform(rng, 0.1, 6)), size_wh)
        drawn = draw(mesh, scene, np.asarray(backdrop, np.float32))
        direction = complex(gaze[0], -gaze[1]) * scale / abs(scale)
        yield np.array(
            (
                _exposed(rng, drawn.picture),
                (drawn.points + 0.5) / _OVERSAMPLING - 0.5,
                (direction.real, direction.imag),
                np.degrees([yaw, pitch]),
                expression.closure,
                drawn.opening_mm,
                drawn.hidden,
                scene.hand is not None,
            ),
            VIEW,
        )


def _random_expression(rng: Rng, usual_droop: Floats) -> Expression:
    droop = usual_droop + rng.normal(0, 0.055) + rng.uniform(0, 0.3) * (rng.random() < 0.08)
    droop[rng.integers(2)] += rng.uniform(0.1, 0.6) * (rng.random() < 0.05)
    shapes = {name: top * rng.random() ** 2 for name, (often, top) in _MOODS.items() if rng.random() < often}
    closing = rng.random() < 0.2
    if rng.random() < (0.35 if closing else 0.08):
        shapes |= squeezed(rng, rng.uniform(0.2, 1))
    closure = np.full(2, min(1, rng.uniform(0.4, 2.4)) * closing)
    closure[rng.integers(2)] *= rng.random() > 0.15
    return Expression((droop[0], droop[1]), (closure[0], closure[1]), shapes)


def _exposed(rng: Rng, picture: Floats) -> Image:
    small = cv2.resize(picture, STRIP_WH, interpolation=cv2.INTER_AREA)
    level = np.percentile(small[20:120:4, 30:170:4], 65) + 1e-4
    return np.asarray(
        cv2.convertScaleAbs(cv2.sqrt(small), alpha=255 * (log_uniform(rng, 0.09, 0.5) / level) ** 0.5)
    )
