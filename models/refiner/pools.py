"""Pairs of shots for a batch, with labels that are mostly the teachers'."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image
from models.material import Material
from models.paint.canvas import Rng
from models.refiner.shots import SHOT, load_shots

_TAUGHT_SHARE = 0.75
"""Of each label. What a teacher sees in a shot is less true than what was known, but easier to learn."""


class Pool(NamedTuple):
    shots: NDArray[np.void]
    pixels: Image

    @classmethod
    def load(cls, material: Material, *, sharp: bool) -> Self:
        shots, pixels = load_shots(material, sharp=sharp)
        apart = abs(np.diff(shots["eyes"]))[..., None]
        gaps = shots["taught_points"] - shots["points"]
        shots["points"] += _TAUGHT_SHARE * gaps * (abs(gaps).mean(axis=3, keepdims=True) < 0.06 * apart)
        shots["pose"] += _TAUGHT_SHARE * (shots["taught_pose"] - shots["pose"])
        return cls(shots, pixels)

    def with_eyes(self) -> Self:
        """The pairs in which each shot shows an eye."""
        return self._replace(shots=self.shots[self.shots["covered"].sum(axis=2).max(axis=1) < 2])


def take(pools: Sequence[Pool], picks: NDArray[np.int64]) -> tuple[NDArray[np.void], list[Image]]:
    """One pair from each pool, as a row of shots and their pictures."""
    pairs, pictures = np.empty((len(pools), 2), SHOT), []
    for pair, pool, pick in zip(pairs, pools, picks, strict=True):
        pair[:] = pool.shots[pick]
        for start, (rows, columns) in zip(pair["start"].tolist(), pair["shape"].tolist(), strict=True):
            pictures.append(pool.pixels[start : start + rows * columns].reshape(rows, columns))
    return pairs.ravel(), pictures


def misplaced(rng: Rng, eyes: NDArray[np.complex64], deviations: Floats) -> NDArray[np.complex128]:
    """As a tracker places them. They slip together, and each by itself, in distances between them."""
    slips = rng.normal(0, 1, (len(eyes), 3, 2)).clip(-2, 2) @ (1, 0.85j)
    return np.asarray(
        eyes + np.diff(eyes) * (slips[:, :1] * deviations[:, :1] + slips[:, 1:] * deviations[:, 1:])
    )
