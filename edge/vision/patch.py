"""Find a head again after a long wait between two looks, in which the follower alone would lose it."""

from typing import NamedTuple

import cv2

from edge.arrays import Image
from edge.vision.crop import Window, cut
from edge.vision.place import Place

_PIXELS_A_SIZE = 8
_PATCH_PX = 16
_REACH_PX = 16
_LEAST_MATCH = 0.5


class Patch(NamedTuple):
    """The middle of a face, far too coarse to show whose it is."""

    pixels: Image
    window: Window

    @classmethod
    def of(cls, image: Image, place: Place) -> "Patch":
        window = Window(place.centre + 0.3j * place.size, place.size / _PIXELS_A_SIZE, (_PATCH_PX, _PATCH_PX))
        return cls(cut(image, window), window)

    def shift(self, image: Image) -> complex:
        """How far it has moved; 0 if it is not to be found."""
        side = _PATCH_PX + 2 * _REACH_PX
        around = cut(image, self.window._replace(size_wh=(side, side)))
        _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, self.pixels, cv2.TM_CCOEFF_NORMED))
        return self.window.step * complex(x - _REACH_PX, y - _REACH_PX) if best >= _LEAST_MATCH else 0j
