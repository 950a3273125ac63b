"""Find the faces that are not being followed yet: at once in a still, and a step at a time in a video."""

import math
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from operator import sub
from typing import TypeAlias

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.detector import Detector
from edge.vision.follower import Face, Follower
from edge.vision.looks import Look, around, plan
from edge.vision.orientation import Orientation
from edge.vision.patch import Patch
from edge.vision.place import Place
from edge.vision.schedule import Schedule
from edge.vision.search import Lead, scan
from edge.vision.settings import Region

_SAME_EYE_SIZES = 0.25

_Work: TypeAlias = Iterator[int | None]
"""It pauses between steps, and then gives the cost of the next, where that is more than one."""


class Finder:
    def __init__(
        self,
        detector: Detector,
        glimpse: Detector | None,
        follower: Follower | None,
        orientation: Orientation,
        region: Region | None,
    ) -> None:
        self._detector, self._follower, self._orientation = detector, follower, orientation
        self._glimpse = glimpse or detector
        self._inner, self._outer = (orientation.area(region, edge) for edge in (0, limits.REGION_MARGIN))
        self.needed: tuple[int, ...] = (0, 1)
        """Which of a face's (image-left, image-right) eyes it takes to acquire it."""
        self.expected: Sequence[Place] = ()
        """In shares of the frame. Faces here come first, and need one eye only, as on a pillow."""
        self.too_far_s = -math.inf
        """When a face was last too small to take up."""
        self.cost = 0
        """In steps, of the next call of `step`; 0 if there is none to take."""
        self.schedule: Schedule | None = None
        """It is made on first use, since a still has none."""
        self._work: _Work = iter(())
        self._paused: tuple[_Work, int] | None = None
        self._may_pause = False
        """Whether a glimpse can come between its steps, which it can while it does not use that network."""
        self._image: Image
        self._time_s = -math.inf
        self._known: Sequence[Place] = ()
        self._found: Face | None = None

    def looks(self) -> Iterator[Look]:
        return plan(self._outer, 1 / self._orientation.turn, self._detector.network.size_wh)

    def leads(self, image: Image, look: Look) -> Generator[None, None, list[Lead]]:
        """A look's leads within the region: whole pairs first, then the expected, then the nearest."""
        detector = self._glimpse if look.glimpse else self._detector
        leads = yield from scan(detector, image, look.area, look.view, self._known)
        within = (lead for lead in leads if self._inner.holds(Place.of(lead).centre))
        return sorted(within, key=lambda it: (it.has(self.needed), self._is_expected(it), it.size))[::-1]

    def search_now(self, image: Image, time_s: float, most_looks: int | None) -> Face | None:
        """The best face of the first look that has any. Its other leads wait for `step`."""
        self._paused = None
        for look in islice(self.looks(), most_looks):
            self._begin(look, thorough=True)
            while self.cost:
                if face := self.step(image, time_s, ()):
                    return face
        return None

    def plan_step(self, image: Image, time_s: float, known: Sequence[Place], *, searching: bool) -> None:
        """Begin the look that is due on this frame of a video, if any is."""
        schedule, look = self._schedule_at(time_s), None
        if schedule.is_watch_due(time_s, searching=searching):
            schedule.watch(image, time_s, known, searching=searching)
        if not self.cost or (self._may_pause and not known):
            look = schedule.urgent_look(time_s, len(known))
        if look and self.cost:
            self._paused = self._work, self.cost
        if look := look or (None if self.cost else schedule.planned_look(time_s, searching=searching)):
            self._begin(look, thorough=searching)

    def step(self, image: Image, time_s: float, known: Sequence[Place]) -> Face | None:
        self._image, self._time_s, self._known, self._found = image, time_s, known, None
        if self.schedule:
            self.schedule.steps -= self.cost
        cost = next(self._work, 0)
        self.cost = 1 if cost is None else cost
        if not self.cost and self._paused:
            (self._work, self.cost), self._paused, self._may_pause = self._paused, None, True
        if self._found and self.schedule:
            self.schedule.found(alone=not known)
        return self._found

    def is_cut(self, image: Image, time_s: float) -> bool:
        """Whether the frame is a new photograph, and no part of a video."""
        schedule = self._schedule_at(time_s)
        cut = schedule.changes.is_cut(image)
        schedule.watch(image, time_s, (), searching=True)
        return cut

    def lost(self, face: Face, time_s: float, *, alone: bool) -> None:
        """A face has slipped away from the follower: look for it before anything else."""
        self._schedule_at(time_s).lost(self._around(face, 2 * limits.CLOSE_LOOK_SIZES), alone=alone)

    def _schedule_at(self, time_s: float) -> Schedule:
        if self.schedule is None:
            self.schedule = Schedule(self.looks(), self._orientation.source_hw, time_s)
        return self.schedule

    def _begin(self, look: Look, *, thorough: bool) -> None:
        self._work, self.cost, self._may_pause = self._search(look, thorough=thorough), 1, not look.glimpse

    def _search(self, look: Look, *, thorough: bool) -> _Work:
        image, start_s, failures = self._image, self._time_s, 0
        # A lone eye is mostly a mouth or a badge, and takes four tries: only when someone is missing.
        lone_eyes = thorough and not look.glimpse
        for lead in (yield from self.leads(image, look)):
            if self._is_taken(lead) or not (
                lead.has(self.needed) or (lone_eyes and self._stands_apart(lead))
            ):
                continue
            yield None
            # The face may have moved while the detector ran.
            late = self._time_s - start_s > limits.OTHERS_EVERY_S
            shift = Patch.of(image, Place.of(lead)).shift(self._image) if late else 0
            face = yield from self._confirm(lead, shift, thorough=thorough and not self._known)
            # Rare looks are many, and so have many more chances for a look-alike.
            if face and look.rarity > 1 and look.view.zoom == 1 and not (yield from self._is_sure(face)):
                face = None
            if face and not self._is_taken(face):
                self._found, self._known = face, [*self._known, Place.of(face)]
            elif (failures := failures + 1) >= limits.LEADS_TRIED:
                return

    def _confirm(self, lead: Lead, shift: complex, *, thorough: bool) -> Generator[int, None, Face | None]:
        assert self._follower is not None
        needed = () if self._is_expected(lead) else self.needed
        eyes = self._follower.centred(self._image, (lead.eyes[0] + shift, lead.eyes[1] + shift), needed)
        if eyes is None:
            return None
        yield 2
        face = self._follower.confirm(self._image, eyes, needed, thorough=thorough)
        if face is None or self._is_part_of_a_face(face):
            return None
        if face.size < limits.LEAST_SIZE_PX:
            self.too_far_s = self._time_s
            return None
        return face

    def _is_part_of_a_face(self, face: Face) -> bool:
        """In a close-up, one true eye and the side of the nose can pass for a smaller face."""
        eyes = sorted((eye for eye in face.readings if eye), key=lambda eye: eye.eye_logit)
        # Beside a weak eye, the face's own size goes by the other's width.
        size = face.size * abs((face.eyes[1] - face.eyes[0]) / face.across)
        return (
            len(self.needed) == 2
            and eyes[0].eye_logit < limits.WEAK_EYE_LOGIT
            and abs(eyes[-1].outer - eyes[-1].inner) > limits.WIDEST_EYE_SIZES * size
        )

    def _is_sure(self, face: Face) -> Generator[None, None, bool]:
        """Whether an eye is plain, and the detector is sure of both when they are level and suit its size."""
        if max(eye.eye_logit for eye in face.readings if eye) < limits.PLAIN_EYE_LOGIT:
            return False
        image, look, self._may_pause = self._image, self._around(face, limits.CLOSE_LOOK_SIZES), False
        yield None
        return any(
            lead.is_sure(self.needed, limits.SURE_CONFIDENCE)
            and max(map(abs, map(sub, lead.eyes, face.eyes))) < _SAME_EYE_SIZES * face.size
            for lead in (yield from scan(self._glimpse, image, look.area, look.view))
        )

    def _around(self, face: Face, sizes: float) -> Look:
        return around(Place.of(face), face.across / abs(face.across), self._outer, sizes)

    def _is_expected(self, lead: Lead) -> bool:
        return any(place.is_same(self._orientation.to_shares(Place.of(lead))) for place in self.expected)

    def _stands_apart(self, lead: Lead) -> bool:
        """Whether its pupils are clear of the known heads, whose mouths and chins can pass for an eye."""
        return all(
            abs(pupil.point - place.centre) > 2 * limits.FACE_SIZES * place.size
            for pupil in filter(None, lead.pupils)
            for place in self._known
        )

    def _is_taken(self, found: Lead | Face) -> bool:
        """Whether these eyes lie within a face that is known already."""
        return any(place.sizes_to(Place.of(found)) < limits.FACE_SIZES for place in self._known)
