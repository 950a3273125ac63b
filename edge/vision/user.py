"""Which of the people is the user, and when that passes to someone else.

A carer or a television must not take the device, a kiosk's next visitor must, and a user who is not
recognised must not be shut out. So nobody displaces a living user who is in view, and once the user
has gone each face waits for as long as it is likely to be someone who should not have it.
"""

import math
from collections.abc import Sequence

from edge.vision.likeness import Verdict
from edge.vision.person import Person
from edge.vision.place import Place
from edge.vision.thresholds import Thresholds


class UserChoice:
    def __init__(self, frame_side_px: int, thresholds: Thresholds) -> None:
        self._limits = thresholds
        self._distant_px = thresholds.distant * frame_side_px
        self._working_px = thresholds.working * frame_side_px
        self.places: Sequence[Place] = ()
        """Where the user is known to have worked."""
        self.named = False
        self.user: Person | None = None
        self._since_s = -math.inf
        self._settled = False
        """Whether the user has proved to be the right one, by their place or by a deliberate act."""
        self._former: Person | None = None
        self._ousted: Person | None = None
        """Who last lost the device to a run of closures, and may ask for it back in the same way."""

    @property
    def remembered(self) -> tuple[Person | None, ...]:
        """Who is not to be forgotten, however long they are away."""
        return (self.user, self._former) if self.named else ()

    def is_in_doubt(self, time_s: float) -> bool:
        """Whether the true user may be someone who has not been found yet."""
        user = self.user
        if not (user and user.in_view and user.alive):
            return True
        return bool(self._former) and not self._settled and time_s - self._since_s < self._limits.stand_in_s

    def is_at_known_place(self, place: Place) -> bool:
        return any(self._is_at(known, place) for known in self.places)

    def expects_at(self, place: Place) -> bool:
        """At a known place, or where a named user last sat."""
        seated = self.named and self.user is not None and self._is_at(self.user.seat, place)
        return seated or self.is_at_known_place(place)

    def claim(self, person: Person | None, time_s: float) -> None:
        """Make this person the user on someone's word, or with None whoever comes next."""
        self.user, self._since_s, self._former = person, time_s, None
        self._settled = person is not None and person.alive is True and not (self.named or self.places)
        if person:
            person.vouch()

    def has_selected(self) -> None:
        """A finished dwell is as good a proof as a deliberate closure."""
        self._settled = True

    def choose(self, in_view: list[Person], time_s: float) -> Person | None:
        """The face to report: the user's if it is in view, else that of whoever may come next."""
        user = self.user
        if user and user.in_view:
            self._settled = self._settled or self._has_proved_right(user)
            claims = user.life.closures >= self._limits.claim_closures
            if user.on_screen and (claims or self.is_at_known_place(user.place)):
                self.claim(user, time_s)
            for rival in in_view:
                if rival is not user and rival.number and self._asks(rival, user):
                    self.claim(rival, time_s)
                    rival.life.forget_closures()
                    self._ousted, self._settled = user, False
                    return rival
                if rival is not user and rival.number and self._displaces(rival, user, time_s):
                    return self._pass_to(rival, time_s)
            return user
        ranked = sorted(in_view, key=self._rank, reverse=True)
        if user is None:
            best = next(iter(ranked), None)
            return self._pass_to(best, time_s) if best and best.number else best
        long_gone = time_s - user.seen_s >= self._limits.vacant_for_others_s
        for person in ranked:
            if person.on_screen and self.is_at_known_place(person.place):
                person.vouch()
            may_claim = long_gone or person.arrived_s > user.seen_s or self._is_in_place(person)
            if may_claim and person.number and person.life.closures >= self._limits.claim_closures:
                self.claim(person, time_s)
                return person
            if person.number and time_s >= self._turn_s(person, user):
                return self._pass_to(person, time_s)
        vacant = time_s - user.seen_s >= self._limits.vacant_s
        return next((one for one in ranked if one.found_s > user.seen_s or (vacant and one.alive)), None)

    def forget_faces(self, people: list[Person]) -> None:
        """Of a user who is no longer among the people, keep only where they were."""
        for person in (self.user, self._former):
            if person and person not in people:
                person.forget_face()

    def _pass_to(self, person: Person, time_s: float) -> Person:
        """The user who is passed over becomes the former one, if that may prove to be a mistake."""
        earlier, former = self.user, self._former
        if earlier and (self._settled or former is None or (earlier.walked and not self.named)):
            beaten = earlier.alive is False or (earlier.in_view and earlier.alive)
            former = None if beaten else earlier
        returned = self._former and not self.named and self._is_at(self._former.seat, person.place)
        self._former = None if person is self._former or returned else former
        self.user, self._since_s, self._settled = person, time_s, False
        return person

    def _asks(self, rival: Person, user: Person) -> bool:
        """A run of closures wins it at a known place; with none, from anyone who has not proved right."""
        if rival.life.closures < self._limits.claim_closures or rival.on_screen:
            return False
        if rival is self._ousted:
            return True
        if self.places:
            return self.is_at_known_place(rival.place) and not self.is_at_known_place(user.place)
        return not self._settled and rival.place.size < self._limits.nearer * user.place.size

    def _has_proved_right(self, user: Person) -> bool:
        """By being at a known place, or by a deliberate closure from no further back than is usual."""
        if not user.alive:
            return False
        least_px = max(self._distant_px, self._former.seat.size / self._limits.nearer if self._former else 0)
        return self.is_at_known_place(user.place) or bool(user.life.closures and user.place.size >= least_px)

    def _rank(self, person: Person) -> tuple[bool, bool, float]:
        return person.alive is not False, self._is_in_place(person), person.place.size

    def _is_in_place(self, person: Person) -> bool:
        at_seat = self.user is not None and self._is_at(self.user.seat, person.place)
        return at_seat or self.is_at_known_place(person.place)

    def _is_at(self, known: Place, place: Place) -> bool:
        return known.holds(place, self._limits.same_place_sizes, self._limits.same_place_ratio)

    def _displaces(self, rival: Person, user: Person, time_s: float) -> bool:
        """Whether the one in hand was a mistake: a picture, someone far off, or a stand-in."""
        limits = self._limits
        ratio = rival.place.size / user.place.size
        if self.is_at_known_place(user.place) and not self.is_at_known_place(rival.place):
            return rival is self._former and not self._settled and rival.alive is True
        if user.alive is False and not rival.on_screen:
            return rival.alive is True or user.on_screen or ratio >= limits.nearer
        if rival.alive is False:
            return False
        if self.is_at_known_place(rival.place) and not self.is_at_known_place(user.place):
            if self.named and rival.alive and rival is self._former:
                return True
            if user.relocated:
                return rival.alive is True and user.resembles(rival)
        if self._settled or (self.is_at_known_place(user.place) and rival is not self._former):
            return False
        still_s = limits.rival_stays_s if ratio < limits.nearer else limits.nearer_rival_stays_s
        passed_over = rival.arrived_s < user.arrived_s or ratio < limits.behind
        if user.alive is None and rival.alive and user.life.still_s >= still_s and not passed_over:
            return True
        stayed = time_s - rival.arrived_s >= limits.rival_stays_s
        if stayed and user.place.size < self._distant_px and ratio >= limits.much_nearer:
            return True
        lately, former = time_s - self._since_s < limits.stand_in_s, self._former
        if self.is_at_known_place(rival.place) or (rival is former and (lately or self.named)):
            return rival.alive is True
        if former and not user.walked and self._is_at(former.seat, rival.place):
            return rival.arrived_s > self._since_s and (lately or ratio >= limits.nearer)
        return False

    def _turn_s(self, person: Person, user: Person) -> float:
        """When a person may follow the user, who is out of view."""
        limits = self._limits
        together = person.arrived_s <= user.seen_s
        if person.alive is False or (together and not person.alive):
            return math.inf
        if user.alive is False or person is self._former:
            return user.seen_s + limits.coast_s
        in_place = self._is_in_place(person)
        # A named person's device does not wait for someone who never proved to be them.
        named = self.named and (self._settled or self._former is not None)
        ratio = person.place.size / user.seat.size
        if ratio < limits.behind and not in_place:
            if together:
                # The one who has gone may have been the carer, and this the user.
                near = person.place.size >= (self._distant_px if self.named else self._working_px)
                return user.seen_s + limits.vacant_for_carer_s if near and not self._settled else math.inf
            # By the seat too, since a small face's eye points can slip apart for a moment.
            if min(person.place.size, person.seat.size) < self._distant_px and not person.walked:
                return math.inf
            return person.arrived_s + (limits.named_unlike_s if named else limits.vacant_for_others_s)
        if named:
            if together:
                return user.seen_s + limits.named_unlike_s if in_place else math.inf
            waits_s = {Verdict.UNLIKE: limits.named_unlike_s, Verdict.DIFFERENT: limits.named_different_s}
            return person.arrived_s + waits_s.get(person.verdict, limits.named_unsure_s)
        returning = self._former is not None and self._is_at(self._former.seat, person.place)
        if ratio >= limits.nearer and person.arrived_s < user.seen_s + limits.identify_s and not returning:
            return user.seen_s + limits.vacant_for_carer_s
        return user.seen_s + (limits.vacant_for_others_s if together and not in_place else limits.vacant_s)
