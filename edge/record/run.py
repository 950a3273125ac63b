"""One run of a data set: an unbroken stretch of one device's clock."""

import json
from contextlib import ExitStack
from pathlib import Path

from edge.protocol.events import Arrived, Blink, Departed, Dwell, Event, FixationEnd, LongBlink, Mark
from edge.protocol.messages import Gaze, Info
from edge.protocol.state import State
from edge.record import sidecars
from edge.record.dataset import Dataset, replace_text
from edge.record.resampler import LONG_GAP_MS, Frame, Resampler
from edge.record.tables import Table, text_cell


class Run:
    """It starts at the time of `first`. What is added reaches the disk at `flush`."""

    def __init__(self, dataset: Dataset, info: Info, state: State | None, first: Gaze | Event) -> None:
        self._task, self._info = dataset.task, info
        self._start_ms, self._start_unix_s = first.uptime_ms, first.time
        self.latest_ms = first.uptime_ms
        self.screen, self.totals = sidecars.Screen.of(info, dataset.size_px), sidecars.Totals()
        self._resampler = Resampler()
        self._described: State | None = None
        """The last state that had a calibration, or else the first."""
        self._noted: dict[str, object] = {}
        self.stem, self._events = dataset.claim_run()
        try:
            self._samples = Table(self._path("recording-eye1_physio.tsv.gz"))
            self._eye_events = Table(self._path("recording-eye1_physioevents.tsv.gz"))
            self._tables = self._samples, self._events, self._eye_events
            self._events.add(*sidecars.EVENTS_HEADER)
            if state:
                self.add_state(state)
            self.add(first)
            self.flush()
            self._write_json("recording-eye1_physioevents.json", sidecars.EYE_EVENTS)
        except OSError:
            for path in self.stem.parent.glob(f"{self.stem.name}_*"):
                path.unlink()  # Half a run would make the whole data set invalid.
            raise

    def add(self, message: Gaze | Event) -> None:
        self.latest_ms = max(self.latest_ms, message.uptime_ms)
        time_ms = message.uptime_ms - self._start_ms
        if isinstance(message, Gaze):
            self._add_frame(Frame(time_ms, self._values(message)))
            if message.distance_mm:
                self.totals.distances += 1
                self.totals.distances_mm += message.distance_mm
            return
        # No `gaze` is sent while the device is paused or has no picture. That time is a gap too.
        if not self.totals.samples or time_ms - self._resampler.time_ms > 2 * LONG_GAP_MS:
            self._add_frame(Frame(max(0, time_ms - LONG_GAP_MS), None))
        match message:
            case Mark(label=label) | Dwell(zone=label) | LongBlink(zone=label):
                self._add_event(time_ms, message.event_type, label)
            case Arrived() | Departed():
                self._add_event(time_ms, message.event_type, None)
            case Blink(duration_ms):
                self._add_eye_event(time_ms, duration_ms, "blink", None, None)
            case FixationEnd(x, y, duration_ms, ago_ms):
                x_px, y_px = (f"{value:.1f}" for value in self._in_pixels(x, y))
                self._add_eye_event(time_ms - ago_ms, duration_ms, "fixation", x_px, y_px)

    def add_state(self, state: State) -> None:
        """A state has no time of its own, so a change is put at that of the message before it."""
        if not self._described or state.calibration_error is not None:
            self._described = state
        error = "" if state.calibration_error is None else f" {state.calibration_error:.3f}"
        for kind, label in (("mode", state.mode), ("calibration", state.calibration + error)):
            if self._noted.get(kind) != label:
                self._noted[kind] = label
                self._add_event(self.latest_ms - self._start_ms, kind, label)

    def flush(self) -> None:
        for table in self._tables:
            table.flush()
        self._write_sidecars()

    def close(self) -> None:
        """Each file is finished, even if another cannot be."""
        with ExitStack() as stack:
            stack.callback(self._write_sidecars)
            for table in self._tables:
                stack.callback(table.close)

    def _path(self, ending: str) -> Path:
        return Path(f"{self.stem}_{ending}")

    def _in_pixels(self, x: float, y: float) -> tuple[float, float]:
        return x * self.screen.size_px[0], y * self.screen.size_px[1]

    def _values(self, gaze: Gaze) -> tuple[float, ...] | None:
        if gaze.x is None or gaze.y is None or gaze.raw_x is None or gaze.raw_y is None:
            return None
        return *self._in_pixels(gaze.raw_x, gaze.raw_y), *self._in_pixels(gaze.x, gaze.y), gaze.calibrated

    def _add_frame(self, frame: Frame) -> None:
        for time_ms, values in self._resampler.add(frame):
            self.totals.samples += 1
            if values is None:
                self.totals.missing += 1
                self._samples.add(time_ms, *[None] * 5)
            else:
                calibrated = int(values[-1])  # Between a calibrated frame and a guess, it is a guess.
                self.totals.uncalibrated += 1 - calibrated
                self._samples.add(time_ms, *(f"{value:.1f}" for value in values[:-1]), calibrated)

    def _add_event(self, time_ms: int, kind: str, label: str | None) -> None:
        self._events.add(time_ms / 1000, 0, kind, None if label is None else text_cell(label))

    def _add_eye_event(self, end_ms: int, duration_ms: int, *cells: object) -> None:
        self._eye_events.add(end_ms - duration_ms, duration_ms / 1000, *cells)

    def _write_sidecars(self) -> None:
        physio = sidecars.samples(self._info, self._described, self.screen, self.totals, self._start_unix_s)
        self._write_json("recording-eye1_physio.json", physio)
        self._write_json("events.json", sidecars.events(self._task, self.screen, self.totals))

    def _write_json(self, ending: str, fields: object) -> None:
        replace_text(self._path(ending), json.dumps(fields, indent=2) + "\n")
