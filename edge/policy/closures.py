"""The only closure detector: when the eyes shut, for how long, and whether that was deliberate."""

import math
from dataclasses import dataclass

from edge.gaze.one_euro import share
from edge.policy import settings
from edge.policy.motion import Motion
from edge.policy.pace import Pace
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked
from edge.sample import Eye, Sample


@dataclass(slots=True)
class Closure:
    """A blink, or anything longer."""

    start_s: float
    watched: bool
    """The eyes were seen open before it."""
    asleep: bool
    """It began before the person was awake again."""
    duration_s: float = 0.0
    flaw: Blocked | None = "not_shut"
    interrupted: Blocked | None = None
    """What changed during it, so that it selects nothing."""
    head_deg: float = 0.0
    shut: bool = False
    """False while the lids have only dipped."""
    end_s: float | None = None
    shut_s: float = 0.0
    hidden_s: float = 0.0
    wink_s: float = 0.0
    """How long it was seen shut, had an eye hidden, and had the other eye open."""
    slow: bool | None = None
    allowed_deg: float | None = None
    """These two are costly, so each is worked out once, when it is needed."""

    @property
    def deliberate(self) -> bool:
        """The eyes were seen shut, the lids fell fast and the head kept still. Its length is not judged."""
        return self.flaw is None


class _Lid:
    """One eye. Gaps are shares of its width."""

    __slots__ = "before", "expected", "eye", "gap", "level", "presence", "usual"

    def __init__(self) -> None:
        self.eye: Eye | None = None
        """None unless it is clearly seen."""
        self.gap = self.usual = self.before = 0.0
        self.presence: float | None = None
        self.level = 1.0
        """The gap over the usual one."""
        self.expected = False

    def read(self, eye: Eye | None, elapsed_s: float, *, closing: bool) -> None:
        if not closing:
            self.before, self.expected = self.usual, (self.presence or 0) > settings.EXPECTED_SHARE
        outline = eye.outline if eye and eye.confidence >= settings.SEEN else None
        self.eye = eye if outline else None
        presence = bool(outline) if self.presence is None else self.presence
        self.presence = presence + (bool(outline) - presence) * elapsed_s / settings.MEMORY_S
        if outline:
            self.gap = gap = math.dist(outline.upper, outline.lower) / (
                math.dist(outline.outer, outline.inner) or 1
            )
            usual = self.usual or gap
            self.level = gap / usual if usual else 1.0
            self.usual = usual + (gap - usual) * share(settings.USUAL_GAP_HZ, elapsed_s)

    def is_shut(self, threshold: float | None) -> bool:
        assert self.eye
        return self.eye.state == "closed" if threshold is None else (self.eye.openness or 0) < threshold

    def is_sealed(self) -> bool:
        """A squint or a look down may read as shut, but leaves more of a gap, or more doubt."""
        assert self.eye
        low = self.gap < max(settings.SEALED_GAP, settings.FALLEN * self.before)
        needed = settings.FLAT_SHUT if self.gap < settings.FLAT * self.before else settings.SURELY_SHUT
        return low and (self.eye.closed_probability or 0) > needed

    def stays_open(self, threshold: float | None) -> bool:
        return self.eye is not None and self.gap > settings.LOW * self.before and not self.is_shut(threshold)

    def has_fallen(self, *, likely: bool) -> bool:
        """Glare, shadow or a wink's squeeze can hide that an eye is shut, but cannot raise its lid.

        So the lid alone decides where shut is `likely`: in a wink, and once a closure has begun.
        """
        assert self.eye
        maybe = likely or (self.eye.closed_probability or 0) > settings.MAYBE_SHUT
        return maybe and self.gap < settings.FALLEN * self.before


class Closures:
    """Follows one face. Give `update` each of its samples once.

    >>> closures = Closures(Preferences())
    >>> [it.duration_s for it in map(closures.update, samples) if it and it.deliberate]
    """

    def __init__(self, preferences: Preferences) -> None:
        self.pace = Pace()
        self.elapsed_s = 0.0
        """The time that the last frame stood for."""
        self.sleep_s = 0.0
        """How long the eyes must yet be open before the person is awake."""
        self._now_s = 0.0
        self._track_id: int | None = None
        self.use(preferences)

    @property
    def shut(self) -> bool:
        return self.closure is not None and self.closure.shut

    def use(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._left, self._right = left, right = _Lid(), _Lid()
        self._lids = {"left": (left,), "right": (right,)}.get(preferences.eye, (left, right))
        self._other = {"left": right, "right": left}.get(preferences.eye)
        self.lose("no_frames")

    def lose(self, reason: Blocked) -> None:
        """Forget any closure, but not that the person may be asleep."""
        self.closure: Closure | None = None
        """The one that is under way."""
        self.unseen: Blocked | None = reason
        self.one_lost = False
        """An eye that was lately in view is not: a hand may be passing, which misleads the gaze too."""
        self.blinking = False
        """The lids are too low for the eyes to give a point."""
        self._unseen_s, self._motion = 0.0, Motion()
        self._left.usual = self._right.usual = 0.0

    def update(self, sample: Sample) -> Closure | None:
        """The closure that has just ended, if any."""
        self.elapsed_s = elapsed_s = self.pace.count(sample.time_s)
        self._now_s += elapsed_s
        if not elapsed_s or sample.track_id not in (None, self._track_id):
            self._track_id = sample.track_id
            self.lose("no_frames")
        closure = self.closure
        self._left.read(sample.left, elapsed_s, closing=closure is not None)
        self._right.read(sample.right, elapsed_s, closing=closure is not None)
        seen = [lid for lid in self._lids if lid.eye]
        if sample.head and abs(sample.head.yaw_deg) > settings.TURNED_DEG:
            self._miss("turned_away")
            return None
        if len(seen) < (2 if self._preferences.eye == "both" else 1):
            self._miss("eyes_hidden" if sample.left or sample.right else "no_face")
            return None
        self.unseen, self._unseen_s = None, 0.0
        self.one_lost = len(seen) < len(self._lids) and any(it.expected and not it.eye for it in self._lids)
        return self._follow(sample, seen)

    def _miss(self, reason: Blocked) -> None:
        self.unseen, self._unseen_s = reason, self._unseen_s + self.elapsed_s
        if self._unseen_s > settings.DROPOUT_S:
            self.lose(reason)

    def _follow(self, sample: Sample, seen: list[_Lid]) -> Closure | None:
        closure, threshold = self.closure, self._preferences.closure_threshold
        first, last = seen[0], seen[-1]
        one, two = first.is_shut(threshold), last.is_shut(threshold)
        # An open other eye rules out a look down. A wink that goes on into sleep is a drooping lid.
        winking = self._other is not None and self._other.stays_open(threshold) and not self.sleep_s
        likely = winking or self.shut
        down = (one or first.has_fallen(likely=likely)) and (two or last.has_fallen(likely=likely))
        level = max(first.level, last.level)
        edge_s = min(self.elapsed_s / 2, settings.EDGE_S)
        self._motion.add_gap(self._now_s, first.gap + last.gap)
        ended = None
        if down or (level < settings.DIP and not self.shut):
            if closure is None:
                closure = self.closure = Closure(
                    self._now_s - edge_s, self._motion.seen_open, self.sleep_s > 0
                )
            closure.end_s = None
            if down:
                sealed = (first.is_sealed() or last.is_sealed()) if threshold is None else one or two
                self._stay_shut(closure, sample, edge_s, sealed=sealed, winking=winking)
        elif closure:
            ended = self._reopen(closure, edge_s, seen)
        else:
            self._motion.add_open(sample, self.elapsed_s)
        if not down:
            self.sleep_s = max(self.sleep_s - self.elapsed_s, 0)
        self.blinking = self.shut or level < settings.LOW
        return ended

    def _stay_shut(
        self, closure: Closure, sample: Sample, edge_s: float, *, sealed: bool, winking: bool
    ) -> None:
        preferences, elapsed_s = self._preferences, self.elapsed_s
        if not closure.shut:
            closure.shut, closure.start_s = True, self._now_s - edge_s
        closure.hidden_s += elapsed_s * self.one_lost
        closure.shut_s += elapsed_s * (sealed or winking)
        closure.wink_s += elapsed_s * winking
        closure.head_deg = max(closure.head_deg, self._motion.head_deg(sample))
        self._judge(closure, self._now_s)
        longest_ms = preferences.long_blink_max_ms if closure.watched else preferences.long_blink_min_ms
        over_s = closure.duration_s - longest_ms / 1000
        if over_s > 0 or (closure.asleep and closure.duration_s >= preferences.long_blink_min_ms / 1000):
            self.sleep_s = min(max(self.sleep_s + elapsed_s, over_s), settings.AWAKE_S)

    def _reopen(self, closure: Closure, edge_s: float, seen: list[_Lid]) -> Closure | None:
        if closure.end_s is None:
            closure.end_s = self._now_s - self.elapsed_s + edge_s
        # At a low rate one open frame is enough, or a burst of blinks would pass for one closure.
        if self._now_s - closure.end_s + edge_s * closure.shut < settings.REOPEN_S:
            return None
        self.closure = None
        self._judge(closure, closure.end_s)
        brief = closure.duration_s < self._preferences.long_blink_min_ms / 1000
        back = any(lid.gap > settings.RECOVERED * lid.before for lid in seen)
        return closure if closure.shut or (brief and back) else None

    def _judge(self, closure: Closure, until_s: float) -> None:
        preferences, motion = self._preferences, self._motion
        # Rounding keeps a closure of exactly a limit's length on the right side of it.
        closure.duration_s = duration_s = round(until_s - closure.start_s, 6)
        if not closure.shut or duration_s < min(preferences.long_blink_min_ms / 1000, settings.SERIES_S[0]):
            return
        if closure.slow is None:
            # Someone who needs a threshold of their own may well be unable to drop their lids.
            closure.slow = preferences.closure_threshold is None and motion.fell_slowly(
                closure.start_s, self.elapsed_s
            )
        wink = 3 * closure.wink_s >= duration_s
        moved = not wink and closure.head_deg > (preferences.closure_head_deg or settings.HEAD_DEG)
        if moved and closure.allowed_deg is None:
            closure.allowed_deg = motion.restless_deg()
        if moved and closure.head_deg > (closure.allowed_deg or 0):
            closure.flaw = "head_moved"
        elif closure.slow and not wink:
            closure.flaw = "slow_lids"
        elif 2 * closure.hidden_s > duration_s:
            closure.flaw = "eyes_hidden"
        elif closure.shut_s < settings.SHUT_SHARE * duration_s or not closure.watched:
            closure.flaw = "not_shut"
        else:
            closure.flaw = None
