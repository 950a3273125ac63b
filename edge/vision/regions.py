"""The detector's nine classes: a 3×3 grid that is cut around the pupil's box."""

from enum import IntEnum
from typing import NamedTuple

FACE_PER_PUPIL_BOX = 8
"""The distance between the eyes over P's side, where P follows the face's size and α is 3."""


class Region(IntEnum):
    """Upper, middle or lower row, then left, middle or right column. `P` is the centre."""

    UL = 0
    UM = 1
    UR = 2
    ML = 3
    P = 4
    MR = 5
    LL = 6
    LM = 7
    LR = 8

    @property
    def column(self) -> int:
        return self % 3

    @property
    def row(self) -> int:
        return self // 3


class Box(NamedTuple):
    region: Region
    left: float
    top: float
    right: float
    bottom: float
    confidence: float = 1.0
