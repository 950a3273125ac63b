"""Runs of closures that ask something of the device itself: a call for help, or a recentre."""

from edge.selection.lids import Closure
from edge.selection.thresholds import Thresholds


class Run:
    """Counts things that follow one another closely."""

    def __init__(self, pause_s: float) -> None:
        self._pause_s = pause_s
        self._last_s = 0.0
        self.count = 0

    def add(self, time_s: float) -> None:
        self.count, self._last_s = self.count + 1, time_s

    def wait(self, time_s: float) -> None:
        if not 0 <= time_s - self._last_s < self._pause_s:
            self.count = 0


class Gestures:
    """A call needs no still head and no waking up first: someone in distress may manage neither."""

    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._closures = Run(limits.call_pause_s)
        self._blinks = Run(limits.recentre_pause_s)
        self.woke = False
        """A closure of this run has ended a rest. If the run is a call, that was not meant."""

    @property
    def calling(self) -> bool:
        """Whether a run has gone past the closures that may select."""
        return self._closures.count > self._limits.call_selecting

    @property
    def next_calls(self) -> bool:
        """Whether one more closure would take it there."""
        return self._closures.count >= (1 if self.woke else self._limits.call_selecting)

    @property
    def next_recentres(self) -> bool:
        return self._blinks.count >= self._limits.recentre_blinks

    def wait(self, time_s: float) -> None:
        """Take in a moment at which the eyes are not shut."""
        self._closures.wait(time_s)
        self.woke &= self._closures.count > 0
        self._blinks.wait(time_s)

    def add(self, closure: Closure, end_s: float, *, short: bool, needed: int) -> bool:
        """Whether this closure completes a call of `needed` closures. With 0, none is counted."""
        limits = self._limits
        if short:
            self._blinks.add(end_s)
        else:
            self._blinks.count = 0
        if not needed or closure.duration_s > limits.call_longest_s + limits.call_slack_s:
            self._closures.count = 0
        elif closure.seen and closure.duration_s >= limits.call_shortest_s - limits.call_slack_s:
            self._closures.add(end_s)
            return self._closures.count % needed == 0
        return False
