"""One image or video to its lines."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from edge import Tracker
from edge.batch import lines
from edge.batch.draw import Drawings
from edge.errors import ConfigError, PupildError
from edge.protocol import messages
from edge.sample import Sample
from edge.sources.files import is_video, read_image, read_video
from edge.sources.frame import Frame, keep_freed_memory
from edge.vision.orientation import upright
from edge.vision.settings import ModelName, Rotation

if TYPE_CHECKING:
    from edge.gaze.calibration import Calibration

Result: TypeAlias = bytes | PupildError
"""A frame's line, or what is wrong with its file."""
_SAME_SHAPE = 0.01


@dataclass(frozen=True)
class Options:
    model: ModelName
    refine: bool
    rotation: Rotation
    csv: bool
    profile: Path | None
    draw: Path | None


class Job:
    """Raises PupildError for what no file could mend: the models, the profile, the drawings' folder."""

    def __init__(self, options: Options, threads: int | None = None) -> None:
        keep_freed_memory()
        self._options = options
        self._calibration = calibration = _load(options.profile, options) if options.profile else None
        looks = calibration.looks if calibration else ()
        self._calibrated_on = next((sample for look in looks for sample in look.samples), None)
        self._tracker = Tracker(
            options.model,
            refine=options.refine,
            rotation=options.rotation,
            mirrored=bool(self._calibrated_on and self._calibrated_on.mirrored),
            eye=calibration.eye if calibration else "auto",
            threads=threads,
        )
        self._drawings = Drawings(options.draw) if options.draw else None

    @property
    def needs_check(self) -> bool:
        return self._calibration is not None and self._calibration.needs_check

    def results(self, source: str) -> Iterator[Result]:
        path = Path(source)
        name = os.fsencode(source).decode(errors="backslashreplace")  # The output holds only Unicode.
        self._tracker.reset()
        for frame in _frames(path):
            if isinstance(frame, PupildError):
                yield frame
                return
            start_s = time.perf_counter()
            sample = self._tracker.process(frame.image, frame.time_s)
            took_ms = (time.perf_counter() - start_s) * 1000
            pupils = messages.pupils(
                sample,
                seq=frame.seq,
                time=frame.time_s,
                latency_ms=took_ms,
                inference_ms=took_ms,
                source=name,
            )
            if self._calibration:
                mismatch = self._mismatch(sample)
                pupils = lines.with_gaze(pupils, None if mismatch else self._calibration.point(sample))
                if mismatch and frame.seq == 0:
                    yield PupildError(f"{path}: no gaze: {mismatch}")
            yield lines.csv_line(pupils) if self._options.csv else lines.json_line(pupils)
            if self._drawings:
                image = upright(frame.image, self._options.rotation)
                if is_video(path):
                    self._drawings.save_frame(path, frame.seq, image, sample)
                else:
                    self._drawings.save_still(path, image, sample)

    def _mismatch(self, sample: Sample) -> str | None:
        """A frame of another shape is from another camera, or is not yet upright."""
        then = self._calibrated_on
        if then is None or abs(sample.width * then.height / (sample.height * then.width) - 1) <= _SAME_SHAPE:
            return None
        return (
            f"it is {sample.width}×{sample.height}, and the profile's frames were {then.width}×{then.height}"
        )


def _load(profile: Path, options: Options) -> "Calibration":
    from edge.gaze.calibration import Calibration

    if not options.refine or options.model == "paper":
        raise ConfigError("--profile needs the eyes' outlines, which --no-refine and --model paper lack")
    try:
        return Calibration.load(profile)
    except OSError as error:
        raise ConfigError(f"{profile}: {error.strerror}") from error
    except ValueError as error:
        raise ConfigError(str(error)) from error


def _frames(path: Path) -> Iterator[Frame | PupildError]:
    try:
        yield from read_video(path) if is_video(path) else [Frame(read_image(path), 0, 0.0)]
    except PupildError as error:
        yield error
