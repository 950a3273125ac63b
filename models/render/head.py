"""One person: the mesh fitted to a labelled photograph, which becomes its skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from models.faces import Face
from models.paint.canvas import Rng, fill
from models.render.camera import head_axes
from models.render.eyeball import EyeLook, random_eyes
from models.render.mesh import SOCKETS, Mesh

_SKIN_ENLARGEMENT = 2
_WEIGHTS = np.r_[[0.5] * 32, 0.3, 0.6, 0.3]
"""Of the lids, the bridge, the nose's base and the lips in the fit."""
_SHAPE_PRIOR = 1.5


@dataclass(frozen=True)
class Head:
    vertices: Floats
    skin: Floats
    """The photograph in linear light, with its eyes filled in."""
    skin_xy: Floats
    """Each vertex's place in `skin`."""
    skin_up: Floats
    """The move in `skin` for a millimetre up the face."""
    skin_tone: float
    sockets: Floats
    eye_centres: Floats
    eyes: EyeLook
    axis_offsets: Floats
    """How far each eye's optical axis is right of its line of sight and above it, in radians."""


def fit_head(rng: Rng, mesh: Mesh, image: Image, face: Face) -> Head:
    """What one photograph cannot tell, such as the depth of the eyes, is drawn at random."""
    marks = np.r_[mesh.lids.ravel(), mesh.midline]
    wanted = np.r_[face.lids.reshape(-1, 2), face.midline[[1, 3, 4]]] @ (1, 1j)
    right, up, _ = head_axes(*np.radians(face.head_deg[:2]))
    flatten = right - 1j * up
    shapes = mesh.identities[:, marks] @ flatten
    weighted = shapes.conj() * _WEIGHTS
    solver = np.linalg.inv((weighted @ shapes.T).real + _SHAPE_PRIOR * np.eye(len(shapes)))
    typical = rng.normal(0, 0.7, len(shapes))
    identity = np.zeros(len(shapes))
    for _ in range(3):
        flat = mesh.vertices[marks] @ flatten + identity @ shapes
        scale, shift = np.polyfit(flat, wanted, 1, w=_WEIGHTS**0.5)
        rest = (wanted - shift) / scale - mesh.vertices[marks] @ flatten
        identity = solver @ ((weighted @ rest).real + _SHAPE_PRIOR * typical)
    vertices = mesh.vertices + np.tensordot(identity.astype(np.float32), mesh.identities, 1)
    # The identity shapes cannot make every eyelid, so what is left bends the mesh directly.
    left_over = rest - identity @ shapes
    vertices[:, :2] += mesh.bending @ np.column_stack([left_over.real, -left_over.imag])

    rims = (vertices - mesh.vertices)[mesh.lids]
    sockets = SOCKETS + np.column_stack([rims[:, [0, 8], :2].mean(axis=1), rims[..., 2].mean(axis=1)])
    pupils = (face.pupils @ (1, 1j) - shift) / scale - (sockets + np.array([0, 0, 14.6])) @ flatten
    sockets[:, 1] -= 0.6 * pupils.imag.mean()

    skin, tone, white, iris = _skin(rng, image, face)
    eyes = random_eyes(rng, tone, white, iris)
    places = ((vertices @ flatten) * scale + shift + 0.5 + 0.5j) * _SKIN_ENLARGEMENT - 0.5 - 0.5j
    upward = flatten[1] * scale * _SKIN_ENLARGEMENT
    inset = np.array([(-0.9, 0, 16.2 - eyes.radius), (0.9, 0, 16.2 - eyes.radius)])
    return Head(
        vertices,
        skin,
        np.column_stack([places.real, places.imag]),
        np.array([upward.real, upward.imag]),
        tone,
        sockets,
        sockets + inset + rng.normal(0, (0, 0.35, 0.45)) + rng.normal(0, (0.3, 0.1, 0), (2, 3)),
        eyes,
        np.column_stack(
            [rng.normal(0, 0.012, 2) + rng.uniform(0.02, 0.09) * np.array([-1, 1]), [rng.normal(0, 0.01)] * 2]
        ),
    )


def _skin(rng: Rng, image: Image, face: Face) -> tuple[Floats, float, float, float]:
    """The skin, with finer grain than the photograph has; and the tones of skin, white and iris."""
    eyes = np.zeros_like(image)
    for lids in face.lids:
        fill(eyes, lids, 255)
    eyes = np.asarray(eyes > 127, np.uint8)
    rims, around = (cv2.dilate(eyes, np.ones((side, side))) > 0 for side in (3, 15))
    iris, white = (np.percentile(image[eyes > 0], (15, 92)) / 255) ** 2
    tone = max(0.01, (np.median(image[around & ~rims]) / 255) ** 2)
    # Darken the rims first, so that none of the white is carried into the lids.
    dark_rims = np.where(rims, cv2.erode(image, np.ones((2, 2))), image)
    filled = cv2.inpaint(dark_rims, eyes, 2, cv2.INPAINT_TELEA) * np.float32(1 / 255)
    large = cv2.resize(
        filled, None, fx=_SKIN_ENLARGEMENT, fy=_SKIN_ENLARGEMENT, interpolation=cv2.INTER_CUBIC
    )
    grain = np.resize(rng.standard_normal(9973, np.float32), large.shape) * np.float32(rng.uniform(0, 0.04))
    return np.square(large * (1 + grain), dtype=np.float32), float(tone), float(white), float(iris)
