"""Decides where runs begin and end."""

import logging

from edge.protocol.events import Event
from edge.protocol.messages import Gaze, Info
from edge.protocol.state import State
from edge.record.dataset import Dataset
from edge.record.resampler import STEP_MS
from edge.record.run import Run

log = logging.getLogger(__name__)

LONGEST_SILENCE_MS = 60_000


class Recorder:
    """A new run begins when the device restarts, changes its profile, or is heard again after a long silence.

    Any method may raise OSError. `close` then finishes what it can.
    """

    def __init__(self, dataset: Dataset) -> None:
        dataset.create()
        self._dataset = dataset
        self._info: Info | None = None
        self._state: State | None = None
        self._run: Run | None = None
        self.runs = 0

    def hear(self, message: Info | State | Gaze | Event) -> None:
        if isinstance(message, Info):
            if self._info and self._info.boot_id != message.boot_id:
                self.close()
            self._info = message
        elif isinstance(message, State):
            if self._state and self._state.profile != message.profile:
                self.close()
            self._state = message
            if self._run:
                self._run.add_state(message)
        elif self._info and (isinstance(message, Gaze) or message.boot_id == self._info.boot_id):
            self._add(self._info, message)

    def flush(self) -> None:
        if self._run:
            self._run.flush()

    def close(self) -> None:
        run, self._run = self._run, None
        if run:
            run.close()
            totals = run.totals
            log.info(
                "Saved %s: %.1f s, with no point for %.0f%% and an uncalibrated guess for %.0f%%",
                run.stem.name,
                totals.samples * STEP_MS / 1000,
                100 * totals.share(totals.missing),
                100 * totals.share(totals.uncalibrated),
            )

    def _add(self, info: Info, message: Gaze | Event) -> None:
        if self._run and abs(message.uptime_ms - self._run.latest_ms) > LONGEST_SILENCE_MS:
            self.close()
        if self._run:
            self._run.add(message)
            return
        self._run = Run(self._dataset, info, self._state, message)
        self.runs += 1
        log.info("Recording %s_*; Ctrl-C stops", self._run.stem)
        if "ScreenSize" in self._run.screen.assumed:
            log.warning(
                "The device does not know its screen's size, so degrees assume %g×%g mm. "
                "Set gaze.screen_width_mm and gaze.screen_height_mm in its config.",
                *self._run.screen.size_mm,
            )
