"""A network camera. JPEGs over HTTP are read here, and any other stream by OpenCV's FFmpeg."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np

from edge.errors import PupildError
from edge.sources.camera import Camera
from edge.sources.frame import NO_PICTURE, Frame
from edge.sources.http_camera import HttpCamera, NotJpegError
from edge.sources.playback import in_real_time
from edge.sources.settings import CameraSettings
from edge.sources.video import check_size, from_bgr, silence_opencv, size_of, square_pixels
from edge.sources.webcam import describe, stated_rate

MAX_LATE_S = 0.5
CATCH_UP_S = 3.0
"""A stream that stays late for this long is opened afresh, which drops what the network has queued."""
_CLOCK_DRIFT = 0.001
_VIDEO_SUFFIXES = (".m3u8", ".ts", ".flv", ".mp4", ".mkv", ".webm")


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
        # A camera may send each picture several times, and an encoder repeats one until its next key frame.
        self.frozen_after_s = settings.timeout_s
        # A read must give up before the feed takes its silence for a hang.
        self._timeout_s = 0.8 * settings.timeout_s
        url = urlsplit(settings.source)
        may_be_jpeg = url.scheme.startswith("http") and Path(url.path).suffix not in _VIDEO_SUFFIXES
        self._http = HttpCamera(settings, self._timeout_s) if may_be_jpeg else None

    def frames(self) -> Iterator[Frame]:
        if self._http:
            with suppress(NotJpegError):
                for frame in self._http.frames(self.pace):
                    self.mode = self._http.mode
                    yield frame
                return
        yield from self._video()

    def _video(self) -> Iterator[Frame]:
        name, (scheme, _, rest) = self._settings.name, self._settings.source.partition(":")
        timeout_ms = round(1000 * self._timeout_s)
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
            check_size(*size_of(capture), name)
            self.mode = describe(capture, stated_rate(capture))
            to_square, is_file = square_pixels(capture), capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1
            for frame in (in_real_time if is_file else self._timely)(_grabbed(capture)):
                if self.pace.wants(frame.time_s):
                    grey = np.asarray(to_square(from_bgr(capture.retrieve()[1])), np.uint8)
                    yield Frame(grey, frame.seq, frame.time_s, lossy=True)
        finally:
            capture.release()

    def _timely(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        clock, timely_s = StreamClock(), time.monotonic()
        for frame in frames:
            now_s = time.monotonic()
            time_s = clock.captured_s(frame.time_s, now_s)
            if now_s - time_s <= MAX_LATE_S:
                timely_s = now_s
                yield frame.at(frame.seq, time_s)
            elif now_s - timely_s > min(CATCH_UP_S, self._settings.timeout_s / 2):
                raise PupildError(f"{self._settings.name}: the stream is late; try a smaller one")


def _grabbed(capture: cv2.VideoCapture) -> Iterator[Frame]:
    """Each is decoded, since the next may build on it, but its picture is left in the capture."""
    for seq, _ in enumerate(iter(capture.grab, False)):
        yield Frame(NO_PICTURE, seq, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
