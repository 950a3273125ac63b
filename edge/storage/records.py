"""What is stored: a person's profile, and the state that outlives a restart."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeAlias

import msgspec
from msgspec.structs import asdict, force_setattr, replace

from edge.gaze.records import Learnt, Sitting, StoredCalibration
from edge.policy.layers import Rest
from edge.protocol.preferences import Preferences, SelectBy
from edge.protocol.state import Call, Mode
from edge.protocol.zones import Zones

Size: TypeAlias = tuple[int, int]
_SHAPE_TOLERANCE = 0.01
_MOST_SHELVED = 3

if TYPE_CHECKING:
    _Written = Preferences
else:

    class _Written(Preferences, frozen=True):
        """Preferences as a file has them. 0.2.0 and earlier wrote no `select_by`."""

        select_by: SelectBy | None = None


def _opened(written: Preferences) -> Preferences:
    """Whoever had a switch before `select_by` existed keeps it."""
    if type(written) is Preferences:
        return written
    stated = asdict(written)
    stated["select_by"] = written.select_by or "both"
    return Preferences(**stated)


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


class Shelved(StoredCalibration, frozen=True, kw_only=True, omit_defaults=True):
    """A calibration that waits for the camera settings under which it was measured."""

    camera: str

    @property
    def view(self) -> View:
        return _view(self.camera, self)


def _view(camera: str, calibration: StoredCalibration) -> View:
    samples = (sample for sitting in calibration.all_sittings for look in sitting for sample in look.samples)
    return View(camera, next(((sample.width, sample.height) for sample in samples), None))


class Profile(StoredCalibration, frozen=True, kw_only=True, omit_defaults=True):
    version: Literal[1]
    camera: str
    """The camera settings under which it was measured."""
    preferences: _Written
    name: str | None = None
    labels: tuple[str, ...] | None = None
    error: float | None = None
    """The held-out error when it was last fitted, for listing."""
    before_recentre: BeforeRecentre | None = None
    ask_select_by: bool = False
    shelved: tuple[Shelved, ...] = ()

    def __post_init__(self) -> None:
        force_setattr(self, "ask_select_by", self.ask_select_by or not self.preferences.select_by)
        force_setattr(self, "preferences", _opened(self.preferences))

    @property
    def view(self) -> View:
        return _view(self.camera, self)

    def shelving(self, earlier: "Profile") -> Self:
        """With the earlier profile's calibration kept, if other camera settings measured it."""
        if self.view.suits(earlier.view):
            return self
        aside = Shelved(camera=earlier.camera, sittings=earlier.all_sittings, learnt=earlier.learnt)
        others = (it for it in earlier.shelved if not self.view.suits(it.view))
        return replace(self, shelved=(*others, aside)[-_MOST_SHELVED:])

    def suited_to(self, view: View) -> Self:
        """With the calibration that holds in this view, if one is shelved."""
        found = next((it for it in self.shelved if view.suits(it.view)), None)
        if found is None or view.suits(self.view):
            return self
        return replace(self.measured(found.sittings, found.learnt), camera=found.camera).shelving(self)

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
    preferences: _Written | None = None
    """A copy of the profile's, so that the person keeps their switch if its file is damaged."""
    select_by: SelectBy | None = None
    """With no profile, unless the config says. None on an upgraded device that has not been asked."""
    lost: bool = False
    """An earlier file was damaged, and no profile has been chosen since."""
    rest: Rest | None = None
    """Set while the person rests, and through a pause that broke into the rest."""

    def __post_init__(self) -> None:
        force_setattr(self, "preferences", self.preferences and _opened(self.preferences))
