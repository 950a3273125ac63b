"""The papers' measure, e_max: the worse eye's error over the true distance between the pupils."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.sample import Sample

THRESHOLDS = (0.025, 0.05, 0.1, 0.25)
MISSED = complex(np.nan, np.nan), complex(np.nan, np.nan)

Pairs: TypeAlias = NDArray[np.complex128]
"""(right, left) pupils as x + iy, one row an image, NaN where missed."""


def pupils_of(sample: Sample) -> tuple[complex, complex]:
    right, left = sample.right, sample.left
    return (complex(right.x, right.y), complex(left.x, left.y)) if right and left else MISSED


def e_max(found: Pairs, truth: Pairs, *, remove_offset: bool) -> NDArray[np.float64]:
    """Infinite for a miss. Sets differ in pixel origin, which one median offset for the set removes."""
    error = found - truth
    if remove_offset and not np.isnan(error).all():
        error -= complex(np.nanmedian(error.real), np.nanmedian(error.imag))
    worst = np.abs(error).max(axis=1) / np.abs(truth[:, 0] - truth[:, 1])
    return np.where(np.isnan(worst), np.inf, worst)


def shares(errors: NDArray[np.float64]) -> list[float]:
    """The percentage of images at or under each threshold."""
    return [100 * np.count_nonzero(errors <= limit) / max(1, len(errors)) for limit in THRESHOLDS]


def summary(errors: NDArray[np.float64]) -> str:
    return " / ".join(f"{share:.1f}" for share in shares(errors))
