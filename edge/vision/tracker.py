"""Frames in, samples out: find the faces, follow the user's on every frame and the others now and then."""

import math
import os
from itertools import count

import cv2
import msgspec
import numpy as np

from edge.arrays import Image
from edge.sample import Expected, Eye, EyeChoice, Sample, Status
from edge.vision.crop import shrink
from edge.vision.detector import Detector
from edge.vision.finder import Finder
from edge.vision.follower import Face, Follower
from edge.vision.network import Model
from edge.vision.orientation import Orientation
from edge.vision.people import People
from edge.vision.person import Person
from edge.vision.place import Place
from edge.vision.repeats import Repeats
from edge.vision.report import detected_eye, head_of, refined_eye
from edge.vision.settings import ModelName, Region, Rotation, TrackerSettings
from edge.vision.thresholds import Thresholds
from edge.vision.unrefined import Unrefined
from edge.vision.user import UserChoice

MAX_SIDE_PX = 32_000
_LEVEL_WH = (16, 12)


class Tracker:
    """Finds both pupils of the user's face, and of the others in view.

    The keywords are those of `TrackerSettings`, `eye` and `live`. A first frame may be a still, so if it
    has no plain face it is searched at every scale and roll. `live` spreads that over the later frames.
    """

    def __init__(
        self,
        model: ModelName = "default",
        *,
        refine: bool = True,
        rotation: Rotation = 0,
        mirrored: bool = False,
        region: Region | None = None,
        eye: EyeChoice = "auto",
        threads: int | None = None,
        live: bool = False,
    ) -> None:
        given = TrackerSettings(model, refine, rotation, mirrored, region, threads)
        self._settings = msgspec.convert(msgspec.structs.asdict(given), TrackerSettings)
        self._expected = Expected(msgspec.convert(eye, EyeChoice))
        self._live, self._limits = live, Thresholds()
        self.detector = Detector(model, threads or ((os.cpu_count() or 1) if model == "paper" else 1))
        self.follower = Follower() if refine and model != "paper" else None
        self._glimpse = Detector("glimpse", 1) if self.follower else None
        self._orientation = Orientation((0, 0), rotation)
        self._tracks, self._numbers = count(1), count(1)
        self.reset()

    @property
    def networks(self) -> list[Model]:
        parts = (
            self.detector.models,
            self._glimpse and self._glimpse.models,
            self.follower and self.follower.networks,
        )
        return [model for models in parts for model in models or ()]

    @property
    def models(self) -> dict[str, str]:
        """The checksum of each network in use."""
        return {network.name: network.checksum for network in self.networks}

    def reset(self) -> None:
        """Forget everyone; the next frame stands alone."""
        limits, orientation = self._limits, self._orientation
        self._choice = UserChoice(min(orientation.source_hw), limits)
        self._finder = Finder(
            self.detector,
            self._glimpse,
            self.follower,
            orientation,
            self._settings.region,
            self._choice.expects_at,
            limits,
        )
        self._people = (
            People(self.follower, self._tracks, self._numbers, limits)
            if self.follower
            else Unrefined(self._finder, self._tracks, limits)
        )
        self._repeats = Repeats(orientation.source_hw)
        self._in_hand: Person | None = None
        self._time_s = self._others_s = -math.inf
        self._apply(self._expected)

    def expect(self, user: Expected) -> None:
        """Say what is known of the user. It is cheap enough to call before every frame."""
        if user != self._expected:
            claimed = user.claims != self._expected.claims
            if user.dwells != self._expected.dwells:
                self._choice.has_selected()
            self._apply(user)
            if claimed:
                person = self._in_hand
                self._choice.claim(person if person and person.number else None, self._time_s)

    def process(self, frame: Image, time_s: float) -> Sample:
        """Track one uint8 frame, grey or BGR. A new size, or time that runs backwards, resets."""
        _check(frame, time_s)
        if frame.shape[:2] != self._orientation.source_hw or time_s < self._time_s:
            self._orientation = Orientation(frame.shape, self._settings.rotation)
            self.reset()
        gap_s, self._time_s = time_s - self._time_s, time_s
        if isinstance(people := self._people, Unrefined):
            return self._detect(people, frame)
        self._follow_closely(people, frame)
        cut = self._in_hand is not None and not self._in_hand.in_view and not people.in_view
        if cut and gap_s == 0:  # Two stills, and no video.
            self.reset()
            return self.process(frame, time_s)
        if cut or (gap_s == math.inf and not self._live):
            # After a loss, a live frame at full rate has time for the glimpse alone.
            most_looks = int(not self._live or gap_s > 1.5 * self._limits.step_s) if cut else None
            if face := self._finder.search_now(frame, time_s, most_looks):
                people.add(face, frame, time_s)
        elif time_s >= self._finder.resting_until_s or len(people.all) > 1:
            self._do_chores(people, frame, gap_s)
        if people.settle(time_s, self._choice.remembered):
            self._choice.forget_faces(people.all)
        person = self._choice.choose(people.in_view, time_s)
        if person and person.seen_s < time_s:  # One of the others until now.
            self._follow(people, person, frame)
        self._in_hand = person = person if person and person.in_view else None
        repeated = self._repeats.is_repeat(frame, person.place if person else None)
        others = self._others(people, person) if people.all != [person] else ()
        if person is None:
            return self._without_face(frame, repeated, others)
        return self._sample_of(person, person.face, repeated, others)

    def _apply(self, user: Expected) -> None:
        self._expected = user
        self._choice.named = user.named
        self._choice.places = [
            Place(self._orientation.to_source(complex(x, y)), size) for x, y, size in user.places
        ]
        one_eye = user.eye in ("left", "right")
        self._finder.needed = (int((user.eye == "left") != self._settings.mirrored),) if one_eye else (0, 1)

    def _follow_closely(self, people: People, frame: Image) -> None:
        """Follow the face in hand, and the user's for a little while after it is lost."""
        limits, user = self._limits, self._choice.user
        if self._in_hand:
            self._follow(people, self._in_hand, frame)
        if user is None or user is self._in_hand or user.in_view:
            return
        gone_s = self._time_s - user.seen_s
        if gone_s < limits.coast_s:
            self._follow(people, user, frame)
        elif gone_s < limits.forget_s and self._time_s - user.tried_s >= limits.retry_every_s:
            user.tried_s = self._time_s
            self._finder.retry(user.face)

    def _follow(self, people: People, person: Person, frame: Image) -> None:
        was_in_view = person.in_view
        people.follow(person, frame, self._time_s, seldom=person not in (self._in_hand, self._choice.user))
        if was_in_view and not person.in_view:
            self._finder.lost(person.face, self._time_s, user=person is self._choice.user)

    def _do_chores(self, people: People, frame: Image, gap_s: float) -> None:
        """Follow one other face now and then, and take steps of the search on the rest."""
        limits, time_s = self._limits, self._time_s
        steps = max(1, round(min(gap_s / limits.step_s, limits.most_steps)))
        if time_s - self._others_s > max(limits.others_turn_s, 1.5 * gap_s) and (
            other := people.next_to_follow(time_s)
        ):
            self._others_s = time_s
            self._follow(people, other, frame)
            steps -= 1
        for _ in range(steps):
            known = [person.place for person in people.all if person.in_view]
            idle = self._choice.is_in_doubt(time_s) or people.is_anyone_missing(time_s)
            if not self._finder.has_step(frame, time_s, known, idle=idle):
                break
            if face := self._finder.step(frame, time_s, known):
                people.add(face, frame, time_s)

    def _detect(self, unrefined: Unrefined, frame: Image) -> Sample:
        lead, size = unrefined.find(frame, self._time_s), self._orientation
        repeated = self._repeats.is_repeat(frame, Place.of(lead) if lead else None)
        if lead is None:
            return self._without_face(frame, repeated, ())
        left, right = self._own_sides(*(pupil and detected_eye(pupil, size) for pupil in lead.pupils))
        return Sample(
            self._time_s,
            size.width,
            size.height,
            "tracking",
            left,
            right,
            track_id=unrefined.track_id,
            mirrored=self._settings.mirrored,
            repeated=repeated,
            person=unrefined.track_id,
        )

    def _own_sides(self, image_left: Eye | None, image_right: Eye | None) -> tuple[Eye | None, Eye | None]:
        """The person's own left and right eye."""
        return (image_left, image_right) if self._settings.mirrored else (image_right, image_left)

    def _others(self, people: People, in_hand: Person | None) -> tuple[Sample, ...]:
        samples = []
        for person in people.in_view:
            if person is not in_hand and person.number:
                person.sample = person.sample or self._sample_of(person, person.face, False, ())
                samples.append(person.sample)
        return tuple(samples)

    def _sample_of(self, person: Person, face: Face, repeated: bool, others: tuple[Sample, ...]) -> Sample:
        size = self._orientation
        first, second = face.readings
        left, right = self._own_sides(
            first and refined_eye(first, second, size), second and refined_eye(second, first, size)
        )
        return Sample(
            person.seen_s,
            size.width,
            size.height,
            "tracking",
            left,
            right,
            head_of(face, size),
            person.track_id,
            self._settings.mirrored,
            face.pose.gaze,
            repeated=repeated,
            person=person.number,
            stranger=person is not self._choice.user or person.on_screen,
            alive=person.alive,
            others=others,
            level=round(face.pose.level),
        )

    def _without_face(self, frame: Image, repeated: bool, others: tuple[Sample, ...]) -> Sample:
        status: Status = "no_face"
        if self._time_s - self._finder.too_far_s < self._limits.too_far_for_s:
            status = "too_far"
        elif cv2.mean(shrink(frame, _LEVEL_WH))[0] < self._limits.dark_level:
            status = "too_dark"
        size, mirrored = self._orientation, self._settings.mirrored
        return Sample(
            self._time_s, size.width, size.height, status, mirrored=mirrored, repeated=repeated, others=others
        )


def _check(frame: Image, time_s: float) -> None:
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"expected the frame as a NumPy array, got {type(frame).__name__}")
    if frame.dtype != np.uint8 or frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(
            f"expected a uint8 frame of shape (height, width) or (height, width, 3), "
            f"got {frame.dtype} {frame.shape}"
        )
    if not frame.size or max(frame.shape) > MAX_SIDE_PX:
        raise ValueError(f"expected a frame of 1 to {MAX_SIDE_PX} pixels a side, got {frame.shape}")
    if not math.isfinite(time_s):
        raise ValueError(f"expected the time as a finite number of seconds, got {time_s}")
