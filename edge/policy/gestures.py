"""Closures in a row, which ask something of the device itself: the call, the claim and the check."""

from edge.policy import settings
from edge.policy.closures import Closure, Closures
from edge.protocol.preferences import Preferences
from edge.sample import Sample


class Series:
    """Counts deliberate closures of one length, until the eyes stay open for `PAUSE_S`."""

    def __init__(self, shortest_s: float, longest_s: float) -> None:
        self._shortest_s, self._longest_s = shortest_s, longest_s
        self.clear()

    def clear(self) -> None:
        self.count, self.shut_s, self._open_s = 0, 0.0, 0.0

    def wait(self, open_s: float) -> None:
        if self.count:
            self._open_s += open_s
            if self._open_s >= settings.PAUSE_S:
                self.clear()

    def add(self, closure: Closure) -> bool:
        """Whether it counts. Sleep ends the row. A blink or a flawed closure only restarts `shut_s`."""
        if closure.duration_s > self._longest_s:
            self.clear()
        elif closure.deliberate and closure.duration_s >= self._shortest_s:
            self.count, self.shut_s, self._open_s = self.count + 1, self.shut_s + closure.duration_s, 0.0
            return True
        self.shut_s = 0.0
        return False


class Call:
    """Five closures, or three holds, which are too long to be clicks. Give it only what selected nothing."""

    def __init__(self, preferences: Preferences) -> None:
        self._needed = preferences.call_closures
        longest_s = max(settings.SERIES_S[1], preferences.long_blink_max_ms / 1000)
        self.closures = Series(settings.SERIES_S[0], longest_s)
        self.holds = Series(*(longest_s + past_s for past_s in settings.HOLD_PAST_S))

    @property
    def under_way(self) -> bool:
        return self.closures.shut_s >= settings.CALLING_S or self.holds.count > 0

    @property
    def made(self) -> bool:
        """True until the row has ended, so that a closure too many asks for nothing else."""
        return self.closures.count >= self._needed > 0 or self.holds.count >= settings.HOLDS

    def wait(self, open_s: float) -> None:
        self.closures.wait(open_s)
        self.holds.wait(open_s)

    def clear(self) -> None:
        self.closures.clear()
        self.holds.clear()

    def add(self, closure: Closure) -> bool:
        """Whether it completes a call."""
        rows = ((self.closures, self._needed), (self.holds, settings.HOLDS)) if self._needed else ()
        return sum(row.add(closure) and row.count % needed == 0 for row, needed in rows) > 0


class CheckGesture:
    """Quick blinks, and at once a long one."""

    def __init__(self) -> None:
        self._count, self._open_s = 0, 0.0

    @property
    def ready(self) -> bool:
        return self._count >= settings.CHECK_BLINKS

    def wait(self, open_s: float) -> None:
        self._open_s += open_s
        if self._open_s >= settings.CHECK_PAUSE_S - settings.REOPEN_S:
            self._count = 0

    def add(self, *, blink: bool) -> None:
        self._count, self._open_s = self._count + 1 if blink else 0, 0.0


class Claim:
    """Three closures in a row, by which someone says that they are the user. Each face has its own."""

    def __init__(self, preferences: Preferences) -> None:
        self._closures, self._series = Closures(preferences), Series(*settings.SERIES_S)
        self._time_s = 0.0
        self.closure: Closure | None = None
        """The blink or longer closure that the last sample ended."""

    @property
    def shut(self) -> bool:
        return self._closures.shut

    def update(self, sample: Sample) -> bool:
        """Whether this sample completes a claim."""
        self._series.wait(0 if self.shut else abs(sample.time_s - self._time_s))
        self._time_s, self.closure = sample.time_s, self._closures.update(sample)
        counted = self.closure is not None and self._series.add(self.closure)
        return counted and self._series.count % settings.CLAIM_CLOSURES == 0
