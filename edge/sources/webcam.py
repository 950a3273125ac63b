"""A webcam by its index on macOS and Windows, and what is asked of a webcam on any system."""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import count

import cv2
import numpy as np

from edge.errors import PupildError
from edge.sources.camera import Camera
from edge.sources.frame import Frame
from edge.sources.settings import DEFAULT_FPS, CameraSettings
from edge.sources.video import from_bgr, silence_opencv, size_of

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
SIZES_WH = ((1280, 720), (960, 540), (800, 448), (640, 480))
"""In order of choice. USB 2 carries uncompressed 720p at only 10 FPS."""
ENOUGH_FPS = 25
_SAME_RATE = 0.85
"""In dim light every size is as slow, give or take the error of timing it."""
_TIMED_FRAMES = 7


def negotiate(
    capture: cv2.VideoCapture, settings: CameraSettings, rate_of: Callable[[cv2.VideoCapture], float]
) -> None:
    """Leave the camera at the size that was set, or else at the largest that is fast enough."""
    fps = settings.fps or DEFAULT_FPS
    rates: dict[tuple[int, int], float] = {}
    for size_wh in [settings.size] if settings.size else SIZES_WH:
        _ask_for(capture, size_wh, fps)
        rates[size_wh] = rate_of(capture)
        if rates[size_wh] >= min(fps, ENOUGH_FPS) - 0.5:
            break
    else:
        nearly_best = _SAME_RATE * max(rates.values())
        _ask_for(capture, next(size_wh for size_wh, rate in rates.items() if rate >= nearly_best), fps)
    # Autofocus hunts as the head moves, and each step of the lens shifts the image.
    capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)


def stated_rate(capture: cv2.VideoCapture) -> float:
    return max(0.0, capture.get(cv2.CAP_PROP_FPS))


def timed_rate(capture: cv2.VideoCapture) -> float:
    """DirectShow states the rate that was asked for, whatever the camera gives. Its `grab` does not wait."""
    times_s = [time.perf_counter() for _ in range(_TIMED_FRAMES) if capture.read()[0]]
    gaps_s = np.diff(times_s[1:])
    return 1 / max(float(np.median(gaps_s)), 0.001) if len(gaps_s) else 0.0


def describe(capture: cv2.VideoCapture, fps: float) -> str:
    tag = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
    return "{}×{} {} at {:.3g} FPS".format(
        *size_of(capture), tag.decode() if tag.isalnum() else "frames", fps
    )


def _ask_for(capture: cv2.VideoCapture, size_wh: tuple[int, int], fps: float) -> None:
    # V4L2 chooses a size within the format, and DirectShow forgets the format at each other change.
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size_wh[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size_wh[1])
    capture.set(cv2.CAP_PROP_FPS, fps)
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)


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
            rate_of = timed_rate if sys.platform == "win32" else stated_rate
            negotiate(capture, self._settings, rate_of)
            self.mode = describe(capture, rate_of(capture))
            for seq in count():
                found, image = capture.read()
                if not found:
                    raise PupildError(f"{name}: the camera gives no frames; is it still plugged in?")
                if self.pace.wants(now_s := time.monotonic()):
                    yield Frame(np.asarray(from_bgr(image), np.uint8), seq, now_s)
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        silence_opencv()
        # Windows' default, Media Foundation, can take longer to open a camera than the feed waits.
        backend = cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY
        return cv2.VideoCapture(int(self._settings.source), backend)
