"""The newest frame of a source, captured on a thread of its own."""

import threading
import time
from collections import deque

from edge.protocol.messages import Exposure
from edge.protocol.state import CameraState
from edge.sample import Sample
from edge.sources.camera import Camera
from edge.sources.choice import find_camera, open_source
from edge.sources.exposure import FaceExposure
from edge.sources.frame import CameraError, Frame, Source, keep_freed_memory
from edge.sources.pace import IDLE_GAP_S, Pace
from edge.sources.playback import Playback
from edge.sources.screening import Screening
from edge.sources.settings import CameraSettings

RETRY_S = 1.0
OPENING_TIMEOUTS = 4
"""The first frame may take this many time-outs: a Pi's sensor is tried in each of its modes."""
CLOSE_S = 1.0
_FIRST_FRAMES = 8
"""After an opening this many are taken even when idle, to see whether the camera's lamp flashes."""
_DETAILS = {
    "ok": "",
    "frozen": "{} keeps giving the same picture",
    "covered": "{} gives a blank picture: the lens is covered, or there is no light",
}


class Feed:
    """Holds one frame at most, so a slow reader drops frames and never falls behind.

    A source that fails or ends is opened again every second, and `seq` carries on. One that hangs cannot be
    mended from inside the process: `state` says so, and the caller should exit. Frames that `Screening`
    withholds, or that are passed over while `idle`, take no `seq`.
    """

    def __init__(self, settings: CameraSettings, source: Source | None = None, rotation: int = 0) -> None:
        keep_freed_memory()
        self.settings = find_camera(settings) if source is None else settings
        """With the camera that was found in place of `auto`."""
        self._source = open_source(self.settings) if source is None else source
        self._camera = self._source if isinstance(self._source, Camera) else Camera()
        self._camera.pace = self._pace = Pace()
        self._screening = Screening(self._camera.frozen_after_s)
        self._exposure = FaceExposure(rotation)
        self._newest: deque[Frame] = deque(maxlen=1)
        self._bell = threading.Lock()
        """Released to wake the reader. A bare lock costs a fraction of a condition's Python."""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._capture, name="capture", daemon=True)
        self._next_seq = 0
        self._woken = False
        self._heard = self._heeded = (0.0, settings.timeout_s * OPENING_TIMEOUTS)
        """When the source last answered, and how long it may then be silent."""
        self._silent_s = 0.0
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

    @property
    def idle(self) -> bool:
        """Set it while nobody is there: only a few frames a second are then decoded and handed over."""
        return self._pace.idle

    @idle.setter
    def idle(self, idle: bool) -> None:
        self._pace.set_idle(idle)

    def next(self, timeout_s: float) -> Frame | None:
        """The newest frame not yet taken, or None if none comes in time. The first call starts capture."""
        if self._thread.ident is None:
            self._thread.start()
        start_s, left_s = time.monotonic(), timeout_s
        while not (self._newest or self._woken) and left_s > 0 and self._bell.acquire(timeout=left_s):
            left_s = start_s + timeout_s - time.monotonic()
        self._woken = False
        if self._newest:
            return self._newest.pop()
        self._count_silence(start_s, timeout_s)
        return None

    def wake(self) -> None:
        """From any thread: end the wait of this call of `next`, or else of the following one."""
        self._woken = True
        self._ring()

    def expose_for(self, frame: Frame, sample: Sample) -> None:
        """Say what the tracker found in a frame, so that the camera can serve the eyes."""
        self._camera.exposure_ev = self._exposure.update(frame.image, sample)
        if sample.status == "tracking":
            self._screening.saw_face(frame.time_s, may_select=sample.alive is not False)

    def close(self) -> None:
        """Release the source. A hung one is left to the end of the process."""
        self._closed.set()
        self.idle = False
        if self._thread.is_alive() and self.state != "hung":
            self._thread.join(CLOSE_S)

    def _ring(self) -> None:
        try:  # noqa: SIM105 - It runs for every frame, and `suppress` is several times slower.
            self._bell.release()
        except RuntimeError:
            pass

    def _count_silence(self, start_s: float, timeout_s: float) -> None:
        """Only time spent waiting counts, so a process that was suspended does not blame its camera."""
        heard_s, limit_s = heard = self._heard
        if heard is not self._heeded:
            self._heeded, self._silent_s = heard, 0.0
        self._silent_s += min(time.monotonic() - max(start_s, heard_s), timeout_s)
        if self._silent_s >= limit_s + IDLE_GAP_S * self.idle:
            self.detail = f"{self.settings.name} has given no frame for {limit_s:g} s"
            self.state = "hung"

    def _capture(self) -> None:
        while not self._closed.is_set() and self.state != "hung":
            try:
                state, detail = self._play()
            except CameraError as error:
                state, detail = error.state, str(error)
            except Exception as error:  # Drivers raise anything, and a dead thread would say nothing.
                state, detail = "missing", " ".join(str(error).split()) or repr(error)
            self._heard = time.monotonic(), RETRY_S + self.settings.timeout_s * OPENING_TIMEOUTS
            self.detail, self.state = detail, state
            self._closed.wait(RETRY_S)

    def _play(self) -> tuple[CameraState, str]:
        """One opening of the source, and why it ended."""
        pace, screening, timeout_s = self._pace, self._screening, self.settings.timeout_s
        paces_itself = isinstance(self._source, Camera)
        last_seq, passed_s, pace.due_s = -1, None, 0.0
        was_idle = False
        for frame in self._source.frames():
            if self._closed.is_set():
                break
            lost, last_seq = 0 if was_idle or pace.idle else frame.seq - last_seq - 1, frame.seq
            if not (paces_itself or pace.wants(frame.time_s)):
                continue
            passed = screening.passes(frame)
            # After a repeat the very next frame is taken, since a short loop may only seem to stand still.
            settled = passed or screening.state == "frozen"
            if settled and frame.seq >= _FIRST_FRAMES and not screening.flashing:
                pace.due_s = frame.time_s + IDLE_GAP_S
            self._heard, was_idle = (time.monotonic(), timeout_s), pace.idle
            self._next_seq += lost
            if self.state != screening.state:
                self.detail = _DETAILS[screening.state].format(self.settings.name)
                self.state = screening.state
            # A file may show one picture on purpose. As a repeat, it still selects nothing.
            if passed or (screening.state == "frozen" and isinstance(self._source, Playback)):
                repeated = not passed or (frame.may_repeat and frame.seq > 0)
                self._newest.append(Frame(screening.last, self._next_seq, frame.time_s, repeated=repeated))
                self._next_seq += 1
                self._ring()
            if passed or passed_s is None:
                passed_s = frame.time_s
            elif self._camera.reopens_when_frozen and frame.time_s - passed_s >= timeout_s:
                return self.state, self.detail
        return "missing", f"{self.settings.name} stopped giving frames"
