"""The lids as a state machine. A closure counts only while an eye that was seen open is seen shut.

UNSEEN -> OPEN -> DIPPED -> SHUT -> ARMED -> OVERLONG
Opening the eyes leads back to OPEN from any of these, and losing sight of them to UNSEEN.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import IntEnum, auto
from statistics import fmean

from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked
from edge.sample import Sample
from edge.selection.eyes import Before, Eyes, Reading
from edge.selection.stillness import Stillness
from edge.selection.thresholds import Thresholds


class LidState(IntEnum):
    UNSEEN = auto()
    """Or not yet seen open."""
    OPEN = auto()
    DIPPED = auto()
    SHUT = auto()
    ARMED = auto()
    """Opening now would be a long blink."""
    OVERLONG = auto()


@dataclass(slots=True)
class Closure:
    before: Before
    start_s: float
    """From when the lids shut, or dipped if they have not shut."""
    veto: Blocked | None
    """Why it cannot select, however long it is."""
    end_s: float | None = None
    duration_s: float = 0.0
    doubts_s: dict[Blocked | None, float] = field(default_factory=dict)
    """Its time by what each frame left in doubt; under None, seen fully shut."""
    firm: bool = False
    """Seen fully shut for most of its time."""
    seen: bool = False
    """The same, with what was only likely to be shut."""


class Sleep:
    """Eyes that were shut for too long, or were found shut, may be asleep. A stir is not waking."""

    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._left_s = self._open_s = self._closed_s = 0.0

    def __bool__(self) -> bool:
        return self._left_s > 0

    def begin(self) -> None:
        self._left_s, self._open_s = self._limits.awake_s, 0.0

    def follow(self, is_open: bool, elapsed_s: float, *, watched: bool, shortest_s: float) -> None:
        """`watched` says that the eyes were seen to close."""
        if is_open:
            self._left_s, self._open_s, self._closed_s = self._left_s - elapsed_s, self._open_s + elapsed_s, 0
            return
        was_long, self._closed_s = self._closed_s >= shortest_s, self._closed_s + elapsed_s
        if self._closed_s >= shortest_s:
            if not watched or (self and not was_long and self._open_s < self._limits.stir_s):
                self.begin()
            self._open_s = 0.0


class Lids:
    def __init__(self, preferences: Preferences, limits: Thresholds) -> None:
        self._limits = limits
        self._now_s = 0.0
        """A clock that runs only while frames come."""
        self._stillness = Stillness(limits)
        self.asleep = Sleep(limits)
        self.use(preferences)

    @property
    def blinking(self) -> bool:
        """True from when the lids have fallen far until they have stayed up again."""
        return self._lowered or self.state >= LidState.SHUT

    @property
    def one_lost(self) -> bool:
        return self._eyes.one_lost

    def use(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.shortest_s = preferences.long_blink_min_ms / 1000
        self._longest_s = preferences.long_blink_max_ms / 1000
        self._eyes = Eyes(preferences, self._limits)
        self.lose("no_frames")

    def lose(self, reason: Blocked) -> None:
        """Forget any closure, but not that the person may be asleep."""
        self.state = LidState.UNSEEN
        self.unseen: Blocked | None = reason
        self.closure: Closure | None = None
        self._lowered = False
        self._unseen_s = 0.0
        self._open_since: dict[str, float] = {}
        self._fall: list[tuple[float, float]] = []
        self._eyes.gaps = {}
        self._stillness.reset()

    def update(self, sample: Sample, elapsed_s: float) -> Closure | None:
        """The blink or longer closure that has just ended, if any."""
        self._now_s += elapsed_s
        closure, gaps = self.closure, self._eyes.gaps
        reading = self._eyes.read(sample, closure.before if closure else None, elapsed_s)
        if not isinstance(reading, Reading):
            self.unseen, self._unseen_s = reading, self._unseen_s + elapsed_s
            if self._unseen_s > self._limits.dropout_s:
                self.lose(reading)
            elif closure:
                self._count(closure, reading, elapsed_s)
            return None
        self.unseen, self._unseen_s = None, 0.0
        edge_s, opened = min(elapsed_s / 2, self._limits.edge_s), reading.opened
        self._lowered = not opened or reading.level < self._limits.deep_dip
        down = not opened or (reading.level < self._limits.dip and self.state < LidState.SHUT)
        if down and self.state is LidState.OPEN:
            closure = self._begin(gaps, self._now_s - edge_s)
        self._open_since = {side: self._open_since.get(side, self._now_s - edge_s) for side in opened}
        self.asleep.follow(bool(opened), elapsed_s, watched=bool(closure), shortest_s=self.shortest_s)
        if self.state < LidState.ARMED:
            self._fall.append((self._now_s, fmean(reading.gaps.values())))
        if closure is None:
            self.state = LidState.OPEN if opened else LidState.UNSEEN
            self._stillness.follow(*reading.anchor, elapsed_s)
            del self._fall[: bisect_right(self._fall, (self._now_s - self._limits.fall_watch_s,))]
        elif down:
            self._stay_down(closure, reading, elapsed_s, edge_s)
        else:
            if closure.end_s is None:
                closure.end_s = self._now_s - elapsed_s + edge_s
            # At a low rate one open frame is enough, or a burst of blinks would pass for one closure.
            open_s = self._now_s - closure.end_s + (edge_s if self.state >= LidState.SHUT else 0)
            if open_s >= self._limits.reopen_s:
                return self._end(closure, reading, closure.end_s)
        return None

    def refusal(self, closure: Closure) -> Blocked | None:
        """Why a closure that is long enough does not select."""
        if not closure.firm:
            return closure.veto or max(
                filter(None, closure.doubts_s), key=closure.doubts_s.__getitem__, default="unsure"
            )
        return closure.veto

    def _begin(self, gaps: dict[str, float], start_s: float) -> Closure:
        steady = self._now_s - min(self._open_since.values()) >= self._limits.steady_s
        veto: Blocked | None = "asleep" if self.asleep else None if steady else "unsure"
        self.closure = Closure(Before(set(self._open_since), self._eyes.expected, gaps), start_s, veto)
        self.state = LidState.DIPPED
        return self.closure

    def _stay_down(self, closure: Closure, reading: Reading, elapsed_s: float, edge_s: float) -> None:
        closure.end_s = None
        if not self._stillness.holds(*reading.anchor):
            closure.veto = closure.veto or "head_moved"
        if reading.opened:
            return
        if self.state is LidState.DIPPED:
            self.state, closure.start_s = LidState.SHUT, self._now_s - edge_s
            closure.before = closure.before._replace(shut=True)
        self._count(closure, reading.doubt, elapsed_s)
        self._time(closure, self._now_s)
        if (
            self.state is LidState.SHUT
            and closure.duration_s >= self.shortest_s
            and not self.refusal(closure)
        ):
            self.state = LidState.ARMED

    def _end(self, closure: Closure, reading: Reading, end_s: float) -> Closure | None:
        self._time(closure, end_s)
        shut, self.state, self.closure = self.state >= LidState.SHUT, LidState.OPEN, None
        recovered = (
            max(self._eyes.ratios(reading.gaps, closure.before.gaps), default=0) > self._limits.recovered
        )
        return closure if shut or (recovered and closure.duration_s < self.shortest_s) else None

    def _count(self, closure: Closure, doubt: Blocked | None, elapsed_s: float) -> None:
        closure.doubts_s[doubt] = closure.doubts_s.get(doubt, 0) + elapsed_s

    def _time(self, closure: Closure, until_s: float) -> None:
        was_short = closure.duration_s < self.shortest_s
        # Rounding keeps a closure of exactly a limit's length on the right side of it.
        closure.duration_s = round(until_s - closure.start_s, 6)
        shut_s, needed_s = closure.doubts_s.get(None, 0), self._limits.shut_share * closure.duration_s
        closure.firm, closure.seen = (
            shut_s >= needed_s,
            shut_s + closure.doubts_s.get("unsure", 0) >= needed_s,
        )
        if self.state is LidState.DIPPED:
            return
        if was_short and closure.duration_s >= self.shortest_s and self._fell_slowly():
            closure.veto = closure.veto or "slow_lids"
        if closure.duration_s > self._longest_s:
            self.state, closure.veto = LidState.OVERLONG, "asleep"
            self.asleep.begin()

    def _fell_slowly(self) -> bool:
        """Lids sink with a slow look down or in dozing off, and drop in a closure.

        A person who needs a closure threshold of their own may well be unable to drop them.
        """
        times_s, gaps = zip(*self._fall, strict=True)
        ends = (bisect_right(times_s, time_s + self._limits.fall_s) for time_s in times_s)
        drop = max(
            gap - min(gaps[index : max(end, index + 2)])
            for index, (gap, end) in enumerate(zip(gaps, ends, strict=True))
        )
        return self._preferences.closure_threshold is None and drop < self._limits.fall_share * (
            max(gaps) - min(gaps)
        )
