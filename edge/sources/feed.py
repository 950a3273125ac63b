"""The newest frame of a source, captured on a thread of its own."""

import sys
import threading
import time
from pathlib import Path

from edge.protocol.messages import Exposure
from edge.protocol.state import CameraState
from edge.sample import Sample
from edge.sources.camera import Camera
from edge.sources.exposure import FaceExposure
from edge.sources.frame import CameraError, Frame, Source, keep_freed_memory
from edge.sources.picamera import PiCamera
from edge.sources.playback import Playback
from edge.sources.screening import Screening
from edge.sources.settings import CameraSettings
from edge.sources.webcam import Webcam

RETRY_S = 1.0
OPENING_TIMEOUTS = 4
"""The first frame may take this many time-outs: a Pi's sensor is tried in each of its modes."""
CLOSE_S = 1.0
_DETAILS = {
    "ok": "",
    "frozen": "{} keeps giving the same picture",
    "covered": "{} gives a blank picture: the lens is covered, or there is no light",
}


def open_source(settings: CameraSettings) -> Source:
    """The source that `settings.source` names. Cameras are not opened yet; files are checked."""
    if settings.kind == "webcam" and sys.platform == "linux":
        from edge.sources.v4l2 import UsbCamera

        return UsbCamera(settings)
    if settings.kind == "file":
        return Playback(Path(settings.source), settings)
    if settings.kind == "picamera":
        return PiCamera(settings)
    if settings.kind == "webcam":
        return Webcam(settings)
    from edge.sources.stream import Stream

    return Stream(settings)


class Feed:
    """Holds one frame at most, so a slow reader drops frames and never falls behind.

    A source that fails or ends is opened again every second, and `seq` carries on. One that hangs cannot be
    mended from inside the process: `state` says so, and the caller should exit. Frames that `Screening`
    withholds take no `seq`, and reach the reader only as a wait.
    """

    def __init__(self, settings: CameraSettings, source: Source | None = None, rotation: int = 0) -> None:
        keep_freed_memory()
        self._settings = settings
        self._source = open_source(settings) if source is None else source
        self._camera = self._source if isinstance(self._source, Camera) else Camera()
        self._screening = Screening(self._camera.frozen_after_s)
        self._exposure = FaceExposure(rotation)
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._capture, name="capture", daemon=True)
        self._frame: Frame | None = None
        self._next_seq = 0
        self._woken = False
        self._heard_s = self._silent_s = 0.0
        self._limit_s = settings.timeout_s * OPENING_TIMEOUTS
        self.fov_deg = self._camera.fov_deg
        """Along the frame's longer side, with the lens and the zoom counted where they are known."""
        self.state: CameraState = "starting"
        self.detail = ""
        """What is wrong, in one line."""

    @property
    def mode(self) -> str:
        """What an open camera was set to, for a bug report."""
        return self._camera.mode

    @property
    def exposure(self) -> Exposure | None:
        return self._camera.exposure if self.state == "ok" else None

    def next(self, timeout_s: float) -> Frame | None:
        """The newest frame not yet taken, or None if none comes in time. The first call starts capture."""
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()
            start_s = time.monotonic()
            self._changed.wait_for(lambda: self._frame or self._woken, timeout_s)
            # Only time spent waiting counts, so a process that was suspended does not blame its camera.
            self._silent_s += min(time.monotonic() - max(start_s, self._heard_s), timeout_s)
            if self._frame is None and self._silent_s >= self._limit_s:
                self.detail = f"{self._settings.name} has given no frame for {self._limit_s:g} s"
                self.state = "hung"
            frame, self._frame, self._woken = self._frame, None, False
        return frame

    def wake(self) -> None:
        """From any thread: end the wait of this call of `next`, or else of the following one."""
        with self._changed:
            self._woken = True
            self._changed.notify()

    def expose_for(self, frame: Frame, sample: Sample) -> None:
        """Say what the tracker found in a frame, so that the camera can serve the eyes."""
        self._camera.exposure_ev = self._exposure.update(frame.image, sample)
        if sample.status == "tracking":
            with self._changed:
                self._screening.saw_face()

    def close(self) -> None:
        """Release the source. A hung one is left to the end of the process."""
        self._closed.set()
        if self._thread.is_alive() and self.state != "hung":
            self._thread.join(CLOSE_S)

    def _capture(self) -> None:
        while not self._closed.is_set() and self.state != "hung":
            try:
                state, detail = self._play()
            except CameraError as error:
                state, detail = error.state, str(error)
            except Exception as error:  # Drivers raise anything, and a dead thread would say nothing.
                state, detail = "missing", " ".join(str(error).split()) or repr(error)
            with self._changed:
                self.detail, self.state = detail, state
                self._silent_s, self._limit_s = -RETRY_S, self._settings.timeout_s * OPENING_TIMEOUTS
            self._closed.wait(RETRY_S)

    def _play(self) -> tuple[CameraState, str]:
        """One opening of the source, and why it ended."""
        first_seq, passed_s = self._next_seq, None
        for frame in self._source.frames():
            if self._closed.is_set():
                break
            with self._changed:
                passed, image = self._screening.passes(frame), self._screening.last
                # A file may show one picture on purpose. As an exact repeat, it still selects nothing.
                still_file = self._screening.state == "frozen" and isinstance(self._source, Playback)
                if image is not None and (passed or still_file):
                    self._frame = Frame(image, first_seq + frame.seq, frame.time_s)
                    self._next_seq = self._frame.seq + 1
                    self._changed.notify()
                else:
                    first_seq -= 1
                if self.state != self._screening.state:
                    self.state = self._screening.state
                    self.detail = _DETAILS[self.state].format(self._settings.name)
                self._heard_s, self._silent_s, self._limit_s = time.monotonic(), 0.0, self._settings.timeout_s
            if passed or passed_s is None:
                passed_s = frame.time_s
            elif self._camera.reopens_when_frozen and frame.time_s - passed_s >= self._settings.timeout_s:
                return self.state, self.detail
        return "missing", f"{self._settings.name} stopped giving frames"
