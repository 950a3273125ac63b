"""Copies of the inputs with the pupils marked on them, for `pupild detect --draw`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Image
from edge.errors import PupildError
from edge.sample import Sample

_LEFT_BGR, _RIGHT_BGR, _STATUS_BGR = (0, 160, 255), (255, 200, 0), (0, 0, 255)
_SUBPIXEL_BITS = 4
_MAX_STEM_BYTES = 200


def draw(grey: Image, sample: Sample) -> Image:
    """A BGR copy: a ring round each open pupil, a bar across each shut eye, or why there are none."""
    canvas = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    line = max(1, round(max(grey.shape) / 640))
    one = 1 << _SUBPIXEL_BITS
    radius = 5 * line * one
    for eye, colour in ((sample.left, _LEFT_BGR), (sample.right, _RIGHT_BGR)):
        if eye is None:
            continue
        x, y = round(eye.x * one), round(eye.y * one)
        if eye.state == "closed":
            cv2.line(canvas, (x - radius, y), (x + radius, y), colour, line, cv2.LINE_AA, _SUBPIXEL_BITS)
        else:
            cv2.circle(canvas, (x, y), radius, colour, line, cv2.LINE_AA, _SUBPIXEL_BITS)
            cv2.circle(canvas, (x, y), line * one, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    if sample.status != "tracking":
        place = (8 * line, 20 * line)
        cv2.putText(canvas, sample.status, place, cv2.FONT_HERSHEY_SIMPLEX, line / 2, _STATUS_BGR, line)
    return np.asarray(canvas, np.uint8)


class Drawings:
    """Writes NAME.jpg for an image and NAME/000000.jpg onward for a video, and replaces nothing.

    A name that is taken, by an input, an earlier run or an input of the same name, becomes NAME-2 and so on.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers: dict[str, Iterator[int]] = {}
        self._video_folder = folder
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)

    def save_still(self, source: Path, grey: Image, sample: Sample) -> None:
        jpeg = _encode(source, grey, sample)
        with self._writing():
            for name in self._names(source):
                with suppress(FileExistsError), (self._folder / f"{name}.jpg").open("xb") as file:
                    file.write(jpeg)
                    return

    def save_frame(self, source: Path, seq: int, grey: Image, sample: Sample) -> None:
        with self._writing():
            if seq == 0:
                for name in self._names(source):
                    with suppress(FileExistsError):
                        self._video_folder = self._folder / name
                        self._video_folder.mkdir()
                        break
            (self._video_folder / f"{seq:06}.jpg").write_bytes(_encode(source, grey, sample))

    def _names(self, source: Path) -> Iterator[str]:
        stem = os.fsdecode(os.fsencode(source.stem)[:_MAX_STEM_BYTES])
        for number in self._numbers.setdefault(stem, count(1)):
            yield stem if number == 1 else f"{stem}-{number}"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise PupildError(f"cannot write drawings in {self._folder}: {error.strerror}") from error


def _encode(source: Path, grey: Image, sample: Sample) -> bytes:
    done, jpeg = cv2.imencode(".jpg", draw(grey, sample))
    if not done:
        raise PupildError(f"{source}: too wide or high to draw as a JPEG")
    return jpeg.tobytes()
