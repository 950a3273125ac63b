"""The baseline: ridge regression on the pupils' offsets, the upper lids, and the head's pose and position."""

import numpy as np

from edge.arrays import Floats, Point
from edge.sample import Sample

_PENALTY = 0.3
"""On standardised features."""


class Ridge:
    def __init__(self, samples: list[Sample], targets: list[Point]) -> None:
        pairs = [
            (row, target)
            for row, target in zip(map(_features, samples), targets, strict=True)
            if row is not None
        ]
        rows, wanted = (np.array(column) for column in zip(*pairs, strict=True))
        self._mean, self._scale, self._middle = (
            rows.mean(axis=0),
            rows.std(axis=0) + 1e-9,
            wanted.mean(axis=0),
        )
        rows = (rows - self._mean) / self._scale
        self._weights = np.linalg.solve(rows.T @ rows + _PENALTY * np.eye(rows.shape[1]), rows.T @ wanted)

    def point(self, sample: Sample) -> Point | None:
        row = _features(sample)
        return None if row is None else tuple((row - self._mean) / self._scale @ self._weights + self._middle)


def _features(sample: Sample) -> Floats | None:
    eyes = [
        (complex(eye.x, eye.y), complex(*line.upper), (complex(*line.outer) + complex(*line.inner)) / 2)
        for eye in (sample.right, sample.left)
        if eye and (line := eye.outline)
    ]
    if len(eyes) < 2 or sample.head is None:
        return None
    across = eyes[1][2] - eyes[0][2]
    pupil, upper, centre = np.mean(eyes, axis=0)
    offset, lid, head = (pupil - centre) / across, (upper - centre) / across, sample.head
    return np.array(
        [offset.real, offset.imag, lid.imag, head.yaw_deg, head.pitch_deg, centre.real, centre.imag]
    )
