"""Labelled pictures of both eyes, as cameras would take them. They are made once, as that is the slow part.

They come in pairs of one person: a photograph shown plainly and then changed, or two sittings of a render.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut
from edge.vision.gaze import STRIP_DROP
from edge.vision.refiner import FLAGS, LANDMARKS
from models.examples import Example
from models.faces import OPEN
from models.material import Material
from models.paint.camera import overexpose, relight, sharpen, with_grain
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_brows, cover_eye, cover_lower_face, reflect_lamp
from models.paint.glance import glance
from models.paint.glasses import draw_glasses
from models.refiner.teachers import Teachers
from models.render.strips import APART_PX
from models.views import expose

SHOT = np.dtype(
    [
        ("start", np.int64),
        ("shape", np.int64, 2),
        ("eyes", np.complex64, 2),
        ("points", np.complex64, (2, LANDMARKS)),
        ("pose", np.float32, 4),
        ("taught_points", np.complex64, (2, LANDMARKS)),
        ("flags", np.float32, (2, FLAGS)),
        ("taught_pose", np.float32, 4),
        ("shut", np.int8, 2),
        ("hidden", np.float32, 2),
        ("covered", np.bool_, 2),
        ("rendered", np.bool_),
    ]
)
"""`start` is where its pixels begin, and `pose` is the gaze and the head's angles.

`points` and `pose` are known from before the camera spoilt the picture. The next three are what the teachers
make of it afterwards.
"""

_RENDERED, _FACELESS = 0.33, 0.07
_SPANS = np.array([2.15, 1.3])
"""A picture's width and height, in distances between the eyes."""
_APART_PX = (64, 120)
_LEAST_APART_PX = 22
_NOT_EYES = (-0.42j, 0.5j, 0.5, -0.5, 0.4 + 0.65j, -0.4 + 0.65j, 0.5 + 1.1j, -0.5 + 1.1j)
"""Brows, nostrils and lips are what looks most like a shut eye."""


def load_shots(material: Material, *, sharp: bool) -> tuple[NDArray[np.void], Image]:
    """`SHOT` records, a row for each pair, and all their pixels. They are made if they are not there."""
    name = "sharp-shots" if sharp else "shots"
    folder = material.path(name)
    if not (folder / "labels.npy").exists():
        folder.mkdir(exist_ok=True)
        maker, labels = _Maker(material), np.zeros((material.count(name), 2), SHOT)
        with (folder / "pixels").open("wb") as pixels:
            for index in range(len(labels)):
                rng = np.random.default_rng([sharp, index])
                for side, face in enumerate(maker.sharp_pair(rng) if sharp else maker.pair(rng)):
                    labels[index, side] = (pixels.tell(), face.image.shape, *maker.label(face))
                    pixels.write(face.image.tobytes())
        np.save(folder / "labels.npy", labels)
    return np.load(folder / "labels.npy"), np.asarray(np.memmap(folder / "pixels", mode="r"))


class _Maker:
    def __init__(self, material: Material) -> None:
        self._material, self._teachers = material, Teachers(material.path("teachers"))
        self._photographed, self._bias = cache(self._relabel), cache(self._teacher_s_bias)

    def pair(self, rng: Rng) -> Iterator[Example]:
        draw = rng.random()
        if draw < _RENDERED:
            shown = [(self._disturbed(rng, it, 0.22), rng.random() ** 2) for it in self._renders(rng)]
        else:
            shown = self._faceless(rng) if draw > 1 - _FACELESS else self._photographs(rng)
        for face, harshness in shown:
            apart_px = abs(face.eyes[1] - face.eyes[0])
            scale = min(1, log_uniform(rng, _LEAST_APART_PX if harshness else 40, 190) / apart_px)
            image = expose(rng, face.image, scale=scale, harshness=harshness or 0.1)
            yield replace(face, image=image, points=(face.points + 0.5) * scale - 0.5)

    def sharp_pair(self, rng: Rng) -> Iterator[Example]:
        """Most photographs are blurred, and a network that saw only those is less exact on a sharp face."""
        if rng.random() < 0.22:
            faces = self._renders(rng)
        else:
            index = self._material.faces.pick_index(rng, sharpest=0.8, shoulders=0.2)
            plain = self._teachers.posed(_levelled(self._photographed(index), rng, 0))
            faces = [self._glanced(rng, plain) if rng.random() < share else plain for share in (0.5, 0.9)]
        seeds = rng.integers(1 << 32, size=2 if rng.random() < 0.5 else 1)  # One seed: the same light.
        for face, seed in zip(faces, np.resize(seeds, 2), strict=True):
            camera, image = np.random.default_rng(seed), face.image.copy()
            if not face.is_render and camera.random() < 0.15:
                draw_glasses(camera, image, face)
            image = sharpen(camera, relight(camera, image, dimmest=0.6))
            yield replace(face, image=with_grain(camera, image, 6))

    def label(self, face: Example) -> tuple[object, ...]:
        """The fields of a `SHOT`, after its place."""
        image, eyes = face.image, face.eyes
        pose = np.zeros(4) if face.gaze is None else np.r_[face.gaze, face.head_deg]
        taught = *self._teachers.eyes(image, eyes, looks=2), self._teachers.pose(image, eyes)
        return (
            eyes,
            face.points @ (1, 1j),
            pose,
            *taught,
            face.shut,
            face.hidden,
            face.covered,
            face.is_render,
        )

    def _glanced(self, rng: Rng, plain: Example) -> Example:
        if (plain.shut != OPEN).any():
            return plain
        return replace(self._teachers.posed(glance(rng, plain)), head_deg=plain.head_deg)

    def _relabel(self, index: int) -> Example:
        face = Example.photographed(self._material.faces.images[index], self._material.faces.faces[index])
        return replace(face, points=self._teachers.points(face))

    def _photograph(self, rng: Rng, shift: complex = 0) -> Example:
        shares = {"sharp": 0.55, "shut": 0.11, "narrow": 0.06, "hard": 0.1, "turned": 0.04, "shoulders": 0.02}
        return _levelled(self._photographed(self._material.faces.pick_index(rng, **shares)), rng, shift)

    def _photographs(self, rng: Rng) -> list[tuple[Example, float]]:
        """Each with how harsh its camera is."""
        plain = self._teachers.posed(self._photograph(rng))
        changed = replace(plain, image=plain.image.copy())
        if (plain.shut == OPEN).all() and rng.random() < 0.65:
            changed = self._glanced(rng, plain)
            if rng.random() < 0.4:
                return [(plain, 0), (changed, 0)]
        if rng.random() < 0.55:
            draw_glasses(rng, changed.image, changed)
        return [(plain, 0), (self._disturbed(rng, changed, 0.5), rng.random() ** 1.5)]

    def _teacher_s_bias(self, person: int) -> Floats:
        """How far from a rendered person's true points the teacher puts them, whatever their eyes do."""
        views = map(Example.rendered, self._material.strips[person])
        return np.asarray(np.median([self._teachers.points(view, 1) - view.points for view in views], axis=0))

    def _renders(self, rng: Rng) -> list[Example]:
        person, mirror = int(rng.integers(len(self._material.strips))), rng.random() < 0.5
        shown = []
        for view in map(Example.rendered, rng.permutation(self._material.strips[person])[:2]):
            points = view.points + self._bias(person)
            points[:, 3:] = np.where(view.shut[:, None, None] == OPEN, points, view.points)[:, 3:]
            view = replace(view, points=points).levelled(
                STRIP_DROP * 1j, apart_px=APART_PX, size_wh=_size_wh(APART_PX), mirror=mirror
            )
            shown.append(view)
        return shown

    def _faceless(self, rng: Rng) -> list[tuple[Example, float]]:
        """Other parts of a face, and what the detector takes for eyes in backgrounds."""
        shown = []
        for draw in rng.random(2):
            shift = rng.choice(_NOT_EYES) + complex(*rng.normal(0, 0.06, 2).clip(-0.12, 0.12))
            face = self._photograph(rng, shift)
            patch, (first, second) = face.image, face.eyes
            if draw < 0.1:
                patch = self._material.texture(rng, patch.shape[::-1])
            elif draw < 0.55:
                image, (a, b) = self._material.lookalikes.pick(rng)
                centre = (a + b) / 2 + (b - a) * STRIP_DROP * 1j
                patch = cut(image, Window(centre, (b - a) / abs(second - first), patch.shape[::-1]))
            middle = complex(*patch.shape[::-1]) / 2 - (second - first) * STRIP_DROP * 1j
            moved = middle - (first + second) / 2
            points = face.points + np.array([moved.real, moved.imag])
            shown.append((replace(face, image=patch, points=points, covered=np.ones(2, bool)), rng.random()))
        return shown

    def _disturbed(self, rng: Rng, face: Example, share: float) -> Example:
        draw, size_wh = rng.random() / share, face.image.shape[::-1]
        if draw < 0.3:
            eye = int(rng.integers(2))
            skin = rng.random() < 0.5
            texture = self._photograph(rng, 0.75j).image if skin else self._material.texture(rng, size_wh)
            cover_eye(rng, face.image, face, eye, np.asarray(cv2.resize(texture, size_wh), np.uint8))
            return replace(face, covered=face.covered | (np.arange(2) == eye))
        if draw < 0.46:
            cover = cover_lower_face if draw < 0.39 else cover_brows
            cover(rng, face.image, face, self._material.texture(rng, size_wh))
        elif draw < 0.56:
            return replace(face, image=overexpose(rng, face.image))
        elif draw < 0.85:
            return face.dazzled(rng, reflect_lamp) if draw < 0.64 else face.dazzled(rng)
        elif draw < 1:
            return face.smeared(rng)
        return face


def _size_wh(apart_px: float) -> tuple[int, int]:
    width, height = np.rint(_SPANS * apart_px).astype(int).tolist()
    return width, height


def _levelled(face: Example, rng: Rng, shift: complex) -> Example:
    """At about its own scale, so that a large, sharp face stays one."""
    apart_px = float(np.clip(abs(face.eyes[1] - face.eyes[0]), *_APART_PX))
    middle = STRIP_DROP * 1j + shift
    return face.levelled(middle, apart_px=apart_px, size_wh=_size_wh(apart_px), mirror=rng.random() < 0.5)
