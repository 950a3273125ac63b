"""ICT-FaceKit's head, with its identity and expression shapes, and the places on it that matter here."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from models.render.raster import vertex_normals

EXPRESSIONS = (
    *("eyeBlink", "eyeLookDown", "eyeLookUp", "eyeLookIn", "eyeLookOut", "eyeSquint", "eyeWide", "browDown"),
    *("browInnerUp", "browOuterUp", "cheekSquint", "cheekRaiser", "mouthSmile", "noseSneer"),
)
SOCKETS = np.array([(-31.07, 36.04, 78.96), (31.07, 36.04, 78.96)])

_IDENTITIES = 50
# Vertex numbers. The lids are in the order of `Face.lids`.
_FACE, _SKIN, _LASHES = range(9409), range(11248), range(25351, 26719)
_LIDS = (
    (1507, 1545, 1544, 1542, 1963, 1928, 619, 1372, 1528, 1526, 1381, 1558, 1515, 1552, 1510, 1508),
    (3721, 3759, 3758, 3756, 4163, 4128, 2860, 3587, 3742, 3740, 3596, 3772, 3729, 3766, 3724, 3722),
)
_BRIDGE_NOSE_LIPS = 978, 1147, 5533


@dataclass(frozen=True)
class Mesh:
    vertices: Floats
    skin: NDArray[np.int64]
    lashes: NDArray[np.int64]
    """Triangles, each as three vertex numbers."""
    lash_uv: Floats
    identities: Floats
    expressions: Floats
    """By name in `EXPRESSIONS`, then by eye."""
    lids: NDArray[np.int64]
    midline: NDArray[np.int64]

    @classmethod
    def load(cls, folder: Path, *, whole: bool) -> Self:
        """From ICT-FaceKit's `FaceXModel` folder: the whole head, or just from forehead to lips."""
        lines = [line.split() for line in (folder / "generic_neutral_mesh.obj").read_text().splitlines()]
        corners = [[corner.split("/")[:2] for corner in line[1:]] for line in lines if line[:1] == ["f"]]
        fans = np.array([(c[0], c[i], c[i + 1]) for c in corners for i in range(1, len(c) - 1)], int) - 1
        neutral = _vertices(folder / "generic_neutral_mesh.obj")
        uv = np.zeros((len(neutral), 2))
        uv[fans[..., 0]] = np.array([line[1:3] for line in lines if line[:1] == ["vt"]], float)[fans[..., 1]]

        _, y, z = neutral[_FACE].T
        kept = np.r_[_SKIN if whole else np.flatnonzero((y > -40) & (y < 85) & (z > 25)), _LASHES]
        number = np.full(len(neutral), -1)
        number[kept] = np.arange(len(kept))
        triangles = number[fans[..., 0]]
        triangles = triangles[(triangles >= 0).all(axis=1)]
        is_lash = kept[triangles[:, 0]] >= _LASHES.start

        def shape(name: str) -> Floats:
            return (_vertices(folder / f"{name}.obj") - neutral)[kept].astype(np.float32)

        return cls(
            neutral[kept],
            triangles[~is_lash],
            triangles[is_lash],
            uv[kept],
            np.array([shape(f"identity{index:03d}") for index in range(_IDENTITIES)], np.float32),
            np.array([[shape(f"{name}_{side}") for side in "RL"] for name in EXPRESSIONS]),
            number[np.array(_LIDS)],
            number[np.array(_BRIDGE_NOSE_LIPS)],
        )

    @cached_property
    def slack(self) -> Floats:
        """How far an eyeball may poke through each vertex unseen, as it must not show through a lid."""
        outward = self.vertices - SOCKETS[(self.vertices[:, 0] > 0).astype(int)]
        distance = np.linalg.norm(outward, axis=1)
        facing_out = (vertex_normals(self.vertices, self.skin) * outward).sum(axis=1) / distance
        return np.where(distance < 20, ((facing_out - 0.1) * 8).clip(0, 3), 3)

    @cached_property
    def bending(self) -> Floats:
        """Spreads moves of the lids' and the midline's vertices smoothly over all."""
        squashed = self.vertices * (1, 1, 0.3)
        marks = np.r_[self.lids.ravel(), self.midline]
        squares = np.square(squashed[:, None] - squashed[marks]).sum(axis=2)
        kernel = 0.5 * np.exp(-squares / (2 * 4.5**2)) + np.exp(-squares / (2 * 18**2))
        return np.asarray(kernel @ np.linalg.inv(kernel[marks] + np.diag([0.01] * 32 + [0.3] * 3)))

    @cached_property
    def near_eyes(self) -> Floats:
        return self._bump(34, (17, 8), 4)

    @cached_property
    def near_brows(self) -> Floats:
        return self._bump(54, (25, 14), 2)

    @cached_property
    def on_upper_lid(self) -> Floats:
        """1 on the skin that a closure unfolds, and 0 at the lash line and away from the lid."""
        edge = self.vertices[self.lids[:, :9].ravel(), :2]
        from_edge = np.linalg.norm(self.vertices[:, None, :2] - edge, axis=2).min(axis=1)
        fall = -self.expressions[EXPRESSIONS.index("eyeBlink"), ..., 1].sum(axis=0)
        return np.asarray(((from_edge - 1.2) / 1.5).clip(0, 1) * (fall / 4.7).clip(0, 1))

    def _bump(self, height: float, reach: tuple[float, float], power: int) -> Floats:
        x, y, _ = self.vertices.T
        return np.asarray(np.exp(-(((abs(x) - 32) / reach[0]) ** power) - ((y - height) / reach[1]) ** 2))


def _vertices(path: Path) -> Floats:
    text = path.read_text()
    centimetres = text[text.index("\nv ") : text.index("\nvt ")].replace("v", "").split()
    return np.array(centimetres, np.float64).reshape(-1, 3) * 10
