"""Frames in, samples out: vision finds and follows the faces, and the policy says which is the user's."""

import math
from dataclasses import replace

import msgspec
import numpy as np

from edge.arrays import Image
from edge.policy.user import Expected, Rank, User
from edge.policy.user_choice import UserChoice
from edge.protocol.preferences import Preferences
from edge.sample import EyeChoice, Sample
from edge.sources.screening import is_repeat
from edge.vision.network import Model
from edge.vision.pipeline import Vision
from edge.vision.settings import ModelName, Region, Rotation, TrackerSettings
from edge.vision.track import Track

MAX_SIDE_PX = 32_000
_COMPARED_ROWS = 64


class Tracker:
    """Finds both pupils of the user's face, and of the others in view.

        tracker = Tracker()
        sample = tracker.process(frame, time_s)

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
        self._expected = Expected(Preferences(msgspec.convert(eye, EyeChoice)))
        self._vision = Vision(msgspec.convert(msgspec.structs.asdict(given), TrackerSettings), live=live)
        self._vision.eye = eye
        self.detector, self.follower = self._vision.detector, self._vision.follower
        self.reset()

    @property
    def networks(self) -> list[Model]:
        glimpse, follower = self._vision.glimpse, self.follower
        return [
            *self.detector.models,
            *(glimpse.models if glimpse else ()),
            *(follower.networks if follower else ()),
        ]

    @property
    def models(self) -> dict[str, str]:
        """The checksum of each network in use."""
        return {network.name: network.checksum for network in self.networks}

    @property
    def idle(self) -> bool:
        """Nobody is there and nothing new is in view, so a few frames a second are enough."""
        return self._vision.idle

    def reset(self) -> None:
        """Forget everyone; the next frame stands alone."""
        self._vision.reset()
        self._choice = UserChoice()
        self._told: tuple[Expected, tuple[int, ...]] | None = None
        self._time_s = -math.inf
        self._shape: tuple[int, ...] = ()
        self._rows: Image | None = None

    def expect(self, user: Expected) -> None:
        """Say what is known of the user. It is cheap enough to call before every frame."""
        self._expected, self._vision.eye = user, user.preferences.eye

    def process(self, frame: Image, time_s: float, *, repeated: bool | None = None) -> Sample:
        """Track one uint8 frame, grey or BGR. Time that runs backwards resets.

        Pass `repeated` if it is known whether this is the last picture again.
        """
        _check(frame, time_s)
        if time_s < self._time_s or (time_s == self._time_s and frame.shape != self._shape):
            self.reset()
        sample = self._track(frame, time_s) if self.follower else self._vision.detect(frame, time_s)
        self._time_s, self._shape = time_s, frame.shape
        if repeated is None:
            last, self._rows = self._rows, frame[:: 1 + len(frame) // _COMPARED_ROWS].copy()
            repeated = last is not None and is_repeat(self._rows, last)
        return replace(sample, repeated=True) if repeated else sample

    def _track(self, frame: Image, time_s: float) -> Sample:
        vision, choice = self._vision, self._choice
        if (told := (self._expected, frame.shape)) != self._told:
            self._told = told
            choice.expect(self._expected, vision.upright_wh(frame), time_s)
            vision.focus_on(choice.focus)
        tracks = vision.see(frame, time_s)
        user = choice.user if time_s == self._time_s else None
        if user and all(it.sample.person != user.track.sample.person for it in tracks):
            self.reset()  # Two stills, and no video.
            return self._track(frame, time_s)
        track = chosen = choice.choose(tracks, time_s)
        vision.focus_on(choice.focus)
        others = tuple([it.sample for it in tracks if it is not chosen and it.sample.person])
        if chosen and chosen.sample.time_s < time_s:  # It was one of the others until now.
            track = vision.measure(frame)
        if track and (user := choice.user) and user.track is chosen:
            return _as_user(track, user, others)
        sample = track.sample if track else vision.without_face(frame)
        return replace(sample, others=others) if others else sample


def _as_user(track: Track, user: User, others: tuple[Sample, ...]) -> Sample:
    """`dataclasses.replace` would cost a fiftieth of the whole frame."""
    it = track.sample
    # Someone at their own place is never a picture, however still they are.
    alive = user.rank is Rank.IN_PLACE or track.moves
    measured = it.time_s, it.width, it.height, it.status, it.left, it.right, it.head, it.track_id, it.mirrored
    return Sample(
        *measured, it.gaze, False, it.person, False, alive, others, it.level, it.contrast, user.reason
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
