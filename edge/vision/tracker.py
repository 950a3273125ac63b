"""Frames in, samples out: find a face, keep to it, and let go when it has gone."""

import math
import os
from collections.abc import Iterator

import cv2
import msgspec
import numpy as np

from edge.arrays import Image
from edge.sample import Expected, Eye, EyeChoice, Head, Sample, Status
from edge.vision.choice import Place, displaces, rank
from edge.vision.detector import Detector
from edge.vision.follower import Face, Follower
from edge.vision.network import Network
from edge.vision.orientation import Orientation
from edge.vision.report import detected_eye, head_of, refined_eye
from edge.vision.schedule import Schedule
from edge.vision.search import Lead, View, find_leads, thumbnail
from edge.vision.settings import ModelName, Rotation, TrackerSettings

MAX_SIDE_PX = 32_000
_MIN_FACE_PX = 16
_UNCONFIRMED_CONFIDENCE = 0.9
_LEADS_TRIED = 4
_REMEMBER_PLACE_S = 2.0
_RIVAL_WINS_AFTER_S = 1.2
_TOO_FAR_FOR_S = 3.0
_REGION_MARGIN = 0.15
_DARK_LEVEL = 20


class Tracker:
    """Finds both pupils of one face. The keywords are those of `TrackerSettings`, and `eye`."""

    def __init__(
        self,
        model: ModelName = "default",
        *,
        refine: bool = True,
        rotation: Rotation = 0,
        mirrored: bool = False,
        region: tuple[float, float, float, float] | None = None,
        eye: EyeChoice = "auto",
        threads: int | None = None,
    ) -> None:
        given = TrackerSettings(model, refine, rotation, mirrored, region, threads)
        self._settings = msgspec.convert(msgspec.structs.asdict(given), TrackerSettings)
        self.eye: EyeChoice = msgspec.convert(eye, EyeChoice)
        self.detector = Detector(model, threads or ((os.cpu_count() or 1) if model == "paper" else 1))
        self.follower = Follower() if refine and model != "paper" else None
        self._orientation = Orientation((0, 0), rotation)
        self._preferred: Place | None = None
        self._track_id = 0
        self.reset()

    @property
    def networks(self) -> list[Network]:
        small = (self.follower.refiner, self.follower.head) if self.follower else ()
        return [part.network for part in (self.detector, *small)]

    @property
    def models(self) -> dict[str, str]:
        """The checksum of each network in use."""
        return {network.name: network.checksum for network in self.networks}

    def reset(self) -> None:
        """Forget the face; the next frame stands alone."""
        self._face: Face | None = None
        self._last: tuple[Place, float] | None = None
        self._rival: tuple[Face, float] | None = None
        self._schedule = Schedule(1 / self._orientation.turn)
        self._time_s = self._too_far_s = -math.inf

    def prefer(self, place: tuple[float, float, float] | None) -> None:
        """Favour a face whose eyes are about (x, y) and this far apart, over a nearer one."""
        self._preferred = None if place is None else Place(complex(place[0], place[1]), place[2])

    def expect(self, user: Expected) -> None:
        """Say what is known of the user. It is cheap enough to call before every frame."""
        self.eye = user.eye
        self.prefer(user.places[-1] if user.places else None)

    def process(self, frame: Image, time_s: float) -> Sample:
        """Track one uint8 frame, grey or BGR. A new size, or time that runs backwards, resets."""
        _check(frame, time_s)
        if frame.shape[:2] != self._orientation.source_hw or time_s < self._time_s:
            self._orientation = Orientation(frame.shape, self._settings.rotation)
            self.reset()
        frame_gap_s, self._time_s = time_s - self._time_s, time_s
        if self.follower is None:
            return self._detect(frame)
        if (before := self._face) is not None:
            self._face = self.follower.follow(frame, before.eyes)
            if self._face is None or self._face.size < _MIN_FACE_PX * 0.85:
                self._face, self._rival, self._last = None, None, (Place.of(before), time_s)
                self._schedule.lost(before.across / abs(before.across))
        if self._face is None:
            self._search(frame, frame_gap_s)
        else:
            self._consider_rivals(frame, self._face)
        if self._face is None:
            return self._without_face(frame)
        first, second = self._face.readings
        a = first and refined_eye(first, second, self._orientation)
        b = second and refined_eye(second, first, self._orientation)
        return self._sample(a, b, head_of(self._face, self._orientation))

    def _search(self, frame: Image, frame_gap_s: float) -> None:
        for view in self._schedule.searches(frame, self._time_s, frame_gap_s):
            face = next(self._confirmed(frame, self._leads(frame, view)), None)
            if face is not None:
                self._take_up(face)
                return

    def _consider_rivals(self, frame: Image, current: Face) -> None:
        """Now and then, look for someone with a clearly better claim, who wins by staying."""
        rival, since_s = self._rival or (None, self._time_s)
        view = self._schedule.check(self._time_s, rival and rival.across / abs(rival.across))
        if view is None:
            return
        preferred = self._preferred_in_source()
        others = [
            lead
            for lead in self._leads(frame, view)
            if _gap(lead, current) > 0.3 and displaces(lead, current, preferred)
        ]
        found = next(
            (face for face in self._confirmed(frame, others) if displaces(face, current, preferred)), None
        )
        self._rival = found and (found, since_s)
        if found and self._time_s - since_s >= _RIVAL_WINS_AFTER_S:
            self._take_up(found)

    def _take_up(self, face: Face) -> None:
        self._face, self._rival, self._last = face, None, None
        self._too_far_s = -math.inf
        self._track_id += 1

    def _detect(self, frame: Image) -> Sample:
        """The detector and fusion alone."""
        for lead in self._leads(frame, View(1 / self._orientation.turn)):
            if all(
                (pupil := lead.pupils[index]) and pupil.confidence >= _UNCONFIRMED_CONFIDENCE
                for index in self._needed()
            ):
                if not ((last := self._last_place()) and last.holds(lead)):
                    self._track_id += 1
                self._last = Place.of(lead), self._time_s
                a, b = (pupil and detected_eye(pupil, self._orientation) for pupil in lead.pupils)
                return self._sample(a, b, None)
        return self._without_face(frame)

    def _leads(self, frame: Image, view: View) -> list[Lead]:
        """The view's leads within the region: whole pairs first, and then by their claim."""
        inner, outer = (
            self._orientation.area(self._settings.region, margin) for margin in (0, _REGION_MARGIN)
        )
        leads = [
            lead
            for lead in find_leads(self.detector, frame, outer, view)
            if inner.holds(Place.of(lead).centre)
        ]
        preferred = self._preferred_in_source() or self._last_place()
        return sorted(
            leads,
            key=lambda lead: (all(lead.pupils[index] for index in self._needed()), rank(lead, preferred)),
            reverse=True,
        )

    def _confirmed(self, frame: Image, leads: list[Lead]) -> Iterator[Face]:
        assert self.follower is not None
        for lead in leads[:_LEADS_TRIED]:
            face = self.follower.confirm(frame, lead.eyes, self._needed())
            if face and face.size >= _MIN_FACE_PX:
                yield face
            elif face:
                self._too_far_s = self._time_s

    def _needed(self) -> tuple[int, ...]:
        """Which of a face's (image-left, image-right) eyes it takes to acquire it."""
        if self.eye in ("left", "right"):
            return (int((self.eye == "left") != self._settings.mirrored),)
        return 0, 1

    def _preferred_in_source(self) -> Place | None:
        return self._preferred and self._preferred._replace(
            centre=self._orientation.to_source(self._preferred.centre)
        )

    def _last_place(self) -> Place | None:
        return self._last[0] if self._last and self._time_s - self._last[1] < _REMEMBER_PLACE_S else None

    def _sample(self, image_left: Eye | None, image_right: Eye | None, head: Head | None) -> Sample:
        mirrored, size = self._settings.mirrored, self._orientation
        left, right = (image_left, image_right) if mirrored else (image_right, image_left)
        return Sample(
            self._time_s, size.width, size.height, "tracking", left, right, head, self._track_id, mirrored
        )

    def _without_face(self, frame: Image) -> Sample:
        status: Status = "too_dark" if cv2.mean(thumbnail(frame))[0] < _DARK_LEVEL else "no_face"
        if self._time_s - self._too_far_s < _TOO_FAR_FOR_S:
            status = "too_far"
        size = self._orientation
        return Sample(self._time_s, size.width, size.height, status, mirrored=self._settings.mirrored)


def _gap(lead: Lead, face: Face) -> float:
    return abs(Place.of(lead).centre - Place.of(face).centre) / face.size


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
