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
_MAX_VIDEO_SIDE_PX = 8192
_PLANAR = {cv2.VideoWriter.fourcc(*tag) for tag in ("I420", "Y42B", "444P", "NV12", "Y800")}
"""Pixel formats whose first plane is 8-bit luma."""
_ONE_THREAD_PIXELS = 1280 * 720
"""One core decodes this in real time, for less CPU and memory than several."""
_WHOLE_SHARE = 0.9
_MAX_STRETCH = 3
"""A pixel that is stated to be longer than this is a damaged header."""
_FULL_RANGE = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)
"""On a Cortex-A72 a table takes under half the instructions of the arithmetic."""
_TS_PACKET_BYTES = (188, 192, 204)


def silence_opencv() -> None:
    """Failures reach the user as our own one-line errors; OpenCV and FFmpeg would add lines every frame."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # It moved after OpenCV 4.11.


def decode(path: Path, paced: bool, wanted: Callable[[], bool]) -> Iterator[Frame]:
    capture, to_grey = _open_grey(path, paced)
    to_square = square_pixels(capture)
    step_s = 1 / (capture.get(cv2.CAP_PROP_FPS) or 30)
    time_s = -step_s
    for seq in count():
        # Bare streams, such as rpicam-vid's .h264, have no timestamps.
        stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time_s = stamp_s if stamp_s > time_s else time_s + step_s
        if not seq or wanted():
            image = np.asarray(to_square(to_grey(capture.retrieve()[1])), np.uint8)
        yield Frame(image, seq, time_s, lossy=True)
        if not capture.grab():
            break
    # The stated count is a guess in some formats, and includes the hidden frames of a trimmed clip.
    stated = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    reached = max(seq, time_s / step_s) + 1
    if reached + 1 < _WHOLE_SHARE * stated and _count_packets(path) < _WHOLE_SHARE * stated:
        raise PupildError(f"{path}: damaged video: it ends at {time_s:.1f} s of {stated * step_s:.1f} s")
    if _stops_midway(path):
        raise PupildError(f"{path}: damaged video: it is cut short at {time_s:.1f} s")


def size_of(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def check_size(width: int, height: int, name: object) -> None:
    if width * height > MAX_VIDEO_PIXELS or max(width, height) > _MAX_VIDEO_SIDE_PX:
        raise PupildError(f"{name}: frames are larger than the limit of 8192×4320")


def square_pixels(capture: cv2.VideoCapture) -> Callable[[MatLike], MatLike]:
    """What stretches an anamorphic video's frames to the shape in which a player shows them."""
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180:
        across, down = down, across
    least = min(across, down)
    if not 0 < 1.01 * least < max(across, down) <= _MAX_STRETCH * least:
        return np.asarray
    return lambda image: cv2.resize(image, None, fx=across / least, fy=down / least)


def _stops_midway(path: Path) -> bool:
    """For the formats that state no length, but whose last bytes show a cut."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(5)
        file.seek(max(0, size - 64))
        end = file.read()
    if start.startswith(b"GIF8"):
        return b"\0;" not in end[-8:]
    if path.suffix.lower().endswith("ts") and b"G" in (start[:1], start[4:]):
        return all(size % packet for packet in _TS_PACKET_BYTES)
    return start.startswith(b"\xff\xd8") and b"\xff\xd9" not in end


def stated_frames(path: Path) -> int:
    return max(0, int(_open(path).get(cv2.CAP_PROP_FRAME_COUNT)))


def _open_grey(path: Path, paced: bool) -> tuple[cv2.VideoCapture, Callable[[MatLike], MatLike]]:
    """A capture with its first frame grabbed, and the cheapest way from its frames to grey.

    The decoder's luma plane saves two colour conversions. OpenCV does not say whether it runs from 0 to 255
    or from 16 to 235, so the first frame is read both ways to find out.
    """
    colour = _open(path, cv2.CAP_PROP_N_THREADS, 1) if paced else _open(path)
    check_size(*size_of(colour), path)
    if not colour.grab():
        raise PupildError(f"{path}: not a video that can be decoded, or damaged")
    expected = from_bgr(colour.retrieve()[1])
    is_planar = colour.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) in _PLANAR
    colour.release()
    threads = (cv2.CAP_PROP_N_THREADS, 1) if paced and expected.size <= _ONE_THREAD_PIXELS else ()
    if not is_planar:
        colour = _open(path, *threads)
        colour.grab()
        return colour, from_bgr
    planar = _open(path, cv2.CAP_PROP_CONVERT_RGB, 0, *threads)
    luma = planar.read()[1]
    ways: list[Callable[[MatLike], MatLike]] = [np.asarray, from_video_range]
    return planar, min(ways, key=lambda way: cv2.norm(way(luma.copy()), expected, cv2.NORM_L1))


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


def from_bgr(image: MatLike) -> MatLike:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def from_video_range(luma: MatLike) -> MatLike:
    """Stretch luma that runs from 16 to 235 over 0 to 255, in place: fresh memory costs page faults."""
    return cv2.LUT(luma, _FULL_RANGE, dst=luma)
