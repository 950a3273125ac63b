"""Names for the array types that pass between modules."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.sample import Point

__all__ = ["Floats", "Image", "Point"]

Image: TypeAlias = NDArray[np.uint8]
"""Grey (height, width) or BGR (height, width, 3) pixels."""

Floats: TypeAlias = NDArray[np.float32] | NDArray[np.float64]
