"""What is stored: a person's profile, and the state that outlives a restart."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, TypeAlias

import msgspec
from msgspec.structs import replace

from edge.gaze.records import Learnt, Sitting, StoredCalibration
from edge.protocol.preferences import Preferences
from edge.protocol.state import Call, Grid, Mode
from edge.protocol.zones import Zones

Size: TypeAlias = tuple[int, int]
_SHAPE_TOLERANCE = 0.01


class View(NamedTuple):
    """What a calibration depends on: the camera's settings and, once it is known, the frame's shape."""

    camera: str
    frame_wh: Size | None = None

    def suits(self, measured: "View") -> bool:
        """Whether measurements that were made in another view hold in this one."""
        if measured.frame_wh is None:
            return True
        (width, height), (now_width, now_height) = measured.frame_wh, self.frame_wh or measured.frame_wh
        stretch = abs(width * now_height - now_width * height)
        return self.camera == measured.camera and stretch <= _SHAPE_TOLERANCE * width * now_height


class BeforeRecentre(msgspec.Struct, frozen=True):
    """What `recentre/undo` goes back to."""

    learnt: Learnt
    sitting_added: bool


class Profile(StoredCalibration, frozen=True, kw_only=True, omit_defaults=True):
    version: Literal[1]
    camera: str
    """The camera settings under which it was measured."""
    preferences: Preferences
    name: str | None = None
    labels: tuple[str, ...] | None = None
    error: float | None = None
    """The held-out error when it was last fitted, for listing."""
    grid: Grid | None = None
    """The buttons that a run's fresh targets showed it to support, which a fit cannot tell again."""
    before_recentre: BeforeRecentre | None = None

    @property
    def view(self) -> View:
        samples = (sample for sitting in self.all_sittings for look in sitting for sample in look.samples)
        return View(self.camera, next(((sample.width, sample.height) for sample in samples), None))

    def measured(self, sittings: Sequence[Sitting], learnt: Learnt) -> Self:
        alone = len(sittings) == 1
        return replace(
            self,
            targets=sittings[0] if alone else (),
            sittings=() if alone else tuple(sittings),
            learnt=learnt,
            recentre=None,
            before_recentre=None,
        )


class SavedState(msgspec.Struct, frozen=True):
    version: Literal[1]
    mode: Mode = "active"
    profile: str | None = None
    zones: Zones = ()
    zones_revision: int = 0
    call: Call = Call()
    preferences: Preferences | None = None
    """A copy of the profile's, so that the person keeps their switch if its file is damaged."""
