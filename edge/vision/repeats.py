"""Tell a picture that is the last one over again, as a frozen camera or a stalled stream gives."""

from edge.arrays import Image
from edge.vision.place import Place

_GRID_STEPS = 32
_STEPS_A_SIZE = 24


class Repeats:
    """It compares a sparse grid of the frame, and a dense one of the eyes, which may alone move."""

    def __init__(self) -> None:
        self._windows: list[tuple[slice, slice]] = []
        self._pixels: list[bytes] = []

    def is_repeat(self, image: Image, eyes: Place | None) -> bool:
        rows, columns = (slice(None, None, max(1, side // _GRID_STEPS)) for side in image.shape[:2])
        windows = [(rows, columns)]
        if eyes:
            x, y, size = int(eyes.centre.real), int(eyes.centre.imag), int(eyes.size)
            step = max(1, size // _STEPS_A_SIZE)
            windows.append(
                (slice(max(0, y - size // 2), y + size // 2, step), slice(max(0, x - size), x + size, step))
            )
        pixels = [image[window].tobytes() for window in windows]
        same = pixels[:1] == self._pixels[:1] and all(
            image[window].tobytes() == before
            for window, before in zip(self._windows[1:], self._pixels[1:], strict=True)
        )
        self._windows, self._pixels = windows, pixels
        return same
