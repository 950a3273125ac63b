"""The body of each request. `REQUESTS` leads from a name to its record, which names its answer."""

import unicodedata
from collections import Counter
from typing import Annotated, Any, Generic, Literal, get_args

import msgspec
from msgspec import UNSET, UnsetType

from edge.protocol import UNREADABLE, responses
from edge.protocol.preferences import (
    Buttons,
    Closures,
    DeadZone,
    DurationMs,
    Gain,
    HeadAllowance,
    Openness,
    PointerKind,
    SelectBy,
    Share,
)
from edge.protocol.responses import Data, ErrorCode, RequestError, Response, Transaction
from edge.protocol.state import Mode
from edge.protocol.zones import Coordinate, Label, Zones
from edge.sample import EyeChoice

MAX_REQUEST_BYTES = 256 * 1024
MAX_NAME_BYTES = 120
MAX_LABELS = 500


class Request(msgspec.Struct, Generic[Data], forbid_unknown_fields=True, kw_only=True):
    """Its type's argument is the `data` of its answer."""

    transaction: Transaction = None

    @classmethod
    def answer(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Named(Request[Data], kw_only=True):
    """A request about a profile."""

    profile: str | None = None

    def __post_init__(self) -> None:
        if self.profile is None:
            return
        name = self.profile = unicodedata.normalize("NFC", self.profile).strip()
        kinds = {unicodedata.category(letter) for letter in name}
        if kinds & {"Cc", "Zl", "Zp"} or kinds <= {"Cf", "Zs"}:
            raise ValueError("a name must be one line of text that can be seen")
        if len(name.encode()) > MAX_NAME_BYTES:
            raise ValueError("this name is too long: use a shorter one")


class StartCalibration(Named[responses.Started]):
    keep: bool = False
    """Begin with the targets of the calibration in use: to redo some, or to save it under a name."""


class Collect(Request[responses.Collected]):
    x: Coordinate
    y: Coordinate


class FinishCalibration(Request[responses.Finished]):
    pass


class CancelCalibration(Request[responses.Nothing]):
    """It also stops a run."""


class RunCalibration(Named[responses.RunStarted]):
    targets: Literal[1, 2, 5, 9, 16, 25] = 9
    head_step: bool = False
    redo: bool = False
    """Show the candidate's bad targets again, and keep the better result."""
    lively: bool = False
    stepped: bool = False
    """These two are for the pages, which find them in `state.run`: a star with sounds; stepping by key."""


class Shown(Request[responses.Nothing]):
    """The run's dot is on the screen. For a step that has passed, it does nothing.

    Repeat it every few seconds: a run that nobody shows is stopped.
    """

    step: int
    now: bool = False
    """A carer sees the person looking at it: measure at once."""
    measure: bool = True
    """False only keeps the run alive, while a carer waits for the look."""


class Skip(Request[responses.Nothing]):
    step: int


class Accept(Named[responses.ProfileInUse]):
    """With no name, the candidate is used until the person leaves."""

    candidate: int
    how: Literal["new", "add", "replace"] = "new"
    """`new` refuses a name that is taken, and `add` gives that profile another sitting."""


class Discard(Request[responses.Nothing]):
    candidate: int


class Recentre(Request[responses.Recentred]):
    x: Coordinate
    y: Coordinate


class RunRecentre(Request[responses.RunStarted]):
    pass


class UndoRecentre(Request[responses.ProfileInUse]):
    pass


class RunClosures(Named[responses.RunStarted]):
    """The person shows how they close their eyes."""


class SetZones(Request[responses.ZonesSet]):
    zones: Zones
    layer: Label | None = None
    lease_s: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None
    select_by: SelectBy | None = None
    """While this layer is in force, `blink` or `both` adds blinking to the person's own way of selecting."""

    def __post_init__(self) -> None:
        for name, count in Counter(zone.name for zone in self.zones).most_common(1):
            if count > 1:
                raise ValueError(f"{count} zones are named {name!r}")
        if self.zones and (self.layer is None) != (self.lease_s is None):
            raise ValueError("layer and lease_s go together")
        if self.select_by and self.layer is None:
            raise ValueError("select_by needs a layer; set the person's own with profile/set")


class GetZones(Request[responses.ZonesInForce]):
    pass


class SetMode(Request[responses.ModeSet]):
    mode: Mode


class RaiseCall(Request[responses.CallSet]):
    pass


class ClearCall(Request[responses.CallSet]):
    id: str | None = None
    """Clear only this call, and not a later one."""


class ListProfiles(Request[responses.ProfileList]):
    pass


class SelectProfile(Named[responses.ProfileInUse]):
    profile: str | None


class DeleteProfile(Named[responses.ProfileDeleted]):
    profile: str


class UndoProfile(Named[responses.ProfileInUse]):
    """Takes back a profile's last calibration, or its deletion. With no name, it is the profile in use."""

    redo: bool = False
    """Put back the calibration that was taken back."""


class SetProfile(Named[responses.ProfileSet]):
    """Fields that are left out keep their values. With no name, it changes the preferences in force."""

    create: bool | Literal["new"] = False
    """Make the profile if there is none. `new` also refuses a name that is taken."""
    labels: Annotated[tuple[Label, ...], msgspec.Meta(max_length=MAX_LABELS)] | UnsetType | None = UNSET
    eye: EyeChoice | UnsetType = UNSET
    dwell_ms: DurationMs | UnsetType = UNSET
    long_blink_min_ms: DurationMs | UnsetType = UNSET
    long_blink_max_ms: DurationMs | UnsetType = UNSET
    closure_threshold: Openness | UnsetType | None = UNSET
    pointer: PointerKind | UnsetType = UNSET
    head_gain: Gain | UnsetType = UNSET
    head_dead_zone_deg: DeadZone | UnsetType = UNSET
    smoothing: Share | UnsetType = UNSET
    cumulative_dwell: bool | UnsetType = UNSET
    column_dwell: bool | UnsetType = UNSET
    learn_drift: bool | UnsetType = UNSET
    recentre_gesture: bool | UnsetType = UNSET
    scan_ms: DurationMs | UnsetType | None = UNSET
    call_closures: Closures | UnsetType = UNSET
    select_by: SelectBy | UnsetType = UNSET
    closure_head_deg: HeadAllowance | UnsetType | None = UNSET
    board_buttons: Buttons | UnsetType | None = UNSET


class SetMark(Request[responses.Nothing]):
    """Publishes a `mark` event."""

    label: Label


class GetTrace(Request[responses.TracePart]):
    """With no `id`, it takes a new trace."""

    id: int | None = None
    offset: Annotated[int, msgspec.Meta(ge=0)] = 0


REQUESTS: dict[str, type[Request[Any]]] = {
    "calibration/start": StartCalibration,
    "calibration/collect": Collect,
    "calibration/finish": FinishCalibration,
    "calibration/cancel": CancelCalibration,
    "calibration/run": RunCalibration,
    "calibration/shown": Shown,
    "calibration/skip": Skip,
    "calibration/accept": Accept,
    "calibration/discard": Discard,
    "recentre": Recentre,
    "recentre/run": RunRecentre,
    "recentre/undo": UndoRecentre,
    "closures/run": RunClosures,
    "zones/set": SetZones,
    "zones/get": GetZones,
    "mode/set": SetMode,
    "call/raise": RaiseCall,
    "call/clear": ClearCall,
    "profile/list": ListProfiles,
    "profile/select": SelectProfile,
    "profile/delete": DeleteProfile,
    "profile/set": SetProfile,
    "profile/undo": UndoProfile,
    "mark": SetMark,
    "trace/get": GetTrace,
}


def check(name: str, body: bytes) -> None:
    """Refuse what is not worth reading."""
    if name not in REQUESTS:
        raise RequestError(
            f"there is no request {name[:60]!r}; there are {', '.join(REQUESTS)}", "bad_request"
        )
    if len(body) > MAX_REQUEST_BYTES:
        raise RequestError(
            f"the request is too large: {len(body)} bytes, over {MAX_REQUEST_BYTES // 1024} KB", "bad_request"
        )


def read(name: str, body: bytes) -> Request[Any]:
    """The request in a body that has passed `check`. An empty one stands for `{}`."""
    try:
        request: Request[Any] = msgspec.json.decode(body or b"{}", type=REQUESTS[name])
    except UNREADABLE as error:
        ours = type(error.__cause__) is ValueError
        reason = str(error) if ours else f"bad {name} request: {error}"
        raise RequestError(reason[:340], "bad_request") from None
    return request


class _Envelope(msgspec.Struct):
    transaction: Transaction = None


def refusal(body: bytes, reason: str, code: ErrorCode = "refused") -> Response[Any]:
    """The answer to a request that is not carried out, with its transaction if that can be had cheaply."""
    try:
        transaction = msgspec.json.decode(body[: 4 * MAX_REQUEST_BYTES], type=_Envelope).transaction
    except UNREADABLE:
        transaction = None
    return Response("error", error=reason, code=code, transaction=transaction)
