"""A video, an image or a folder of images, played in real time and in a loop."""

import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from edge.errors import PupildError
from edge.sources.camera import Camera
from edge.sources.files import is_folder, is_video, list_folder, read_image, read_video
from edge.sources.frame import NO_PICTURE, Frame
from edge.sources.settings import DEFAULT_FPS, CameraSettings

MAX_GAP_S = 2.0
"""A longer pause in a video is cut to this, so that it is not taken for a hang."""
MAX_LATE_S = 0.25
_AHEAD_FRAMES, _AHEAD_BYTES = 8, 1_000_000

log = logging.getLogger(__name__)


def in_real_time(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Release each frame when its time comes, stamped on the monotonic clock.

    If the frames cannot be made that fast, play slows down rather than building up a delay.
    """
    due_s, position_s = 0.0, None
    for frame in frames:
        now_s = time.monotonic()
        if position_s is not None:
            due_s += min(frame.time_s - position_s, MAX_GAP_S)
        if position_s is None or now_s - due_s > MAX_LATE_S:
            due_s = now_s
        position_s = frame.time_s
        if due_s > now_s:
            time.sleep(due_s - now_s)
        yield frame.at(frame.seq, due_s)


class Playback(Camera):
    """Raises PupildError at once if there is no frame to play. `seq` counts on through the loops."""

    def __init__(self, path: Path, settings: CameraSettings) -> None:
        self._path = path
        self._fps = settings.fps
        self._step_s = 1 / (settings.fps or DEFAULT_FPS)
        self._images = list_folder(path) if is_folder(path) else [] if is_video(path) else [path]
        self._reported: set[str] = set()
        self._skipping, self._skip_s = False, 0.0
        frames = self._once()
        self._begun: Iterator[Frame] | None = chain([next(frames)], frames)

    def frames(self) -> Iterator[Frame]:
        self._skipping, self._skip_s = False, 0.0
        for frame in in_real_time(self._wanted()):
            yield frame
            skips = not self.pace.wants(frame.time_s)
            self.pace.wait()
            late_s = min(time.monotonic() - frame.time_s, MAX_GAP_S)
            self._skip_s = late_s if skips else 0.0

    def _wanted(self) -> Iterator[Frame]:
        """Small frames are decoded several at a time, which costs far less than a wake for each."""
        frames, ahead = self._looped(), deque[Frame]()
        while True:
            yield (frame := ahead.popleft() if ahead else next(frames))
            if self._skip_s:
                self._skipping, until_s = True, frame.time_s + self._skip_s - self._step_s
                while frame.time_s < until_s:
                    frame = ahead.popleft() if ahead else next(frames)
                self._skipping = False
            elif not ahead:
                ahead.extend(islice(frames, min(_AHEAD_BYTES // frame.image.nbytes, _AHEAD_FRAMES)))

    def _looped(self) -> Iterator[Frame]:
        first_seq, start_s = 0, 0.0
        while True:
            frames, self._begun = self._begun or self._once(), None
            for frame in frames:
                position_s = frame.time_s if self._fps is None else frame.seq * self._step_s
                yield frame.at(first_seq + frame.seq, start_s + position_s)
            first_seq += len(self._images) or frame.seq + 1
            start_s += position_s + (position_s / frame.seq if frame.seq else self._step_s)

    def _once(self) -> Iterator[Frame]:
        """One pass, of at least one frame. What is damaged is left out, and logged once."""
        errors: list[PupildError] = []
        frame = None
        try:
            for frame in self._stills(errors) if self._images else self._video():
                yield frame
        except PupildError as error:
            errors.append(error)
        if frame is None:
            raise errors[0]
        for message in sorted({str(error) for error in errors} - self._reported):
            log.warning("%s", message)
            self._reported.add(message)

    def _video(self) -> Iterator[Frame]:
        return read_video(self._path, paced=True, wanted=lambda: not self._skipping)

    def _stills(self, errors: list[PupildError]) -> Iterator[Frame]:
        for seq, path in enumerate(self._images):
            try:
                image = NO_PICTURE if self._skipping else read_image(path)
                yield Frame(image, seq, seq * self._step_s, may_repeat=len(self._images) == 1)
            except PupildError as error:
                errors.append(error)
