"""Everyone who is in view or was a moment ago, and whether a face that is found is one of them."""

import math
from collections.abc import Collection, Iterator

from edge.arrays import Image
from edge.vision.follower import Face, Follower
from edge.vision.likeness import Appearance, Verdict
from edge.vision.patch import Patch
from edge.vision.person import Person
from edge.vision.thresholds import Thresholds

_OVERLAP_SIZES, _INSIDE_SIZES = 0.6, 1.2


class People:
    """`tracks` and `numbers` give each new track and each new person their number."""

    def __init__(
        self, follower: Follower, tracks: Iterator[int], numbers: Iterator[int], thresholds: Thresholds
    ) -> None:
        self._follower, self._tracks, self._numbers, self._limits = follower, tracks, numbers, thresholds
        self.all: list[Person] = []

    @property
    def in_view(self) -> list[Person]:
        return [person for person in self.all if person.in_view]

    def is_anyone_missing(self, time_s: float) -> bool:
        return any(
            not one.in_view and one.alive and time_s - one.seen_s < self._limits.forget_s for one in self.all
        )

    def add(self, face: Face, image: Image, time_s: float) -> None:
        person = Person(face, time_s, next(self._tracks), self._limits)
        for other in self.in_view:
            # After a jolt the follower can cling to the brows, which then lie within the true face.
            inside = abs(other.place.centre - person.place.centre) < _INSIDE_SIZES * person.place.size
            if inside and _clear_eyes(other.face) < _clear_eyes(face):
                other.face, other.place, other.patch, other.sample = face, person.place, None, None
                return
        if any(not other.in_view for other in self.all):
            person.appearance = Appearance.of(image, face)
        if self.all:
            person.patch = Patch.of(image, person.place)
            person.life.update(face, time_s, 0)
        self.all.append(person)
        if len(in_view := self.in_view) > self._limits.most_faces:
            others = (other for other in in_view if other.patch)
            self.all.remove(min(others, key=lambda other: other.place.size))

    def follow(self, person: Person, image: Image, time_s: float, *, seldom: bool) -> None:
        """Look for a person where they last were. `seldom` says that the next look will be long in coming."""
        person.tried_s = time_s
        shift = person.patch.shift(image) if person.patch else 0
        eyes = person.face.eyes[0] + shift, person.face.eyes[1] + shift
        # It takes more to get a face back than to hold on to one.
        follower = self._follower
        face = (
            follower.follow(image, eyes, person.face, time_s)
            if person.in_view
            else follower.confirm(image, follower.centred(image, eyes, ()) or eyes, ())
        )
        if face is None or face.size < self._limits.held_size_px or self._is_anothers(face, person):
            person.in_view = False
        elif not person.see(face, image, time_s):
            person.in_view = False
            self.add(face, image, time_s)
        else:
            person.patch = Patch.of(image, person.place) if seldom else None

    def next_to_follow(self, time_s: float) -> Person | None:
        """Whoever has waited longest, of those in view or only just lost."""
        limits = self._limits
        waiting = [
            person
            for person in self.all
            if time_s - person.tried_s >= limits.others_every_s
            and (person.in_view or person.tried_s - person.seen_s < limits.coast_s)
        ]
        return min(waiting, key=lambda person: person.tried_s, default=None)

    def settle(self, time_s: float, kept: Collection[Person | None]) -> bool:
        """Forget those who have gone, but for the `kept`, and tell who each newcomer is.

        Says whether anyone was forgotten.
        """
        limits, before = self._limits, len(self.all)
        if all(person.in_view and person.number for person in self.all):
            return False
        self.all = [
            person
            for person in self.all
            if person.in_view
            or person in kept
            or (person.number is not None and time_s - person.seen_s < limits.forget_s)
        ]
        missing = [person for person in self.all if not person.in_view]
        for found in self.in_view:
            if found.seen_s == time_s:
                candidates = [
                    person
                    for person in missing
                    if person.seen_s < found.arrived_s
                    and not person.in_view
                    and (found.number is None or (person in kept and found not in kept))
                ]
                self._identify(found, candidates, time_s)
        return len(self.all) < before

    def _identify(self, found: Person, candidates: list[Person], time_s: float) -> None:
        limits = self._limits
        waited = time_s - found.arrived_s >= limits.identify_s
        undecided = False
        for lost in sorted(candidates, key=lambda person: _remoteness(person, found)):
            gap_s = found.arrived_s - lost.seen_s
            recent = gap_s < limits.forget_s
            reach = limits.same_place_sizes + limits.walk_sizes_per_s * gap_s
            undecided |= recent and not waited
            places = lost.place, lost.seat
            if recent and not any(place.holds(found.place, reach, limits.return_ratio) for place in places):
                continue
            verdict = lost.likeness.compare(found.appearance) if found.appearance else Verdict.UNSURE
            found.verdict = max(verdict, found.verdict)
            # The shorter the gap and the way, the less likeness it takes.
            near = any(place.sizes_to(found.place) < limits.walked_sizes for place in places)
            # A face elsewhere must show life, since it may be their photograph.
            same = verdict is Verdict.SAME and (near or found.alive is True or gap_s < limits.short_gap_s)
            if recent and found.number is None and near:
                same |= gap_s < limits.short_gap_s and not (lost.steady and verdict is Verdict.UNLIKE)
                same |= not lost.likeness or (waited and found.verdict is Verdict.UNSURE)
            if same:
                lost.resume(found, elsewhere=not near)
                self.all.remove(found)
                return
        if found.number is None and not undecided:
            found.number = next(self._numbers)

    def _is_anothers(self, face: Face, person: Person) -> bool:
        """Whether the follower has slid onto a face that is followed already."""
        centre = (face.eyes[0] + face.eyes[1]) / 2
        return any(
            other is not person
            and other.in_view
            and abs(centre - other.place.centre) < _OVERLAP_SIZES * other.place.size
            and (not person.in_view or other.seen_s > person.seen_s)
            for other in self.all
        )


def _clear_eyes(face: Face) -> int:
    return sum(eye.clear for eye in face.readings if eye)


def _remoteness(lost: Person, found: Person) -> float:
    """How far a found face is from a lost one in place, size and time, each in what is ordinary for it."""
    ratio = abs(math.log(found.place.size / lost.place.size))
    return lost.place.sizes_to(found.place) / 4 + ratio * 5 + found.arrived_s - lost.seen_s
