"""Short films put together from real pictures, with the noise that a camera adds to each frame."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.gaze.sets import Sets
from edge import Tracker
from edge.arrays import Image
from edge.gaze.settings import GazeSettings
from edge.sample import Sample
from edge.sources.files import read_video
from edge.vision.crop import grey

BOTH = GazeSettings(select_by="both")
_NOISE, _PATTERNS = 2.0, 4
_BEFORE, _AFTER = 1, 3
"""The frames by which a labelled blink is widened, since the labels lead the video."""
_LEAD_IN = 8
_FULL_RATE_FPS = 25


class Shot(NamedTuple):
    image: Image
    seconds: float
    frozen: bool = False
    """The camera sends one frame over and over."""


class Blink(NamedTuple):
    """The widest frame just before a real blink, and its most shut one."""

    opened: Image
    shut: Image
    sharp: bool
    """From a clip at the full frame rate. In a slower one, the frame is mostly half open or blurred."""


@cache
def _tracker() -> Tracker:
    return Tracker(live=True)


def tracked(frames: Iterable[tuple[Image, float]]) -> list[Sample]:
    tracker = _tracker()
    tracker.reset()
    return [tracker.process(image, time_s) for image, time_s in frames]


def filmed(shots: Iterable[Shot], fps: float) -> list[Sample]:
    """The shots in turn, through the tracker."""
    return tracked(_frames(shots, fps))


def eyes_in(image: Image) -> tuple[complex, complex] | None:
    (sample,) = tracked([(image, 0.0)])
    left, right = sample.left, sample.right
    return (complex(left.x, left.y), complex(right.x, right.y)) if left and right else None


def frames_of(path: Path) -> Iterator[tuple[Image, float]]:
    return ((frame.image, frame.time_s) for frame in read_video(path))


def widened(blink: tuple[int, int]) -> range:
    return range(max(blink[0] - _BEFORE, 0), blink[1] + _AFTER + 1)


def real_blinks(sets: Sets) -> list[Blink]:
    blinks = []
    for clip, samples in zip(sets.clips, sets.tracked_clips, strict=True):
        openness = [
            np.mean([eye.openness or 0 for eye in (it.left, it.right) if eye] or [0.5]) for it in samples
        ]
        pairs = [
            (
                max(range(max(first - _LEAD_IN, 0), first + 1), key=openness.__getitem__),
                min(
                    (index for index in widened((first, last)) if index < len(samples)),
                    key=openness.__getitem__,
                ),
            )
            for first, last in clip.blinks
        ]
        wanted = {index for pair in pairs for index in pair}
        images = {index: grey(image) for index, image in enumerate(clip.images()) if index in wanted}
        sharp = len(clip.times_s) / clip.times_s[-1] >= _FULL_RATE_FPS
        blinks += [Blink(images[opened], images[shut], sharp) for opened, shut in pairs]
    return blinks


def _frames(shots: Iterable[Shot], fps: float) -> Iterator[tuple[Image, float]]:
    tick, end_s = 0, 0.0
    for image, seconds, frozen in shots:
        end_s += seconds
        noises = _noises(image.shape)[: 1 if frozen else None]
        noisy = [np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U), np.uint8) for noise in noises]
        while (tick + 0.5) / fps < end_s:
            yield noisy[tick % len(noisy)], tick / fps
            tick += 1


@cache
def _noises(shape: tuple[int, ...]) -> NDArray[np.int16]:
    return np.random.default_rng(0).normal(0, _NOISE, (_PATTERNS, *shape)).round().astype(np.int16)
