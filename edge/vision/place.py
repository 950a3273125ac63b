"""Where a face is, and how near."""

from typing import NamedTuple, Protocol

_SAME_SIZES, _SAME_RATIO = 2.0, 1.3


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

    def sizes_to(self, other: "Place") -> float:
        return abs(other.centre - self.centre) / self.size

    def holds(self, other: "Place", sizes: float, ratio: float) -> bool:
        """Whether the other is within so many sizes of here, and within this ratio of this size."""
        return self.sizes_to(other) < sizes and 1 / ratio < other.size / self.size < ratio

    def is_same(self, other: "Place") -> bool:
        """Whether someone who sits here might have shifted to there."""
        return self.holds(other, _SAME_SIZES, _SAME_RATIO)

    def in_shares(self, width: int, height: int) -> "Place":
        """From pixels to shares of the frame's shorter side, about its middle. These outlast a new size."""
        side = min(width, height)
        return Place((self.centre - complex(width, height) / 2) / side, self.size / side)

    def in_pixels(self, width: int, height: int) -> "Place":
        side = min(width, height)
        return Place(self.centre * side + complex(width, height) / 2, self.size * side)

    def toward(self, other: "Place", share: float) -> "Place":
        return Place(
            self.centre + share * (other.centre - self.centre), self.size + share * (other.size - self.size)
        )
