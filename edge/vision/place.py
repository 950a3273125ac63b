"""Where a face is, and how near."""

from typing import NamedTuple, Protocol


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

    def toward(self, other: "Place", share: float) -> "Place":
        return Place(
            self.centre + share * (other.centre - self.centre), self.size + share * (other.size - self.size)
        )
