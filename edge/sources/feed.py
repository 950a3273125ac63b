"""The newest frame of a source, captured on a thread of its own."""

import threading
from pathlib import Path

from edge.sources.frame import CameraError, CameraState, Frame, Source
from edge.sources.settings import PICAMERA, CameraSettings

RETRY_S = 1.0
OPENING_TIMEOUTS = 4
"""The first frame may take this many time-outs: a Pi loads libcamera from an SD card."""
CLOSE_S = 1.0


def open_source(settings: CameraSettings) -> Source:
    """The source that `settings.source` names. Cameras are not touched yet; files are checked."""
    if match := PICAMERA.fullmatch(settings.source):
        from edge.sources.picamera import PiCamera

        return PiCamera(int(match[1] or 0), settings)
    path = Path(settings.source)
    if settings.source.startswith("/dev/") and not settings.source.startswith("/dev/shm/"):
        from edge.sources.v4l2 import UsbCamera

        return UsbCamera(path, settings)
    from edge.sources.playback import Playback

    return Playback(path, settings)


class Feed:
    """Holds one frame at most, so a slow reader drops frames and never falls behind.

    A source that fails or ends is opened again every second, and `seq` carries on. One that hangs cannot be
    mended from inside the process: `state` says so, and the caller should exit.
    """

    def __init__(self, settings: CameraSettings, source: Source | None = None) -> None:
        self._settings = settings
        self._source = open_source(settings) if source is None else source
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._capture, name="capture", daemon=True)
        self._frame: Frame | None = None
        self._silent_s = 0.0
        self._limit_s = settings.timeout_s * OPENING_TIMEOUTS
        self.state: CameraState = "ok"
        self.detail = ""
        """Why `state` is not "ok", in one line."""

    def next(self, timeout_s: float) -> Frame | None:
        """The newest frame not yet taken, or None if none comes in time. The first call starts capture."""
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()
            if self._frame is None and not self._changed.wait(timeout_s):
                # Only time spent waiting counts, so a process that was suspended does not blame its camera.
                self._silent_s += timeout_s
                if self._frame is None and self._silent_s >= self._limit_s:
                    self.detail = f"{self._settings.source} has given no frame for {self._limit_s:g} s"
                    self.state = "hung"
            frame, self._frame = self._frame, None
        return frame

    def close(self) -> None:
        """Release the source. A hung one is left to the end of the process."""
        self._closed.set()
        if self._thread.is_alive() and self.state != "hung":
            self._thread.join(CLOSE_S)

    def _capture(self) -> None:
        next_seq = 0
        while not self._closed.is_set() and self.state != "hung":
            first_seq = next_seq
            state: CameraState = "missing"
            try:
                for frame in self._source.frames():
                    if self._closed.is_set():
                        return
                    next_seq = first_seq + frame.seq + 1
                    self._offer(Frame(frame.image, next_seq - 1, frame.time_s))
                detail = f"{self._settings.source} stopped giving frames"
            except CameraError as error:
                state, detail = error.state, str(error)
            except Exception as error:  # Drivers raise anything, and a dead thread would say nothing.
                detail = " ".join(str(error).split()) or repr(error)
            with self._changed:
                self.detail, self.state = detail, state
                self._silent_s, self._limit_s = -RETRY_S, self._settings.timeout_s * OPENING_TIMEOUTS
            self._closed.wait(RETRY_S)

    def _offer(self, frame: Frame) -> None:
        with self._changed:
            self._frame = frame
            self.state, self.detail = "ok", ""
            self._silent_s, self._limit_s = 0.0, self._settings.timeout_s
            self._changed.notify()
