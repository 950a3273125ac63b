"""The nine region boxes of an eye, from its pupil and lid points."""

import numpy as np

from edge.arrays import Floats
from edge.vision.regions import Region

_COLUMNS = np.array([region.column for region in Region])
_ROWS = np.array([region.row for region in Region])


def region_boxes(pupil: Floats, lids: Floats, *, alpha: float, beta: float, extent: float) -> Floats:
    """Boxes of shape (9, 4) as left, top, right, bottom, in the order of `Region`.

    P's side is `alpha * extent / 200`. K is the lids' bounding box enlarged `beta` times, and
    then as far as it takes to leave every cell at least half as thick as P.
    """
    half = alpha * extent / 400
    low, high = lids.min(axis=0), lids.max(axis=0)
    centre, reach = (low + high) / 2, (high - low) * beta / 2
    edges = np.stack(
        [
            np.minimum(centre - reach, pupil - 2 * half),
            pupil - half,
            pupil + half,
            np.maximum(centre + reach, pupil + 2 * half),
        ]
    )
    return np.stack(
        [edges[_COLUMNS, 0], edges[_ROWS, 1], edges[_COLUMNS + 1, 0], edges[_ROWS + 1, 1]], axis=1
    )
