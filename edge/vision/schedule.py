"""When the detector runs on a video, and on which look. It costs several tracked frames, so seldom.

The search earns steps with time. It spends them first on a glimpse of whatever has just changed, and then
on the planned looks in turn: those in which something has changed, and now and then the rest.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.changes import Cells, Changes
from edge.vision.looks import Look, top_of
from edge.vision.place import Place

_STEPS_A_LOOK = 8


@dataclass(slots=True)
class _Turn:
    """A look's place in the queue."""

    look: Look
    cells: int
    """The cells of the thumbnail that it covers, one bit each."""
    since_s: float
    """When it was last looked at, or first changed after that."""
    changed: bool = True


class Schedule:
    def __init__(self, looks: Iterable[Look], shape: tuple[int, ...], time_s: float) -> None:
        self._changes = changes = Changes(shape)
        self._turns = [_Turn(look, _bits(changes.cells_of(look.area)), time_s) for look in looks]
        self._whole = self._turns[0].look
        self._most_steps = limits.RESERVE_STEPS + _STEPS_A_LOOK * len(self._turns)
        self.steps: float = self._most_steps
        """What the search may still spend."""
        self.watch_s = self._time_s = time_s
        """When the picture is next due to be watched for changes."""
        self.changed_s = time_s
        """When a change last earned a glimpse."""
        self._turn_s = time_s
        self._roll = self._whole.view.roll
        self._urgent: Look | None = None

    def lost(self, look: Look) -> None:
        """A face has gone: take this look before any other, and expect it back as it last lay."""
        self._urgent, self._roll, self.watch_s = look, look.view.roll, -math.inf
        self.steps = max(self.steps, limits.RESERVE_STEPS + 3 * _STEPS_A_LOOK)

    def is_cut(self, image: Image, time_s: float) -> bool:
        """Whether so much of the picture has just changed that it is a new one."""
        self._watch(image, time_s, (), searching=True)
        return self._changes.share >= limits.CUT_SHARE

    def next_look(
        self, image: Image, time_s: float, known: Sequence[Place], *, searching: bool
    ) -> Look | None:
        """The look that is due, if any. `searching` says that someone may be missing."""
        rate = limits.STEPS_PER_S if searching else limits.QUIET_STEPS_PER_S
        most = self._most_steps if searching else limits.RESERVE_STEPS
        self.steps, self._time_s = min(most, self.steps + rate * (time_s - self._time_s)), time_s
        if time_s >= self.watch_s:
            self._watch(image, time_s, known, searching=searching)
            if not self._urgent and self.steps > 0 and (area := self._changes.take_largest()):
                self.changed_s = time_s
                return top_of(area, self._whole, self._whole.view.roll if known else self._roll)
        if look := self._urgent:
            self._urgent = None
            return look
        return (
            self._most_overdue(time_s)
            if self.steps >= limits.RESERVE_STEPS and time_s >= self._turn_s
            else None
        )

    def _most_overdue(self, time_s: float) -> Look | None:
        def due_s(turn: _Turn) -> float:
            return turn.since_s + limits.UNCHANGED_EVERY_S * turn.look.rarity**2

        if changed := [turn for turn in self._turns if turn.changed]:
            turn = max(changed, key=lambda it: (time_s - it.since_s + limits.STEP_S) / it.look.rarity**2)
        elif time_s < due_s(turn := min(self._turns, key=due_s)):
            self._turn_s = due_s(turn)
            return None
        turn.since_s, turn.changed = time_s, False
        return turn.look

    def _watch(self, image: Image, time_s: float, known: Sequence[Place], *, searching: bool) -> None:
        # While there are steps to spare, any change earns a glimpse.
        still_s = 0 if self.steps > 2 * limits.RESERVE_STEPS else limits.STILL_S
        cells = self._changes.watch(image, time_s, known, bodies=not searching, still_s=still_s)
        self.watch_s = time_s + limits.WATCH_EVERY_S * (1 if searching else 4)
        if cells is not None:
            self._turn_s, bits = time_s, _bits(cells)
            for turn in self._turns:
                if not turn.changed and turn.cells & bits:
                    turn.since_s, turn.changed = time_s, True


def _bits(cells: Cells) -> int:
    return int.from_bytes(np.packbits(cells).tobytes())
