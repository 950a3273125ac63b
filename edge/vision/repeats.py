"""Tell a picture that is the last one over again, as a frozen camera or a stalled stream gives."""

from edge.arrays import Image
from edge.vision.place import Place

_GRID_STEPS = 16
_STEPS_A_SIZE = 24


class Repeats:
    """It compares a sparse grid of the frame, and a dense one of the eyes, which may alone move."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._grid = tuple(slice(None, None, max(1, side // _GRID_STEPS)) for side in shape[:2])
        self._eyes = self._grid
        self._grid_pixels = self._eye_pixels = b""

    def is_repeat(self, image: Image, eyes: Place | None) -> bool:
        grid_pixels = image[self._grid].tobytes()
        same = grid_pixels == self._grid_pixels and image[self._eyes].tobytes() == self._eye_pixels
        if eyes:
            x, y, size = int(eyes.centre.real), int(eyes.centre.imag), int(eyes.size)
            step = 1 + size // _STEPS_A_SIZE
            self._eyes = (
                slice(max(0, y - size // 3), y + size // 3, step),
                slice(max(0, x - size), x + size, step),
            )
        self._grid_pixels, self._eye_pixels = grid_pixels, image[self._eyes].tobytes()
        return same
