"""Video decoding through OpenCV's FFmpeg."""

import os
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from edge.errors import PupildError
from edge.sources.frame import Frame

MAX_VIDEO_PIXELS = 8192 * 4320
_PLANAR = {cv2.VideoWriter.fourcc(*tag) for tag in ("I420", "Y42B", "444P", "NV12", "Y800")}
"""Pixel formats whose first plane is 8-bit luma."""
_WHOLE_SHARE = 0.9


def silence_opencv() -> None:
    """Failures reach the user as our own one-line errors; OpenCV and FFmpeg would add lines every frame."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # It moved after OpenCV 4.11.


def decode(path: Path) -> Iterator[Frame]:
    capture, to_grey = _open_grey(path)
    step_s = 1 / (capture.get(cv2.CAP_PROP_FPS) or 30)
    time_s = -step_s
    for seq in count():
        # Bare streams, such as rpicam-vid's .h264, have no timestamps.
        stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time_s = stamp_s if stamp_s > time_s else time_s + step_s
        yield Frame(np.asarray(to_grey(capture.retrieve()[1]), np.uint8), seq, time_s)
        if not capture.grab():
            break
    # The stated count is a guess in some formats, and includes the hidden frames of a trimmed clip.
    stated = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    reached = max(seq, time_s / step_s) + 1
    if reached + 1 < _WHOLE_SHARE * stated and _count_packets(path) < _WHOLE_SHARE * stated:
        raise PupildError(f"{path}: damaged video: it ends at {time_s:.1f} s of {stated * step_s:.1f} s")


def stated_frames(path: Path) -> int:
    return max(0, int(_open(path).get(cv2.CAP_PROP_FRAME_COUNT)))


def _open_grey(path: Path) -> tuple[cv2.VideoCapture, Callable[[MatLike], MatLike]]:
    """A capture with its first frame grabbed, and the cheapest way from its frames to grey.

    The decoder's luma plane saves two colour conversions. OpenCV does not say whether it runs from 0 to 255
    or from 16 to 235, so the first frame is read both ways to find out.
    """
    colour = _open(path)
    if colour.get(cv2.CAP_PROP_FRAME_WIDTH) * colour.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_VIDEO_PIXELS:
        raise PupildError(f"{path}: frames are larger than the limit of 8192×4320")
    if not colour.grab():
        raise PupildError(f"{path}: not a video that can be decoded, or damaged")
    if colour.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) not in _PLANAR:
        return colour, _from_bgr
    expected = _from_bgr(colour.retrieve()[1])
    colour.release()
    planar = _open(path, cv2.CAP_PROP_CONVERT_RGB, 0)
    luma = planar.read()[1]
    ways: list[Callable[[MatLike], MatLike]] = [np.asarray, from_video_range]
    return planar, min(ways, key=lambda way: cv2.norm(way(luma), expected, cv2.NORM_L1))


def _open(path: Path, *parameters: int) -> cv2.VideoCapture:
    silence_opencv()
    # An absolute path cannot be taken for one of FFmpeg's protocols, such as "concat:". A name that is not
    # UTF-8 would crash OpenCV, so that file goes by its descriptor.
    name = str(path.absolute())
    with path.open("rb") as file:
        capture = cv2.VideoCapture(
            name if name.isprintable() else f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG, parameters
        )
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def _count_packets(path: Path) -> int:
    return sum(1 for _ in iter(_open(path, cv2.CAP_PROP_FORMAT, -1).grab, False))


def _from_bgr(image: MatLike) -> MatLike:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def from_video_range(luma: MatLike) -> MatLike:
    """Stretch luma that runs from 16 to 235 over 0 to 255."""
    return cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)
