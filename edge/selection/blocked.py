"""What `state.blocked` says, which passes over anything that lasts no longer than a blink."""

import math

from edge.protocol.state import Blocked
from edge.selection.thresholds import Thresholds

_AT_ONCE: tuple[Blocked, ...] = ("no_frames", "frozen", "too_dark", "slow_camera", "asleep", "calling")
"""These have waited already."""
_LINGERING: tuple[Blocked, ...] = ("head_moved", "slow_lids", "eyes_hidden", "unsure")
"""These end with the closure that they stopped, when the person could not yet have read them."""


class Notice:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self.word: Blocked | None = "no_frames"
        self._true_s = -math.inf
        self._refusal: Blocked | None = None
        self._refused_s = 0.0

    def refuse(self, reason: Blocked | None, time_s: float) -> None:
        """Note why a closure did not select, or with None that something is selecting after all."""
        self._refusal, self._refused_s = reason if reason in _LINGERING else None, time_s

    def update(self, reason: Blocked | None, time_s: float) -> None:
        limits = self._limits
        if not reason and self._refusal and time_s - self._refused_s < limits.linger_s:
            self.word = reason = self._refusal
        wait_s = 0 if reason in _AT_ONCE else limits.tell_s if reason else limits.clear_s
        if reason == self.word or not 0 <= time_s - self._true_s < wait_s:
            self.word, self._true_s = reason, time_s
