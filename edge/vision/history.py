"""All that is known of one person's face, from first sight until it is forgotten."""

import math
from collections.abc import Callable

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.bezel import find_bezel
from edge.vision.follower import Face
from edge.vision.likeness import Appearance, Likeness, Verdict
from edge.vision.motion import Motion
from edge.vision.patch import Patch
from edge.vision.place import Place
from edge.vision.report import light_on
from edge.vision.track import Track


class History:
    """Places are in the source's pixels. Fields that a `Track` also has are described there."""

    def __init__(self, face: Face, image: Image, time_s: float, track_id: int) -> None:
        self.person: int | None = None
        self.track_id = track_id
        self.face, self.light = face, light_on(face, image)
        self.place = self.usual_place = self._first_place = Place.of(face)
        self.in_view = True
        self.first_s = self.seen_s = self.tried_s = self._motion_s = time_s
        self.motion, self.likeness = Motion(time_s), Likeness()
        self.walked = False
        self.patch: Patch | None = None
        self.appearance: Appearance | None = None
        """The latest that could be taken."""
        self.verdict = Verdict.UNSURE
        """The best match that it has made with someone who is missing."""
        self.track: Track | None = None
        """As last reported, until the face is next seen."""
        self.bezel: complex | None = None
        """The middle of the screen that shows it."""
        self._studied_s = self._bezel_s = -math.inf
        self._velocity = 0j

    def expected_shift(self, time_s: float) -> complex:
        """How far a head on the move will have gone by now. A slow one is not led, lest that add jitter."""
        shift = self._velocity * min(time_s - self.seen_s, limits.OTHERS_EVERY_S)
        return shift if self.in_view and abs(shift) > limits.MOVED_SIZES * self.place.size else 0j

    def see(self, face: Face, image: Image, time_s: float) -> None:
        due = not self.in_view or time_s - self._studied_s >= limits.LIKENESS_EVERY_S
        # A long gap, as over a pause, shows no more stillness than a short one.
        elapsed_s = min(time_s - self._motion_s, limits.FORGET_S) if self.in_view else 0.0
        place, gap_s = Place.of(face), time_s - self.seen_s
        self._velocity = (place.centre - self.place.centre) / gap_s if self.in_view and gap_s else 0j
        self.face, self.place, self.track = face, place, None
        self.in_view, self.seen_s = True, time_s
        # Until the face has moved, every frame is watched, so as to miss no blink.
        if due or not self.motion.has_moved or elapsed_s >= limits.OTHERS_EVERY_S:
            self._motion_s = time_s
            self.motion.update(face, time_s, elapsed_s)
            self.usual_place = self.usual_place.toward(self.place, elapsed_s / limits.FORGET_S)
        if due:
            self._studied_s, self.light = time_s, light_on(face, image)
            if seen := Appearance.of(image, face):
                self.appearance = seen
                self.likeness.learn(seen)
            self.walked |= not self._first_place.holds(self.place, limits.WALKED_SIZES, limits.RETURN_RATIO)
            # A long move shows life even if the eyes are too poorly seen to measure a short one.
            if not self.motion.has_moved and self._first_place.sizes_to(self.place) > limits.FACE_SIZES:
                self.motion.note_move()
            if time_s - self._bezel_s >= limits.SHORT_GAP_S:
                self._look_for_bezel(image, time_s)

    def resume(self, found: "History") -> None:
        """Go on from a face that was taken for someone new."""
        self.motion.uncovered(found.seen_s)
        self._velocity = 0j
        self.face, self.place, self.track_id, self.track = found.face, found.place, found.track_id, None
        self.patch, self.light, self._motion_s = found.patch, found.light, found.seen_s
        self.in_view, self.seen_s = True, found.seen_s

    def move(self, to_new_frame: Callable[[Place], Place]) -> None:
        """The frames have another size, so the face must be found again."""
        self.place, self.usual_place, self._first_place = map(
            to_new_frame, (self.place, self.usual_place, self._first_place)
        )
        first, second = (to_new_frame(Place(eye, 1)).centre for eye in self.face.eyes)
        self.face, self.patch, self.in_view = self.face._replace(eyes=(first, second)), None, False
        self.bezel = self.bezel and to_new_frame(Place(self.bezel, 1)).centre

    def _look_for_bezel(self, image: Image, time_s: float) -> None:
        """A screen is there from the first, and stays where it is. Any other face is cleared for good."""
        small = self.place.size < limits.LARGEST_ON_SCREEN * min(image.shape[:2])
        bezel = find_bezel(image, self.place) if small and not self.walked else None
        first = self.bezel or bezel
        moved = first and bezel and abs(bezel - first) > limits.BEZEL_MOVED_SIZES * self.place.size
        cleared = first is None or moved or self.walked
        self.bezel, self._bezel_s = (None, math.inf) if cleared else (first, time_s)
