"""From frames, which come unevenly, to evenly spaced samples."""

from collections import deque
from collections.abc import Iterator
from statistics import median_low
from typing import NamedTuple

STEP_MS = 10
"""Analysis tools want whole milliseconds, which a camera's 30 frames a second do not give."""
_SHORT_GAP_MS, LONG_GAP_MS = 75, 250
"""Frames are always joined across the first, and never across the second."""
_MISSED_FRAME = 1.5
"""Between those two, they are joined if they are within this many of the camera's usual intervals."""


class Frame(NamedTuple):
    time_ms: int
    values: tuple[float, ...] | None


class Resampler:
    """Gives a sample every `STEP_MS` from 0: on the line between the frames beside it, or None in a gap."""

    def __init__(self) -> None:
        self._last = Frame(-1, None)
        self._next_ms = 0
        self._intervals_ms: deque[int] = deque(maxlen=9)

    @property
    def time_ms(self) -> int:
        """That of the last frame."""
        return self._last.time_ms

    def add(self, frame: Frame) -> Iterator[Frame]:
        """The samples up to this frame. One that is no later than the last is passed over."""
        last, interval_ms = self._last, frame.time_ms - self._last.time_ms
        if interval_ms <= 0:
            return
        self._last, pairs = frame, None
        if last.values and frame.values and self._is_unbroken(interval_ms):
            pairs = list(zip(last.values, frame.values, strict=True))
        while (time_ms := self._next_ms) <= frame.time_ms:
            self._next_ms += STEP_MS
            share = (time_ms - last.time_ms) / interval_ms
            if pairs:
                yield Frame(time_ms, tuple(before + share * (after - before) for before, after in pairs))
            else:
                yield Frame(time_ms, frame.values if time_ms == frame.time_ms else None)

    def _is_unbroken(self, interval_ms: int) -> bool:
        self._intervals_ms.append(interval_ms)
        usual_ms = median_low(self._intervals_ms)
        return interval_ms <= min(max(_SHORT_GAP_MS, _MISSED_FRAME * usual_ms), LONG_GAP_MS)
