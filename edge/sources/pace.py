"""Which frames are wanted: every one, or only a few a second while nobody is there."""

import math
import threading
import time

IDLE_GAP_S = 0.22
"""Every seventh frame of a camera that gives 30 a second."""


class Pace:
    """The feed sets it. A source asks it before it spends anything on a frame."""

    def __init__(self) -> None:
        self.due_s = -math.inf
        """While idle, no frame is wanted before this time."""
        self.idle = False
        self._woken = threading.Event()

    def set_idle(self, idle: bool) -> None:
        if idle != self.idle:
            (self._woken.clear if idle else self._woken.set)()
            self.idle = idle

    def wants(self, time_s: float) -> bool:
        return not self.idle or time_s >= self.due_s

    def wait(self) -> None:
        """Sleep until a frame is wanted."""
        if self.idle:
            self._woken.wait(max(0.0, self.due_s - time.monotonic()))
