"""When the detector runs on a video, and on which look. It costs several tracked frames, so seldom.

The search earns steps with time. It spends them first on a glimpse of whatever has just changed, and then
on the planned looks in turn: those in which something has changed, and now and then the rest.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.changes import Cells, Changes
from edge.vision.looks import FINE_RARITY, Look, top_of
from edge.vision.place import Place

_STEPS_A_LOOK = 8
_SIDEWAYS_TURNS = 1, 1, 1j, -1j
_TILTED_TURNS = (1, cmath.rect(1, -math.pi / 4), cmath.rect(1, math.pi / 4))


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
        self.changes = changes = Changes(shape)
        self._turns = [_Turn(look, _bits(changes.cells_of(look.area)), time_s) for look in looks]
        self._whole = next(turn for turn in self._turns if not turn.look.glimpse)
        # The finest tiles are many in a large frame, so they wait until something moves in them.
        for turn in self._turns:
            turn.changed = turn.look.rarity < FINE_RARITY or turn.look.area == self._whole.look.area
        self._most_steps = limits.RESERVE_STEPS + _STEPS_A_LOOK * sum(turn.changed for turn in self._turns)
        self.steps: float = self._most_steps
        """What the search may still spend."""
        self.changed_s = time_s
        """When a change last earned a glimpse."""
        self._turn_s = self._time_s = time_s
        self._watched_s = -math.inf
        self._roll = self._whole.look.view.roll
        self._urgent: Look | None = None
        self._tries = -1

    @property
    def _has_steps_to_spare(self) -> bool:
        return self.steps > 2 * limits.RESERVE_STEPS

    def lost(self, look: Look, *, alone: bool) -> None:
        """A face has gone: take this look before any other, and expect it back as it last lay."""
        self._urgent, self._roll, self._tries = look, look.view.roll, -1
        self.steps = max(self.steps, self._most_steps if alone else 2 * limits.RESERVE_STEPS)

    def found(self, *, alone: bool) -> None:
        """Where there is a second face there may be a third, so the whole frame is looked at again."""
        self._urgent, self._watched_s, self._turn_s = None, -math.inf, -math.inf
        if not alone:
            self.steps, self._whole.changed = max(self.steps, limits.RESERVE_STEPS), True

    def watch(self, image: Image, time_s: float, known: Sequence[Place], *, searching: bool) -> None:
        """Earn steps, and note what has changed. `searching` says that someone may be missing."""
        rate = limits.STEPS_PER_S if searching else limits.QUIET_STEPS_PER_S
        most = self._most_steps if searching else limits.RESERVE_STEPS
        self.steps, self._time_s = min(most, self.steps + rate * (time_s - self._time_s)), time_s
        if known and self._watched_s == -math.inf:  # A face has just been found, so a glimpse is no news.
            self._turns[0].changed = False
        self._watched_s = time_s
        # While there are steps to spare, any change earns a glimpse.
        still_s = 0 if self._has_steps_to_spare else limits.STILL_S
        cells = self.changes.watch(image, time_s, known, still_s=still_s)
        if cells is not None:
            self._turn_s, bits = time_s, _bits(cells)
            for turn in self._turns:
                if not turn.changed and turn.cells & bits:
                    turn.since_s, turn.changed = time_s, True

    def is_watch_due(self, time_s: float, *, searching: bool) -> bool:
        return time_s - self._watched_s >= limits.WATCH_EVERY_S * (1 if searching else 4)

    def urgent_look(self, time_s: float, in_view: int) -> Look | None:
        """A glimpse of a face that was just lost, or of a change. `in_view` counts the faces."""
        look, self._urgent = self._urgent, None
        rested = time_s - self.changed_s >= 3 * limits.WATCH_EVERY_S  # Or nothing else would have a turn.
        if look is None and rested and self.steps > 0 and (area := self.changes.take_largest()):
            # What keeps moving and shows no upright face may be someone who lies down, or tilts their head.
            turns = _SIDEWAYS_TURNS if self._has_steps_to_spare else _TILTED_TURNS if in_view == 1 else (1,)
            self._tries = self._tries + 1 if time_s - self.changed_s < limits.SHORT_GAP_S else 0
            self.changed_s, turn = time_s, turns[self._tries % len(turns)]
            roll = self._whole.look.view.roll if in_view else self._roll
            return top_of(area, self._whole.look.area, roll * turn)._replace(rarity=1 if turn == 1 else 3)
        return look

    def planned_look(self, time_s: float, *, searching: bool) -> Look | None:
        """The most overdue, if any is due and there are steps for it."""
        if self.steps < limits.RESERVE_STEPS or time_s < self._turn_s:
            return None

        def due_s(turn: _Turn) -> float:
            return turn.since_s + limits.UNCHANGED_EVERY_S * turn.look.rarity**2

        if changed := [turn for turn in self._turns if turn.changed]:
            power = 1 if searching else 2  # Beside the user, the rare looks are rarer still.
            turn = max(changed, key=lambda it: (time_s - it.since_s + limits.STEP_S) / it.look.rarity**power)
        elif time_s < due_s(turn := min(self._turns, key=due_s)):
            self._turn_s = due_s(turn)
            return None
        turn.since_s, turn.changed = time_s, False
        return turn.look


def _bits(cells: Cells) -> int:
    return int.from_bytes(np.packbits(cells).tobytes())
