"""Made-up scenes: portraits that come and go in a room, as posters, on screens or as people."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from bench.accuracy.labels import read_labels
from edge import Tracker
from edge.arrays import Image
from edge.demo import face as demo
from edge.gaze.settings import GazeSettings
from edge.policy.zones import Layout
from edge.protocol.messages import Visit
from edge.sample import Sample
from edge.sources.files import list_folder, read_image
from edge.visits.visits import Visits

_CUTOUT_SIZES = (3.4, 4.4)
_EYES_DOWN = 0.4
_WALL_LEVEL = 140


@dataclass(frozen=True, eq=False)
class Portrait:
    image: Image
    eyes: tuple[complex, complex]
    """Image-left first."""
    shut: Image | None = None


@dataclass(frozen=True)
class Figure:
    """`x`, `y` and `size` are the point between the pupils and their distance, in pixels."""

    portrait: Portrait
    x: float
    y: float
    size: float
    roll_deg: float = 0
    shut: bool = False
    hidden: bool = False
    """Something covers both eyes."""
    on_screen: bool = False
    offset: complex = 0
    """How far the face has swayed; a screen around it stays where it is."""

    def swaying(self, time_s: float) -> "Figure":
        """As someone standing does: by a fifth of the distance between their eyes."""
        phase = 2.5 * time_s
        return replace(self, offset=self.size * complex(0.2 * math.sin(phase), 0.1 * math.cos(phase)))

    def is_in(self, sample: Sample) -> bool:
        """Whether the sample is of this figure."""
        eyes = [complex(eye.x, eye.y) for eye in (sample.left, sample.right) if eye]
        centre = complex(self.x, self.y) + self.offset
        return bool(eyes) and abs(sum(eyes) / len(eyes) - centre) < 0.75 * self.size


Script: TypeAlias = Callable[[float], Iterable[Figure]]
"""Who is in view at each time, from back to front."""


@cache
def demo_portrait() -> Portrait:
    opened, shut = (demo.render(demo.Pose(closed=closed)) for closed in (False, True))
    return Portrait(opened.image, (complex(*opened.right), complex(*opened.left)), shut.image)


@cache
def london(data: Path) -> list[Portrait]:
    return [Portrait(read_image(one.path), one.pupils) for one in read_labels(data / "london/pupils.csv")]


def wall(size_wh: tuple[int, int] = (640, 480)) -> Image:
    return np.full(size_wh[::-1], _WALL_LEVEL, np.uint8)


def room(data: Path, index: int, size_wh: tuple[int, int]) -> Image:
    paths = list_folder(data / "backgrounds/val")
    return np.asarray(cv2.resize(read_image(paths[index % len(paths)]), size_wh), np.uint8)


def draw(background: Image, figures: Iterable[Figure]) -> Image:
    frame = background.copy()
    for figure in figures:
        if figure.on_screen:
            for margin, level in ((0.3, 15), (0, 170)):
                half = figure.size * complex(3.2 + margin, 2.6 + margin)
                _fill(frame, complex(figure.x, figure.y + 0.4 * figure.size), half, level)
        _paste(frame, figure)
        if figure.hidden:
            _fill(frame, complex(figure.x, figure.y) + figure.offset, figure.size * (1.1 + 0.45j), 120)
    return frame


def film(script: Script, seconds: float, background: Image, fps: float = 15) -> Iterator[tuple[Image, float]]:
    for seq in range(round(seconds * fps)):
        yield demo.with_noise(draw(background, script(seq / fps)), seq), seq / fps


def track(frames: Iterable[tuple[Image, float]], tracker: Tracker | None = None) -> list[Sample]:
    tracker = tracker or Tracker(live=True)
    return [tracker.process(image, time_s) for image, time_s in frames]


def visits_in(samples: Sequence[Sample]) -> list[Visit]:
    visits, layout = Visits(GazeSettings()), Layout()
    news = [one for sample in samples for one in visits.step(sample, sample.time_s, 0, None, layout)]
    return [one for one in (*news, *visits.close()) if isinstance(one, Visit)]


def _fill(frame: Image, centre: complex, half: complex, level: int) -> None:
    a, b = centre - half, centre + half
    cv2.rectangle(frame, (round(a.real), round(a.imag)), (round(b.real), round(b.imag)), (level,), -1)


def _paste(frame: Image, figure: Figure) -> None:
    """Blend an oval of the portrait into the part of the frame that it can reach."""
    centre, reach = complex(figure.x, figure.y) + figure.offset, 2.7 * figure.size
    left, top = max(0, int(centre.real - reach)), max(0, int(centre.imag - reach))
    part = frame[top : max(0, int(centre.imag + reach)), left : max(0, int(centre.real + reach))]
    if not part.size:
        return
    size = min(round(figure.size), 200)
    picture, weight, middle = _cutout(figure.portrait, figure.shut, size)
    matrix = cv2.getRotationMatrix2D((middle.real, middle.imag), -figure.roll_deg, figure.size / size)
    shift = centre - middle - complex(left, top)
    matrix[:, 2] += (shift.real, shift.imag)  # type: ignore[arg-type]
    layer, share = (cv2.warpAffine(plane, matrix, part.shape[::-1]) for plane in (picture, weight))
    part[:] = cv2.blendLinear(layer, part, share, 1 - share)


@cache
def _cutout(portrait: Portrait, shut: bool, size: int) -> tuple[Image, np.ndarray, complex]:
    """The head with its pupils `size` apart, its weights, and the point between the pupils."""
    image = portrait.shut if shut and portrait.shut is not None else portrait.image
    scale = size / abs(portrait.eyes[1] - portrait.eyes[0])
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    eyes = (sum(portrait.eyes) / 2 + 0.5 + 0.5j) * scale - (0.5 + 0.5j)
    width, height = (round(side * size) for side in _CUTOUT_SIZES)
    middle = complex(width - 1, height - 1) / 2 - (0.5 - _EYES_DOWN) * height * 1j
    picture = cv2.getRectSubPix(small, (width, height), (eyes.real, eyes.imag + (0.5 - _EYES_DOWN) * height))
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    weight = ((1 - np.hypot(across, down)) * 8).clip(0, 1).astype(np.float32)
    return np.asarray(picture, np.uint8), weight, middle
