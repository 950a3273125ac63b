"""Frames in, tracks out: one face is measured in every frame, and the others and the search take turns."""

import math
import os
from itertools import count

import cv2

from edge.arrays import Image
from edge.sample import Eye, EyeChoice, Sample, Status
from edge.vision import thresholds as limits
from edge.vision.crop import shrink
from edge.vision.detector import Detector
from edge.vision.faces import Faces
from edge.vision.finder import Finder
from edge.vision.follower import Follower
from edge.vision.history import History
from edge.vision.likeness import Verdict
from edge.vision.orientation import Orientation
from edge.vision.report import detected_eye, head_of, refined_eye
from edge.vision.settings import TrackerSettings
from edge.vision.track import Focus, Track
from edge.vision.unrefined import Unrefined

_LEVEL_WH = (16, 12)


class Vision:
    """With `live`, the first frame's search is spread over the later ones."""

    def __init__(self, settings: TrackerSettings, *, live: bool) -> None:
        self._settings, self._live, paper = settings, live, settings.model == "paper"
        self.detector = Detector(settings.model, settings.threads or ((os.cpu_count() or 1) if paper else 1))
        self.follower = Follower() if settings.refine and not paper else None
        self.glimpse = Detector("glimpse", 1) if self.follower else None
        self.eye: EyeChoice = "auto"
        """With one eye named, a face is taken up even if the other is unseen."""
        self._track_ids, self._persons = count(1), count(1)
        self._orientation = Orientation((1, 1), settings.rotation)
        self.reset()

    def reset(self) -> None:
        """Forget every face."""
        self._faces = Faces(self.follower, self._track_ids, self._persons) if self.follower else None
        self._unrefined = Unrefined(self._track_ids)
        self._finder: Finder | None = None
        self._focus = Focus()
        self._close: History | None = None
        self._time_s = self._others_s = -math.inf
        self._others_first = False

    @property
    def idle(self) -> bool:
        """Whether no face is in view or just lost, and the search has nothing new to look at."""
        faces, finder = self._faces, self._finder
        if faces is None:
            return not self._unrefined.is_recent(self._time_s)
        if finder is None or finder.schedule is None or faces.in_view or faces.just_lost(self._time_s):
            return False
        return not finder.cost and self._time_s - finder.schedule.changed_s > limits.SHORT_GAP_S

    def upright_wh(self, frame: Image) -> tuple[int, int]:
        height, width = frame.shape[:2]
        return (height, width) if self._settings.rotation % 180 else (width, height)

    def detect(self, frame: Image, time_s: float) -> Sample:
        """The one face that the detector alone follows, where there is no refiner."""
        self._time_s = time_s
        lead, size = self._unrefined.find(self._finder_for(frame), frame, time_s), self._orientation
        if lead is None:
            return self.without_face(frame)
        left, right = self._own_sides(*(pupil and detected_eye(pupil, size) for pupil in lead.pupils))
        number, mirrored = self._unrefined.track_id, self._settings.mirrored
        return Sample(
            time_s, size.width, size.height, "tracking", left, right, None, number, mirrored, person=number
        )

    def see(self, frame: Image, time_s: float) -> list[Track]:
        """Every face in view. Only the one in focus is sure to have been measured in this frame."""
        faces, close, before = self._faces, self._close, self._finder
        assert faces is not None and self.follower is not None
        finder = self._finder_for(frame)
        # A long wait while idle was the caller's choice, and the next frames will come at full rate.
        gap_s, self._time_s = 0 if self.idle else time_s - self._time_s, time_s
        steps = max(1, int(min(gap_s / limits.STEP_S + 0.25, limits.MOST_STEPS)))
        was_in_view = close is not None and close.in_view
        if close and (was_in_view or time_s - close.seen_s < limits.COAST_S):
            runs = self.follower.refiner.runs
            self._follow(close, frame)
            # A face that took a second look has used up the frame's step.
            steps -= self.follower.refiner.runs - runs > 1
        else:
            steps += 1
        if finder is not before and not self._live and not faces.in_view:
            self._search_now(frame, None)
        elif was_in_view and not faces.in_view and finder.is_cut(frame, time_s):
            # A live frame at full rate has time for the glimpse alone.
            self._search_now(frame, 1 if self._live and steps <= 1 else 2)
        else:
            self._take_turns(frame, steps)
        faces.identify(time_s, self._focus.remembered)
        return [one.track or self._track_of(one) for one in faces.all if one.in_view]

    def focus_on(self, focus: Focus) -> None:
        assert self._faces is not None
        self._focus, known = focus, self._faces.all
        before = self._close if self._close in known else None
        self._close = next((it for it in known if it.in_view and it.track_id == focus.track_id), before)

    def measure(self, frame: Image) -> Track | None:
        """The face that has just come into focus, afresh in the frame that `see` was last given."""
        close = self._close
        assert close is not None
        self._follow(close, frame)
        return self._track_of(close) if close.in_view else None

    def without_face(self, frame: Image) -> Sample:
        status: Status = "no_face"
        if self._finder and self._time_s - self._finder.too_far_s < limits.FORGET_S:
            status = "too_far"
        elif cv2.mean(shrink(frame, _LEVEL_WH))[0] < limits.DARK_LEVEL:
            status = "too_dark"
        size = self._orientation
        return Sample(self._time_s, size.width, size.height, status, mirrored=self._settings.mirrored)

    def _finder_for(self, frame: Image) -> Finder:
        """A frame of a new size begins a new search, in which the faces may be known again."""
        old, settings = self._orientation, self._settings
        if self._finder is None or frame.shape[:2] != old.source_hw:
            self._orientation = new = Orientation(frame.shape, settings.rotation)
            self._finder = Finder(self.detector, self.glimpse, self.follower, new, settings.region)
            for one in self._faces.all if self._faces else ():
                one.move(lambda place: new.from_shares(old.to_shares(place)))
        self._finder.expected = self._focus.places
        one_eye = self.eye in ("left", "right")
        self._finder.needed = (int((self.eye == "left") != settings.mirrored),) if one_eye else (0, 1)
        return self._finder

    def _follow(self, one: History, frame: Image) -> None:
        assert self._faces is not None
        was_in_view = one.in_view
        self._faces.follow(one, frame, self._time_s, closely=one is self._close)
        if was_in_view and not one.in_view and self._finder:
            self._finder.lost(one.face, self._time_s, alone=one is self._close)

    def _search_now(self, frame: Image, most_looks: int | None) -> None:
        assert self._faces is not None and self._finder is not None
        if face := self._finder.search_now(frame, self._time_s, most_looks):
            self._faces.add(face, frame, self._time_s)

    def _take_turns(self, frame: Image, steps: int) -> None:
        """Spend a frame's steps on the other faces and on the search, by turns."""
        faces, finder, time_s, spent = self._faces, self._finder, self._time_s, 0
        assert faces is not None and finder is not None
        while spent < steps:
            known = [one.place for one in faces.all if one.in_view]
            missing = len(known) < len(faces.all) and any(it.motion.moves for it in faces.just_lost(time_s))
            finder.plan_step(frame, time_s, known, searching=self._focus.searching or missing)
            # Never two frames running at full rate, however many they are.
            rested = time_s - self._others_s > 1.5 * limits.STEP_S or spent
            other = faces.next_to_follow(time_s) if rested else None
            if other and (self._others_first or not finder.cost):
                self._follow(other, frame)
                spent, self._others_s, self._others_first = spent + 1, time_s, False
            elif finder.cost and (not spent or spent + finder.cost <= steps):
                spent, self._others_first = spent + finder.cost, True
                if face := finder.step(frame, time_s, known):
                    faces.add(face, frame, time_s)
                    return
            else:
                return

    def _own_sides(self, image_left: Eye | None, image_right: Eye | None) -> tuple[Eye | None, Eye | None]:
        """The person's own left and right eye."""
        return (image_left, image_right) if self._settings.mirrored else (image_right, image_left)

    def _track_of(self, one: History) -> Track:
        size, face, moves, on_screen = self._orientation, one.face, one.motion.moves, one.bezel is not None
        first, second = face.readings
        left, right = self._own_sides(
            first and refined_eye(first, second, size), second and refined_eye(second, first, size)
        )
        sample = Sample(
            one.seen_s,
            size.width,
            size.height,
            "tracking",
            left,
            right,
            head_of(face, size),
            one.track_id,
            self._settings.mirrored,
            face.pose.gaze,
            person=one.person,
            stranger=True,
            alive=False if on_screen else moves,
            level=one.light[0],
            contrast=one.light[1],
        )
        place, usual = size.to_shares(one.place), size.to_shares(one.usual_place)
        unlike = one.verdict is Verdict.UNLIKE
        one.track = Track(sample, place, usual, one.first_s, moves, one.walked, on_screen, unlike)
        return one.track
