"""Every face that is in view or was a moment ago, and whether a face that is found is one of them."""

import math
from collections.abc import Collection, Iterator

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.follower import Face, Follower
from edge.vision.history import History
from edge.vision.likeness import Appearance, Verdict
from edge.vision.patch import Patch
from edge.vision.place import Place


class Faces:
    """`track_ids` and `persons` give each new track and each new person their number."""

    def __init__(self, follower: Follower, track_ids: Iterator[int], persons: Iterator[int]) -> None:
        self._follower, self._track_ids, self._persons = follower, track_ids, persons
        self.all: list[History] = []

    @property
    def in_view(self) -> list[History]:
        return [one for one in self.all if one.in_view]

    def just_lost(self, time_s: float) -> list[History]:
        return [one for one in self.all if not one.in_view and time_s - one.seen_s < limits.FORGET_S]

    def add(self, face: Face, image: Image, time_s: float) -> None:
        place = Place.of(face)
        for other in self.in_view:
            # After a jolt the follower can cling to the brows, which then lie within the true face.
            inside = place.sizes_to(other.place) < limits.FACE_SIZES
            if inside and _clear_eyes(other.face) < _clear_eyes(face):
                other.face, other.place, other.patch, other.track = face, place, None, None
                return
        new = History(face, image, time_s, next(self._track_ids))
        if self.all:
            new.appearance, new.patch = Appearance.of(image, face), Patch.of(image, place)
            new.motion.update(face, time_s, 0)
        self.all.append(new)
        if len(in_view := self.in_view) > limits.MOST_FACES:
            self.all.remove(min((one for one in in_view if one.patch), key=lambda one: one.place.size))

    def follow(self, one: History, image: Image, time_s: float, *, closely: bool) -> None:
        """Look for a face where it last was. `closely` says that the next frame will do so again."""
        one.tried_s, follower = time_s, self._follower
        shift = one.patch.shift(image) if one.patch else one.expected_shift(time_s)
        eyes = one.face.eyes[0] + shift, one.face.eyes[1] + shift
        if one.in_view:
            face = follower.follow(image, eyes, one.face)
        else:  # It takes more to get a face back than to hold on to one.
            centred = follower.centred(image, eyes, ())
            face = (
                follower.confirm(image, centred, (), thorough=False) if centred not in (None, eyes) else None
            )
        if face is None or face.size < limits.HELD_SIZE_PX or self._is_anothers(face, one):
            one.in_view = False
        elif one.in_view or time_s - one.seen_s < limits.COAST_S:
            one.see(face, image, time_s)
            one.patch = None if closely else Patch.of(image, one.place)
        else:
            self.add(face, image, time_s)

    def next_to_follow(self, time_s: float) -> History | None:
        """The face that has waited longest for its turn, of those in view or only just lost."""
        waiting = [
            one
            for one in self.all
            if time_s - one.tried_s
            >= (limits.PICTURES_EVERY_S if one.motion.moves is False else limits.OTHERS_EVERY_S)
            and (one.in_view or time_s - one.seen_s < limits.FORGET_S)
        ]
        return min(waiting, key=lambda one: one.tried_s) if waiting else None

    def identify(self, time_s: float, remembered: Collection[int | None]) -> None:
        """Forget those who have gone, but for the `remembered`, and tell who each newcomer is."""
        if all(one.in_view and one.person for one in self.all):
            return
        self.all = [
            one
            for one in self.all
            if one.in_view
            or (one.person and (one.person in remembered or time_s - one.seen_s < limits.FORGET_S))
        ]
        for found in self.in_view:
            if found.seen_s == time_s:
                # A remembered person may be known again even in a face that has a number of its own by now.
                # It was even in view with them, if their track slid onto someone who passed in front.
                missing = [
                    one
                    for one in self.all
                    if not one.in_view
                    and (one.seen_s < found.first_s or one.usual_place.is_same(found.place))
                    and (
                        found.person is None or (one.person in remembered and found.person not in remembered)
                    )
                ]
                self._identify(found, missing, time_s)

    def _identify(self, found: History, missing: list[History], time_s: float) -> None:
        waited = time_s - found.first_s >= limits.IDENTIFY_S
        undecided = False
        for lost in sorted(missing, key=lambda one: _remoteness(one, found)):
            gap_s = abs(found.first_s - lost.seen_s)
            recent, short = gap_s < limits.FORGET_S, gap_s < limits.SHORT_GAP_S
            reach = limits.WALKED_SIZES + limits.WALK_SIZES_PER_S * gap_s
            undecided |= recent and not waited
            places = lost.place, lost.usual_place
            if recent and not any(place.holds(found.place, reach, limits.RETURN_RATIO) for place in places):
                continue
            verdict = lost.likeness.compare(found.appearance) if found.appearance else Verdict.UNSURE
            found.verdict = max(verdict, found.verdict)
            # The shorter the gap and the way, the less likeness it takes.
            away = min(place.sizes_to(found.place) for place in places)
            near = away < limits.WALKED_SIZES
            # A face elsewhere must move, since it may be their photograph.
            same = verdict is Verdict.SAME and (near or short or found.motion.moves is True)
            if recent and found.person is None and near:
                same |= not lost.likeness or (short and away < limits.FACE_SIZES)
                same |= waited and found.verdict is Verdict.UNSURE
            if same:
                lost.resume(found)
                self.all.remove(found)
                return
        if found.person is None and not undecided:
            found.person = next(self._persons)

    def _is_anothers(self, face: Face, one: History) -> bool:
        """Whether the follower has slid onto a face that is followed already."""
        return any(
            other is not one
            and other.in_view
            and other.place.sizes_to(Place.of(face)) < limits.FACE_SIZES / 2
            and (not one.in_view or other.seen_s > one.seen_s)
            for other in self.all
        )


def _clear_eyes(face: Face) -> int:
    return sum(eye.clear for eye in face.readings if eye)


def _remoteness(lost: History, found: History) -> float:
    """How far a found face is from a lost one in place, size and time, each in what is ordinary for it."""
    ratio = abs(math.log(found.place.size / lost.place.size))
    return lost.place.sizes_to(found.place) / 4 + ratio * 5 + found.first_s - lost.seen_s
