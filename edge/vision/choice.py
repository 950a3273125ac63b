"""Which of several faces is the user's."""

import math
from typing import NamedTuple, Protocol

_CLEARLY_NEARER = 1.3
_SAME_PLACE_SIZES = 1.5
_SAME_PLACE_RATIO = 1.35


class Located(Protocol):
    @property
    def eyes(self) -> tuple[complex, complex]: ...

    @property
    def size(self) -> float: ...


class Place(NamedTuple):
    """The point between the eyes, and their distance."""

    centre: complex
    size: float

    @classmethod
    def of(cls, face: Located) -> "Place":
        return cls((face.eyes[0] + face.eyes[1]) / 2, face.size)

    def holds(self, face: Located) -> bool:
        centre, size = Place.of(face)
        return abs(centre - self.centre) < _SAME_PLACE_SIZES * self.size and abs(
            math.log(size / self.size)
        ) < math.log(_SAME_PLACE_RATIO)


def rank(face: Located, preferred: Place | None) -> tuple[bool, float]:
    """Higher for a face at the preferred place, and then for a nearer one."""
    return preferred is not None and preferred.holds(face), face.size


def displaces(rival: Located, current: Located, preferred: Place | None) -> bool:
    """Whether the rival has a clearly better claim than the face in hand."""
    in_place, size = rank(current, preferred)
    return not in_place and rank(rival, preferred) > (False, size * _CLEARLY_NEARER)
