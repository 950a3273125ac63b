"""Tell a face on a screen by the dark frame around it."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.crop import shrink
from edge.vision.place import Place

_PICTURE_PX = 320


def find_bezel(image: Image, place: Place) -> complex | None:
    """The middle of a dark-edged rectangle that holds the face and lies wholly in the frame, if any does."""
    height, width = image.shape[:2]
    scale = min(1.0, _PICTURE_PX / max(height, width))
    small = shrink(image, (max(1, round(width * scale)), max(1, round(height * scale))))
    eyes, least_px = place.centre * scale, 2.5 * place.size * scale
    for level in limits.BEZEL_LEVELS:
        dark = (small <= level).view(np.uint8)
        for outline in cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, across, down = box = cv2.boundingRect(outline)
            if (
                min(across, down) > least_px
                and 0 < left < small.shape[1] - across
                and 0 < top < small.shape[0] - down
                and cv2.pointPolygonTest(outline, (eyes.real, eyes.imag), False) > 0
                and _share_around(dark, box, round(place.size * scale)) < limits.BEZEL_SURROUND
            ):
                middle, sides, _ = cv2.minAreaRect(outline)
                if cv2.contourArea(outline) > limits.BEZEL_FILL * sides[0] * sides[1]:
                    return complex(*middle) / scale
    return None


def _share_around(mask: Image, box: Sequence[int], margin: int) -> float:
    """How much of the line that runs `margin` outside a box is set."""
    left, top, width, height = box
    wider = mask[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    return float(np.concatenate([wider[0], wider[-1], wider[:, 0], wider[:, -1]]).mean())
