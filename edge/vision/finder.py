"""Find the faces that are not being followed yet: at once in a still, and a step a frame in a video.

A step is one run of the detector, or the confirming of one lead. Beside a face that is followed, each takes
several steps, so that no frame takes long.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import sub
from typing import NamedTuple

from edge.arrays import Image
from edge.vision.detector import Detector
from edge.vision.follower import Face, Follower
from edge.vision.looks import Look, around, plan
from edge.vision.orientation import Orientation
from edge.vision.place import Place
from edge.vision.schedule import Schedule
from edge.vision.search import Lead, Scan, View
from edge.vision.settings import Region
from edge.vision.thresholds import Thresholds

_FACE_SIZES = 1.2
_SAME_EYE_SIZES = 0.25


class _Unconfirmed(NamedTuple):
    eyes: tuple[complex, complex]
    doubtful: bool
    """Found by a rare look. There are many of those, and so many more chances for a look-alike."""
    centred: bool = False


class _Drawn(NamedTuple):
    look: Look
    scan: Scan


class Finder:
    """`favoured` says whether a place is one where the user is expected."""

    def __init__(
        self,
        detector: Detector,
        glimpse: Detector | None,
        follower: Follower | None,
        orientation: Orientation,
        region: Region | None,
        favoured: Callable[[Place], bool],
        thresholds: Thresholds,
    ) -> None:
        self._detector, self._follower, self._orientation = detector, follower, orientation
        self._glimpse = glimpse or detector
        self._favoured, self._limits = favoured, thresholds
        self._inner, self._outer = (orientation.area(region, edge) for edge in (0, thresholds.region_margin))
        self.needed: tuple[int, ...] = (0, 1)
        """Which of a face's (image-left, image-right) eyes it takes to acquire it."""
        self.too_far_s = -math.inf
        """When a face was last too small to take up."""
        self.resting_until_s = -math.inf
        """Until then it has no step to take."""
        self._steps: deque[Look | _Drawn | _Unconfirmed | Face] = deque()
        self._failures, self._idle = 0, True
        self._schedule: Schedule | None = None

    def looks(self) -> Iterator[Look]:
        return plan(self._outer, 1 / self._orientation.turn, self._detector.network.size_wh, self._limits)

    def scan(self, image: Image, look: Look, known: Sequence[Place] = ()) -> Scan:
        return Scan(self._glimpse if look.glimpse else self._detector, image, look.area, look.view, known)

    def leads(self, scan: Scan) -> list[Lead]:
        """Its leads within the region: whole pairs first, then the favoured, then the nearest."""

        def claim(lead: Lead) -> tuple[bool, bool, float]:
            return lead.has(self.needed), self._favoured(Place.of(lead)), lead.size

        within = (lead for lead in scan.leads() if self._inner.holds(Place.of(lead).centre))
        return sorted(within, key=claim)[::-1]

    def search_now(self, image: Image, time_s: float, most_looks: int | None) -> Face | None:
        """The best face of a glimpse, or of the first look that has any. Other leads wait."""
        glimpse = Look(self._outer, View(1 / self._orientation.turn), glimpse=True)
        self._steps.clear()
        self._idle = True
        for look in chain([glimpse], islice(self.looks(), most_looks)):
            self._steps.append(look)
            while self._steps:
                if face := self.step(image, time_s, ()):
                    return face
        return None

    def has_step(self, image: Image, time_s: float, known: Sequence[Place], *, idle: bool) -> bool:
        """Whether there is a step to take on this frame of a video. `idle`: someone may be missing."""
        if not self._steps and (look := self._schedule_at(time_s).next_look(image, time_s, known, idle=idle)):
            self._steps.append(look)
        self._idle, resting = idle, not (idle or self._steps)
        self.resting_until_s = time_s + resting * self._limits.tracking_watch_every_s
        return bool(self._steps)

    def lost(self, face: Face, time_s: float, *, user: bool) -> None:
        """A face has slipped away from the follower: look for it before anything else."""
        schedule, roll = self._schedule_at(time_s), face.across / abs(face.across)
        self.resting_until_s = time_s
        schedule.hurry(around(Place.of(face), roll, self._outer, self._limits.walk_look_sizes))
        if user:
            schedule.lost(roll)

    def retry(self, face: Face) -> None:
        """Try a lost face where it was, as when a hand has covered it."""
        self._steps.append(_Unconfirmed(face.eyes, doubtful=False))

    def step(self, image: Image, time_s: float, known: Sequence[Place]) -> Face | None:
        step = self._steps.popleft()
        if isinstance(step, Look):
            step = _Drawn(step, self.scan(image, step, known))
            if known and not step.look.glimpse:
                self._steps.appendleft(step)
                return None
        elif isinstance(step, _Drawn) and not step.scan.begun:
            step.scan.begin()
            self._steps.appendleft(step)
            return None
        if isinstance(step, _Drawn):
            look, leads = step.look, self.leads(step.scan)
            doubtful, self._failures = look.rarity > 1 and look.view.zoom == 1, 0
            # A lone eye is mostly a mouth or a badge, and takes four tries: only when someone is missing.
            thorough = self._idle and not look.glimpse
            self._steps += (
                _Unconfirmed(it.eyes, doubtful) for it in leads if thorough or it.has(self.needed)
            )
            face = None
        elif isinstance(step, Face):
            face = step if self._second_opinion(image, step) else None
        else:
            face = self._confirm(image, step, time_s, halved=bool(known) and not self._idle)
        if face and _is_taken(face.eyes, known):
            face = None
        known = [*known, Place.of(face)] if face else known
        while self._steps and isinstance(next_step := self._steps[0], _Unconfirmed):
            if self._failures < self._limits.leads_tried and not _is_taken(next_step.eyes, known):
                break
            self._steps.popleft()
        return face

    def _confirm(self, image: Image, lead: _Unconfirmed, time_s: float, *, halved: bool) -> Face | None:
        assert self._follower is not None
        self._spend(0 if lead.centred else self._limits.lead_cost)
        # Where the user is expected, one eye will do: a pillow or a patch may be over the other.
        first, second = lead.eyes
        needed = () if self._favoured(Place((first + second) / 2, abs(second - first))) else self.needed
        eyes = lead.eyes if lead.centred else self._follower.centred(image, lead.eyes, needed)
        if eyes and halved and not lead.centred:
            self._steps.appendleft(_Unconfirmed(eyes, lead.doubtful, centred=True))
            return None
        face = self._follower.confirm(image, eyes, needed, thorough=not halved) if eyes else None
        if face is None or self._is_part_of_a_face(face):
            self._failures += 1
        elif face.size < self._limits.least_size_px:
            self.too_far_s = time_s
        elif not lead.doubtful:
            return face
        elif max(eye.eye_logit for eye in face.readings if eye) >= self._limits.plain_eye_logit:
            self._steps.appendleft(face)
        return None

    def _is_part_of_a_face(self, face: Face) -> bool:
        """In a close-up, one true eye and the side of the nose can pass for a smaller face."""
        eyes = sorted((eye for eye in face.readings if eye), key=lambda eye: eye.eye_logit)
        # Beside a weak eye, the face's own size goes by the other's width.
        limits, size = self._limits, face.size * abs((face.eyes[1] - face.eyes[0]) / face.across)
        return (
            len(self.needed) == 2
            and eyes[0].eye_logit < limits.weak_eye_logit
            and abs(eyes[-1].outer - eyes[-1].inner) > limits.widest_eye_sizes * size
        )

    def _second_opinion(self, image: Image, face: Face) -> bool:
        """Whether the detector is sure of the same eyes when they are level and of the size that suits it."""
        self._spend(1)
        limits = self._limits
        look = around(Place.of(face), face.across / abs(face.across), self._outer, limits.close_look_sizes)
        return any(
            lead.is_sure(self.needed, limits.sure_confidence)
            and max(map(abs, map(sub, lead.eyes, face.eyes))) < _SAME_EYE_SIZES * face.size
            for lead in self.scan(image, look).leads()
        )

    def _spend(self, looks: float) -> None:
        if self._schedule:
            self._schedule.spend(looks)

    def _schedule_at(self, time_s: float) -> Schedule:
        """It is made on first use, since a still has none."""
        if self._schedule is None:
            self._schedule = Schedule(self.looks(), self._orientation.source_hw, time_s, self._limits)
        return self._schedule


def _is_taken(eyes: tuple[complex, complex], known: Sequence[Place]) -> bool:
    """Whether these eyes lie within a face that is known already."""
    centre = (eyes[0] + eyes[1]) / 2
    return any(abs(centre - place.centre) < _FACE_SIZES * place.size for place in known)
