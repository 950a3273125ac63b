"""A webcam by its index on macOS and Windows, and what is asked of a webcam on any system."""

import sys
import time
from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np

from edge.errors import PupildError
from edge.sources.camera import Camera
from edge.sources.frame import Frame
from edge.sources.settings import DEFAULT_FPS, CameraSettings
from edge.sources.video import from_bgr, silence_opencv

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
SIZES_WH = ((1280, 720), (960, 540), (800, 448), (640, 480))
"""In order of choice. USB 2 carries uncompressed 720p at only 10 FPS."""
ENOUGH_FPS = 25


def negotiate(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    """Leave the camera at the size that was set, or else at the largest that is fast enough."""
    fps = settings.fps or DEFAULT_FPS
    rates: dict[tuple[int, int], float] = {}
    for size_wh in [settings.size] if settings.size else SIZES_WH:
        rates[size_wh] = _ask_for(capture, size_wh, fps)
        if rates[size_wh] >= min(fps, ENOUGH_FPS) - 0.5:
            break
    else:
        _ask_for(capture, max(rates, key=rates.__getitem__), fps)
    # Autofocus hunts as the head moves, and each step of the lens shifts the image.
    capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)


def describe(capture: cv2.VideoCapture) -> str:
    tag = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
    size = f"{capture.get(cv2.CAP_PROP_FRAME_WIDTH):g}×{capture.get(cv2.CAP_PROP_FRAME_HEIGHT):g}"
    return f"{size} {tag.decode() if tag.isalnum() else 'frames'} at {capture.get(cv2.CAP_PROP_FPS):g} FPS"


def _ask_for(capture: cv2.VideoCapture, size_wh: tuple[int, int], fps: float) -> float:
    """The rate that the driver then promises."""
    # V4L2 chooses a size within the format, and DirectShow forgets the format at each other change.
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size_wh[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size_wh[1])
    capture.set(cv2.CAP_PROP_FPS, fps)
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    return capture.get(cv2.CAP_PROP_FPS)


class Webcam(Camera):
    reopens_when_frozen = True

    def __init__(self, settings: CameraSettings) -> None:
        if not settings.source.isdecimal():
            raise PupildError(f"{settings.source}: on this system, name a webcam by its index, such as 0")
        self._settings = settings
        if sys.platform == "darwin":
            self._open().release()  # macOS asks the user's leave only when the main thread opens a camera.

    def frames(self) -> Iterator[Frame]:
        name, capture = f"webcam {self._settings.source}", self._open()
        try:
            if not capture.isOpened():
                raise PupildError(
                    f"{name}: there is no such camera, another program has it, "
                    "or the system's privacy settings keep it from this terminal"
                )
            negotiate(capture, self._settings)
            self.mode = describe(capture)
            for seq in count():
                found, image = capture.read()
                if not found:
                    raise PupildError(f"{name}: the camera gives no frames; is it still plugged in?")
                yield Frame(np.asarray(from_bgr(image), np.uint8), seq, time.monotonic())
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        silence_opencv()
        # Windows' default, Media Foundation, can take longer to open a camera than the feed waits.
        backend = cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY
        return cv2.VideoCapture(int(self._settings.source), backend)
