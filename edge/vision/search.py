"""Run the detector on a turned and zoomed view of a frame, and say where faces may be."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import cv2

from edge.arrays import Image
from edge.vision.crop import Window, cut, shrink
from edge.vision.detector import Detector
from edge.vision.fusion import Pupil, pair_eyes
from edge.vision.orientation import Area
from edge.vision.place import Place

_MAX_ENLARGEMENT = 2.0
_PAINTED_SIZES = 0.9
_APART_SIZES, _TURNED_APART_SIZES = 0.9, 0.55
"""How far a lone eye's partner may be, and how far in a head that is turned well away."""
_LEAST_TURNED_PX = 45
"""A smaller face that is turned so far shows too little to be worth the try."""


class View(NamedTuple):
    roll: complex = 1
    """The direction, in the frame, of an upright face's line from eye to eye."""
    zoom: float = 1


class Lead(NamedTuple):
    """Where a face may be, in frame pixels. An eye without a pupil is a guess from the other."""

    eyes: tuple[complex, complex]
    pupils: tuple[Pupil | None, Pupil | None]
    size: float

    def has(self, needed: tuple[int, ...]) -> bool:
        return all(self.pupils[index] for index in needed)

    def is_sure(self, needed: tuple[int, ...], least_confidence: float) -> bool:
        return all((pupil := self.pupils[index]) and pupil.confidence >= least_confidence for index in needed)


def render(image: Image, area: Area, view: View, size_wh: tuple[int, int]) -> tuple[Image, Window]:
    """The view as a picture that fits in `size_wh`, and where that picture lies in the frame."""
    across = (area.width, area.height) if abs(view.roll.real) > 0.9 else (area.height, area.width)
    scale = min(size_wh[0] / across[0], size_wh[1] / across[1], _MAX_ENLARGEMENT) * view.zoom
    part = image[area.top : area.top + area.height, area.left : area.left + area.width]
    width, height = max(1, round(area.width * scale)), max(1, round(area.height * scale))
    small = shrink(part, (width, height))
    centre = complex(area.left + (area.width - 1) / 2, area.top + (area.height - 1) / 2)
    step = view.roll * max(area.width, area.height) / max(width, height)
    if view.roll == 1 and view.zoom <= 1:
        return small, Window(centre, step, (width, height))
    turned = cut(small, Window(complex(width - 1, height - 1) / 2, view.roll, size_wh))
    return turned, Window(centre, step, size_wh)


def scan(
    detector: Detector, image: Image, area: Area, view: View, known: Sequence[Place] = ()
) -> Generator[None, None, list[Lead]]:
    """Run the detector, with a pause between its parts. The `known` faces are painted out first.

    It returns pairs of eyes, and the ways to complete each eye that has no partner.
    """
    picture, window = render(image, area, view, detector.network.size_wh)
    middle = complex(picture.shape[1] - 1, picture.shape[0] - 1) / 2
    for place in known:
        centre = window.to_crop(place.centre) + middle
        radius = round(_PAINTED_SIZES * place.size / abs(window.step))
        cv2.circle(picture, (round(centre.real), round(centre.imag)), radius, cv2.mean(picture), -1)
    if known:  # Beside a face, drawing the picture is work enough for one frame.
        yield
    pupils = detector.pupils((yield from detector.run(picture)))
    placed = {
        pupil: pupil._replace(
            point=window.to_frame(pupil.point - middle), face_size=pupil.face_size * abs(window.step)
        )
        for pupil in pupils
    }
    leads = []
    for pair in pair_eyes(pupils):
        a, b = map(placed.pop, pair)
        size = max(abs(b.point - a.point), (a.face_size + b.face_size) / 2)
        leads.append(Lead((a.point, b.point), (a, b), size))
    for lone in placed.values():
        turned = [_TURNED_APART_SIZES] if lone.face_size >= _LEAST_TURNED_PX else []
        for apart in (*turned, _APART_SIZES):
            across = view.roll * lone.face_size * apart
            leads.append(Lead((lone.point, lone.point + across), (lone, None), lone.face_size))
            leads.append(Lead((lone.point - across, lone.point), (None, lone), lone.face_size))
    return leads
