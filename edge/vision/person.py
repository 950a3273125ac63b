"""All that the tracker knows of one person, from first sight until it forgets them."""

import math

from edge.arrays import Image
from edge.sample import Sample
from edge.vision.follower import Face
from edge.vision.life import Life, find_bezel
from edge.vision.likeness import Appearance, Likeness, Verdict
from edge.vision.patch import Patch
from edge.vision.place import Place
from edge.vision.thresholds import Thresholds


class Person:
    def __init__(self, face: Face, time_s: float, track_id: int, thresholds: Thresholds) -> None:
        self._limits = thresholds
        self.number: int | None = None
        """None while they may yet prove to be someone who was just lost."""
        self.track_id = track_id
        self.face = face
        """As last seen."""
        self.place = self.seat = self._first_place = Place.of(face)
        """`seat` trails `place`, and so still tells where they were once they have walked off."""
        self.in_view = True
        self.arrived_s = self.found_s = self.seen_s = self.tried_s = self._life_s = time_s
        self.life = Life(thresholds)
        self.walked = False
        self.relocated = False
        """Whether they have been known again by their likeness alone, which can be wrong."""
        self.patch: Patch | None = None
        self.likeness = Likeness(thresholds)
        self.appearance: Appearance | None = None
        """The latest that could be taken."""
        self.steady = False
        """Whether they had been looking the same for a while, so that a sudden change would be telling."""
        self.verdict = Verdict.UNSURE
        """The best match that they have made with someone who is missing."""
        self.sample: Sample | None = None
        """Their place in `Sample.others`, until they are next seen."""
        self._appearance_s = self._bezel_s = -math.inf
        self._odd = False
        self._bezel: complex | None = None

    @property
    def on_screen(self) -> bool:
        return self._bezel is not None

    @property
    def alive(self) -> bool | None:
        return False if self.on_screen else self.life.alive

    def resembles(self, other: "Person") -> bool:
        return other.appearance is not None and self.likeness.compare(other.appearance) is Verdict.SAME

    def vouch(self) -> None:
        """They are known to be no picture on a screen."""
        self._bezel, self._bezel_s = None, math.inf

    def forget_face(self) -> None:
        self.likeness, self.appearance, self.patch = Likeness(self._limits), None, None

    def see(self, face: Face, image: Image, time_s: float) -> bool:
        """Take in a new sight of the face. False if it has turned out to be someone else's."""
        limits = self._limits
        every_s = limits.others_likeness_every_s if self.patch and self.likeness else limits.likeness_every_s
        every_s /= 1 + self._odd
        due = not self.in_view or time_s - self._appearance_s >= every_s
        if due and not self._recognise(face, image, time_s):
            return False
        elapsed_s = min(time_s - self._life_s, limits.longest_watch_s) if self.in_view else 0.0
        self.face, self.place, self.sample = face, Place.of(face), None
        self.in_view, self.seen_s = True, time_s
        if due or not self.life.stirred or elapsed_s >= limits.life_every_s:
            self._life_s = time_s
            self.life.update(face, time_s, elapsed_s)
            self.seat = self.seat.toward(self.place, min(1.0, elapsed_s / limits.seat_follows_s))
            if not self.life.stirred and self._first_place.sizes_to(self.place) > limits.stepped_sizes:
                self.life.stir()
        if due:
            self.walked |= not self._first_place.holds(self.place, limits.walked_sizes, limits.return_ratio)
            if time_s - self._bezel_s >= limits.bezel_every_s:
                self._look_for_bezel(image, time_s)
        return True

    def resume(self, found: "Person", *, elsewhere: bool) -> None:
        """Go on from a face that was taken for someone new."""
        self.relocated |= elsewhere
        self.life.uncovered(found.seen_s)
        self.found_s = found.arrived_s
        self.face, self.place, self.track_id, self.sample = found.face, found.place, found.track_id, None
        self.patch, self._life_s = found.patch, found.seen_s
        self.in_view, self.seen_s, self.steady, self._odd = True, found.seen_s, False, False

    def _recognise(self, face: Face, image: Image, time_s: float) -> bool:
        """Learn the face, unless it has changed at a stroke and stayed so: then another has replaced it."""
        before, seen = self.appearance, Appearance.of(image, face)
        if seen is None:
            return True
        self.appearance, self._appearance_s = seen, time_s
        unchanged = before is not None and seen.match(before) >= self._limits.new_view
        if self._odd and unchanged:
            return False
        self._odd = self.steady and not self._odd and self.likeness.compare(seen) is Verdict.UNLIKE
        if not self._odd:
            self.steady = unchanged and face.size >= self._limits.steady_least_px
            self.likeness.learn(seen)
        return True

    def _look_for_bezel(self, image: Image, time_s: float) -> None:
        """A screen is there from the first, and stays where it is. Anyone else is cleared for good."""
        small = self.place.size < self._limits.largest_on_screen * min(image.shape[:2])
        bezel = find_bezel(image, self.place, self._limits) if small and not self.walked else None
        self._bezel_s = time_s
        self._bezel = first = self._bezel or bezel
        moved = first and bezel and abs(bezel - first) > self._limits.bezel_moved_sizes * self.place.size
        if first is None or moved or self.walked:
            self.vouch()
