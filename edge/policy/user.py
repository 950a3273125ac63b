"""Which face is the user's, and when that passes to another: one table of rules and their waits.

A carer or a television must not take the device, a kiosk's next visitor must, and a user who is not
recognised must not be shut out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from edge.policy.gestures import Claim
from edge.protocol.preferences import Preferences
from edge.sample import Handover
from edge.vision.place import Place
from edge.vision.track import Focus, Track

DISTANT = 0.075
"""Eyes closer together than this share of the frame's shorter side are a metre or more away."""
BACKGROUND = 0.1
"""The same for a face that was in view behind the user all along, as on a television with no frame."""
BEHIND = 0.65
"""A face that is smaller than this beside the user's is well behind them."""
RETURN_S = 30.0
VACANT_S = 1.8


class Expected(NamedTuple):
    """What is known of the user."""

    preferences: Preferences = Preferences()
    places: tuple[tuple[float, float, float], ...] = ()
    """Where they calibrated: the point between the eyes (x, y), and the distance between them, in pixels."""
    named: bool = False
    """The device is one person's, so it waits for them instead of passing to whoever comes next."""
    claims: int = 0
    """Each change of this count makes the face that is reported the user's."""


class Rank(IntEnum):
    PICTURE = 0
    DISTANT = 1
    STILL = 2
    NEAR = 3
    IN_PLACE = 4


@dataclass(slots=True)
class User:
    track: Track
    """As last seen."""
    rank: Rank
    """The best that they have had, so that slumping or leaning back costs nothing."""
    reason: Handover
    since_s: float


class Rival(NamedTuple):
    """A face that is not the user's, as the rules see it."""

    rank: Rank
    outranks: bool
    claims: bool
    returned: bool
    """It is the previous user's, who was replaced while out of view."""
    may_follow: bool
    """The user is out of view, and this is no picture, no far-off bystander and no named user's carer."""
    someone_else: bool
    """It was in view beside the user, or is plainly not a named user's."""


class Rule(NamedTuple):
    reason: Handover
    applies: Callable[[Rival], bool]
    wait_s: float
    named_wait_s: float


RULES = (
    Rule("claim", lambda face: face.claims, 0, 0),
    Rule("returned", lambda face: face.returned, 0, 0),
    Rule("in_place", lambda face: face.outranks and face.rank is Rank.IN_PLACE, 1, 1),
    Rule("outranked", lambda face: face.outranks, 0.5, 0.5),
    Rule("vacant", lambda face: face.may_follow and not face.someone_else, VACANT_S, 3),
    Rule("waited", lambda face: face.may_follow, 6, 30),
)
"""The first rule that applies to a face makes it the user's, once it has applied for the wait."""


class UserChoice:
    def __init__(self, expected: Expected) -> None:
        self.user: User | None = None
        self._previous: User | None = None
        self._expected, self._frame_wh = expected, (0, 0)
        self._places: tuple[Place, ...] = ()
        self._reported: Track | None = None
        self._claims: dict[int, tuple[Claim, float]] = {}
        self._waits: dict[int, tuple[Rule, float]] = {}

    @property
    def focus(self) -> Focus:
        """What to tell vision after `choose`."""
        user, reported, named = self.user, self._reported, self._expected.named
        enough = Rank.IN_PLACE if self._places else Rank.DISTANT
        searching = not (user and user.track is reported and user.rank >= enough and not self._previous)
        kept = [it.track for it in (user, self._previous) if it] if named else []
        places = (*self._places, *(it.usual_place for it in kept))
        return Focus(
            reported and reported.sample.track_id, searching, places, [it.sample.person for it in kept]
        )

    def expect(self, expected: Expected, time_s: float) -> None:
        if expected.claims != self._expected.claims:
            self.user = self._previous = None
            if self._reported and self._reported.sample.person:
                self.user = User(self._reported, Rank.PICTURE, "request", time_s)
        self._expected, self._frame_wh, self._claims = expected, (0, 0), {}

    def choose(self, tracks: list[Track], time_s: float) -> Track | None:
        """The face to report: the user's if it is in view, or else that of whoever may come next."""
        if tracks and (size := (tracks[0].sample.width, tracks[0].sample.height)) != self._frame_wh:
            self._frame_wh = size
            self._places = tuple(
                Place(complex(x, y), apart).in_shares(*size) for x, y, apart in self._expected.places
            )
        own = self._follow_user(tracks, time_s)
        others = sorted(
            (it for it in tracks if it is not own), key=lambda it: (self._rank(it), it.place.size)
        )
        self._waits, waits = {}, self._waits
        self._claims, claims = {}, self._claims
        for track in reversed(others):
            if not (person := track.sample.person):
                continue
            rival = self._rival(track, self._has_claimed(track, person, claims.get(person)), own)
            if rule := next((it for it in RULES if it.applies(rival)), None):
                before, since_s = waits.get(person, (None, time_s))
                self._waits[person] = rule, since_s if rule is before else time_s
                if time_s >= self._due_s(*self._waits[person]):
                    own = self._hand_over(track, rule.reason, time_s)
                    break
        gone_s = self.user.track.sample.time_s if self.user else -math.inf
        likely = (
            it for it in reversed(others) if it.first_s > gone_s or (it.moves and time_s > gone_s + VACANT_S)
        )
        self._reported = own or next(likely, None)
        return self._reported

    def _follow_user(self, tracks: list[Track], time_s: float) -> Track | None:
        user, previous = self.user, self._previous
        if user is None:
            return None
        # Only someone who has been at a named profile's calibrated place may come back at any time.
        waited_for = previous and self._expected.named and previous.rank is Rank.IN_PLACE
        if previous and not waited_for and time_s - user.since_s > RETURN_S:
            self._previous = None
        own = next((it for it in tracks if it.sample.person == user.track.sample.person), None)
        if own:
            if time_s - user.track.sample.time_s > VACANT_S:
                user.reason = "returned"
            vouched = user.reason in ("claim", "request")
            rank = self._rank(own._replace(on_screen=False) if vouched and own.on_screen else own)
            lapsed = rank is Rank.PICTURE and user.rank is not Rank.IN_PLACE
            user.track, user.rank = own, rank if lapsed else max(rank, user.rank)
            if lapsed and own.on_screen and not vouched:
                self.user = own = None
        return own

    def _rank(self, track: Track) -> Rank:
        if any(place.is_same(track.place) for place in self._places):
            return Rank.IN_PLACE
        if track.on_screen or track.moves is False:
            return Rank.PICTURE
        return Rank.DISTANT if track.place.size < DISTANT else Rank.NEAR if track.moves else Rank.STILL

    def _has_claimed(self, track: Track, person: int, before: tuple[Claim, float] | None) -> bool:
        claim, seen_s = before or (Claim(self._expected.preferences), -math.inf)
        self._claims[person] = claim, track.sample.time_s
        return track.sample.time_s > seen_s and claim.update(track.sample)

    def _rival(self, track: Track, claims: bool, own: Track | None) -> Rival:
        user, previous, named, rank = self.user, self._previous, self._expected.named, self._rank(track)
        if user is None:
            return Rival(rank, False, claims, False, rank > Rank.PICTURE, False)
        last, in_place = user.track, rank is Rank.IN_PLACE
        together = track.first_s <= last.sample.time_s
        stepped_up = in_place or last.usual_place.is_same(track.place)
        behind = not stepped_up and track.place.size < BEHIND * last.usual_place.size
        barred = (
            rank is Rank.PICTURE
            or (together and not (track.moves or in_place))
            or (behind and track.place.size < (BACKGROUND if together else DISTANT) and not track.walked)
            or (named and together and user.rank is Rank.IN_PLACE and not in_place)
        )
        returned = (
            previous is not None
            and previous.rank >= user.rank
            and (
                track.sample.person == previous.track.sample.person
                or (
                    user.reason == "waited"
                    and track.first_s > user.since_s
                    and previous.track.usual_place.is_same(track.place)
                )
            )
        )
        return Rival(
            rank,
            outranks=rank > user.rank and bool(track.moves or in_place or user.rank is Rank.PICTURE),
            claims=claims and not (own and self._rank(own) is Rank.IN_PLACE),
            returned=returned,
            may_follow=own is None and not barred,
            someone_else=together or track.unlike or behind if named else together and not stepped_up,
        )

    def _due_s(self, rule: Rule, since_s: float) -> float:
        """A shared device counts a vacancy from when the user left, so the next visitor need not wait."""
        if self.user is None:
            return -math.inf
        if self._expected.named:
            return since_s + rule.named_wait_s
        return (
            self.user.track.sample.time_s if rule.reason in ("vacant", "waited") else since_s
        ) + rule.wait_s

    def _hand_over(self, track: Track, reason: Handover, time_s: float) -> Track:
        user, previous, rank = self.user, self._previous, self._rank(track)
        if reason == "returned" and previous:
            rank = previous.rank
        if reason not in ("vacant", "waited"):
            self._previous = None
        elif previous is None or (user and user.rank > previous.rank) or not self._expected.named:
            self._previous = user if self._expected.named or reason == "waited" else None
        self.user = User(track, rank, reason, time_s)
        return track
