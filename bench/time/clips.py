"""The frames that every row is timed on.

`face.jpg` is the US Navy's public-domain photograph of Grace Hopper. It is kept here because an
installed daemon does not have the demo's dependencies.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Image
from edge.errors import PupildError
from edge.sources.feed import Feed
from edge.sources.files import is_video, read_image, read_video
from edge.sources.settings import CameraSettings

_CAMERA_TIMEOUT_S = 10


def _noisy(image: Image, rng: np.random.Generator) -> Image:
    return np.asarray(
        cv2.add(image, rng.standard_normal(image.shape, np.float32) * 2, dtype=cv2.CV_8U), np.uint8
    )


def swaying_face(size_wh: tuple[int, int], *, upper_body: bool = False) -> Iterator[Image]:
    """A swaying face with sensor noise. With `upper_body`, the picture moves but shows no face."""
    photo = read_image(Path(__file__).with_name("face.jpg"))
    photo = photo[300:] if upper_body else photo
    rng, (width, height) = np.random.default_rng(0), size_wh
    for time_s in np.arange(0, 600, 1 / 30):
        shift = (0, 0, width / 2 - 256 + 0.08 * height * math.sin(1.5 * time_s)), (0, 0, height / 2 - 240)
        matrix = np.add(cv2.getRotationMatrix2D((256, 240), 6 * math.sin(1.1 * time_s), height / 480), shift)
        yield _noisy(np.asarray(cv2.warpAffine(photo, matrix, size_wh, borderValue=(60,)), np.uint8), rng)


def still_room() -> Iterator[Image]:
    room, rng = next(swaying_face((640, 480), upper_body=True)), np.random.default_rng(1)
    while True:
        yield _noisy(room, rng)


def from_source(source: str) -> Iterator[Image]:
    if is_video(Path(source)):
        yield from (frame.image for frame in read_video(source))
        return
    with closing(Feed(CameraSettings(source=source))) as feed:
        while frame := feed.next(_CAMERA_TIMEOUT_S):
            yield frame.image
        raise PupildError(f"no frames from {source}: {feed.detail}")


def save(frames: Iterable[Image], count: int, folder: Path) -> str:
    """Write the clip for the workers to read, and return its frame size."""
    folder.mkdir()
    for seq, frame in enumerate(islice(frames, count)):
        np.save(folder / f"{seq:06}.npy", frame)
    return f"{frame.shape[1]}×{frame.shape[0]}"
