"""A network camera's RTSP or HTTP stream, through OpenCV's FFmpeg."""

import math
import time
from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np

from edge.errors import PupildError
from edge.sources import mjpeg
from edge.sources.camera import Camera
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time
from edge.sources.settings import CameraSettings
from edge.sources.video import check_size, from_bgr, silence_opencv, square_pixels
from edge.sources.webcam import MJPG, describe

MAX_LATE_S = 0.5
CATCH_UP_S = 3.0
"""A stream that stays late for this long is opened afresh, which drops what the network has queued."""
_CLOCK_DRIFT = 0.001
_WAITED_S = 0.002


class StreamClock:
    """Places a stream's own times on ours, by the frame that came soonest."""

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._arrived_s, self._position_s = 0.0, -math.inf

    def captured_s(self, position_s: float, arrived_s: float) -> float:
        if position_s <= self._position_s:  # Bare H.264 has no times, and a camera's may start again.
            self._offset_s = math.inf
        self._position_s = position_s
        drift_s, self._arrived_s = _CLOCK_DRIFT * abs(arrived_s - self._arrived_s), arrived_s
        self._offset_s = min(self._offset_s + drift_s, arrived_s - position_s)
        return position_s + self._offset_s


class Stream(Camera):
    """Its errors name the host alone, as the rest of the URL may hold a password."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        # An encoder repeats a quiet scene, until its next key frame.
        self.frozen_after_s = settings.timeout_s

    def frames(self) -> Iterator[Frame]:
        name, (scheme, _, rest) = self._settings.name, self._settings.source.partition(":")
        # FFmpeg must give up before the feed takes its silence for a hang.
        timeout_ms = round(800 * self._settings.timeout_s)
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 2 * timeout_ms,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: timeout_ms,
            cv2.CAP_PROP_N_THREADS: 1,  # Each further thread holds back a frame.
        }
        silence_opencv()
        capture = cv2.VideoCapture(
            f"{scheme.lower()}:{rest}", cv2.CAP_FFMPEG, [item for pair in options.items() for item in pair]
        )
        try:
            if not capture.isOpened():
                raise PupildError(f"{name}: no video; check the address, the path and the login")
            check_size(capture, name)
            self.mode = describe(capture)
            if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:  # A file on a web server.
                yield from in_real_time(_decoded(capture))
            elif name.startswith("http") and capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
                yield from _newest_jpegs(capture)
            else:
                yield from self._timely(capture)
        finally:
            capture.release()

    def _timely(self, capture: cv2.VideoCapture) -> Iterator[Frame]:
        clock, timely_s = StreamClock(), time.monotonic()
        for frame in _decoded(capture):
            now_s = time.monotonic()
            time_s = clock.captured_s(frame.time_s, now_s)
            if now_s - time_s <= MAX_LATE_S:
                timely_s = now_s
                yield frame.at(frame.seq, time_s)
            elif now_s - timely_s > min(CATCH_UP_S, self._settings.timeout_s / 2):
                raise PupildError(f"{self._settings.name}: the stream is late; try a smaller one")


def _newest_jpegs(capture: cv2.VideoCapture) -> Iterator[Frame]:
    """JPEGs over HTTP have no times, but one that needed no waiting for has been queued, and is skipped."""
    capture.set(cv2.CAP_PROP_FORMAT, -1)
    given_s = -math.inf
    for seq in count():
        idle_s = time.monotonic() - time.thread_time()
        found, jpeg = capture.read()
        if not found:
            return
        now_s = time.monotonic()
        newest = now_s - time.thread_time() - idle_s > _WAITED_S
        if (newest or now_s - given_s > MAX_LATE_S) and (image := mjpeg.decode(jpeg.tobytes())) is not None:
            yield Frame(image, seq, given_s := now_s)


def _decoded(capture: cv2.VideoCapture) -> Iterator[Frame]:
    to_square = square_pixels(capture)
    for seq in count():
        found, image = capture.read()
        if not found:
            return
        grey = np.asarray(to_square(from_bgr(image)), np.uint8)
        yield Frame(grey, seq, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, lossy=True)
