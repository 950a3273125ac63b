"""Apply the rules of `user.py` to each frame's tracks: keep the waits, and make the handovers."""

import math

from edge.policy.gestures import Claim
from edge.policy.user import RETURN_S, RULES, VACANT_S, Expected, Rank, Rule, User, compare, rank_of
from edge.sample import Handover
from edge.vision.place import Place
from edge.vision.track import Focus, Track


class UserChoice:
    def __init__(self) -> None:
        self.user: User | None = None
        self._previous: User | None = None
        self._expected = Expected()
        self._places: tuple[Place, ...] = ()
        self._reported: Track | None = None
        self._claims: dict[int | None, tuple[Claim, float]] = {}
        self._waits: dict[int | None, tuple[Rule, float]] = {}

    @property
    def focus(self) -> Focus:
        """What to tell vision after `choose`."""
        user, reported = self.user, self._reported
        enough = Rank.IN_PLACE if self._places else Rank.DISTANT
        searching = not (user and user.track is reported and user.rank >= enough and not self._previous)
        kept = [it.track for it in (user, self._previous) if it] if self._expected.named else []
        places = (*self._places, *[it.usual_place for it in kept])
        return Focus(
            reported and reported.sample.track_id, searching, places, [it.sample.person for it in kept]
        )

    def expect(self, expected: Expected, frame_wh: tuple[int, int], time_s: float) -> None:
        asked = expected.claims != self._expected.claims
        self._expected, self._claims, self._waits = expected, {}, {}
        self._places = tuple(
            Place(complex(x, y), size).in_shares(*frame_wh) for x, y, size in expected.places
        )
        if asked:
            self.user = self._previous = None
            if self._reported and self._reported.sample.person:
                self._hand_over(self._reported, "request", time_s)

    def choose(self, tracks: list[Track], time_s: float) -> Track | None:
        """The face to report: the user's if it is in view, or else that of whoever may come next."""
        own = self._find_user(tracks, time_s)
        others = [it for it in tracks if it is not own]
        others.sort(key=lambda it: (rank_of(it, self._places), it.place.size), reverse=True)
        for track in others:
            if track.sample.person and (reason := self._takes_over(track, own, time_s)):
                own = self._hand_over(track, reason, time_s)
                break
        if self._claims:
            persons = {it.sample.person for it in others if it is not own}
            self._claims = {person: it for person, it in self._claims.items() if person in persons}
            self._waits = {person: it for person, it in self._waits.items() if person in persons}
        left_s = self.user.track.sample.time_s if self.user else -math.inf
        vacant = time_s > left_s + VACANT_S
        self._reported = own or next(
            (it for it in others if it.first_s > left_s or (vacant and it.moves)), None
        )
        return self._reported

    def _find_user(self, tracks: list[Track], time_s: float) -> Track | None:
        """Also brings what is known of the user up to date."""
        user, previous = self.user, self._previous
        if user is None:
            return None
        # A named user who has been at their calibrated place may come back at any time.
        if (
            previous
            and time_s > user.since_s + RETURN_S
            and not (self._expected.named and previous.rank is Rank.IN_PLACE)
        ):
            self._previous = None
        own = next((it for it in tracks if it.sample.person == user.track.sample.person), None)
        if own is None:
            return None
        if time_s - user.track.sample.time_s > VACANT_S:
            user.reason = "returned"
        user.track = own
        if user.rank is not Rank.IN_PLACE:
            on_screen = own.on_screen and not user.vouched
            user.rank = rank_of(own._replace(on_screen=False) if user.vouched else own, self._places)
            if on_screen and user.rank is Rank.PICTURE:
                self.user = own = None
        return own

    def _takes_over(self, track: Track, own: Track | None, time_s: float) -> Handover | None:
        """The rule whose wait this face has now seen out, if any. `own` is the user's face."""
        sample, user, named, rank = (
            track.sample,
            self.user,
            self._expected.named,
            rank_of(track, self._places),
        )
        if user is None and rank > Rank.PICTURE:
            return "vacant"
        claim, seen_s = self._claims.get(sample.person) or (Claim(self._expected.preferences), -math.inf)
        self._claims[sample.person] = claim, sample.time_s
        claims = sample.time_s > seen_s and claim.update(sample)
        if user is None:
            return "claim" if claims else None
        face = compare(track, rank, user, self._previous, named=named)
        at_place = own is not None and rank_of(own, self._places) is Rank.IN_PLACE
        face = face._replace(claims=claims and not at_place, may_follow=face.may_follow and own is None)
        before, since_s = self._waits.pop(sample.person, (None, time_s))
        if (rule := next((it for it in RULES if it.applies(face)), None)) is None:
            return None
        if rule.reason in ("vacant", "waited") and not named:
            since_s = user.track.sample.time_s  # From when the user left, so the next visitor need not wait.
        elif rule is not before:
            since_s = time_s
        self._waits[sample.person] = rule, since_s
        return rule.reason if time_s >= since_s + (rule.named_wait_s if named else rule.wait_s) else None

    def _hand_over(self, track: Track, reason: Handover, time_s: float) -> Track:
        waited_for = reason == "waited" or (reason == "vacant" and self._expected.named)
        self._previous = self.user if waited_for else None
        rank = rank_of(track, self._places)
        self.user = User(track, rank, reason, time_s, vouched=reason in ("claim", "request"))
        return track
