"""The retained topics that say what the device is doing: `state` and `call`."""

from typing import Literal, TypeAlias

import msgspec

from edge.protocol.preferences import Preferences

Mode: TypeAlias = Literal["active", "resting", "paused"]
CameraState: TypeAlias = Literal["starting", "ok", "missing", "busy", "hung", "frozen", "covered"]
CalibrationState: TypeAlias = Literal["none", "calibrating", "calibrated", "other_camera"]
Blocked: TypeAlias = Literal[
    "paused",
    "calibrating",
    "no_frames",
    "frozen",
    "slow_camera",
    "too_dark",
    "no_face",
    "stranger",
    "still_face",
    "eyes_hidden",
    "head_moved",
    "slow_lids",
    "not_shut",
    "turned_away",
    "asleep",
    "calling",
    "resting",
    "look_away",
    "uncalibrated",
    "out_of_place",
    "check_due",
    "unsure",
]
Trouble: TypeAlias = Literal[
    "no_frames", "no_face", "too_dark", "too_far", "stranger", "eyes_hidden", "moving"
]
NoticeCode: TypeAlias = Literal[
    "stopped",
    "failed",
    "kept_better",
    "recentred",
    "not_recentred",
    "skipped",
    "closures_set",
    "call_untried",
    "closures_alike",
]
CallReason: TypeAlias = Literal["zone", "closures", "request", "user_gone", "camera_lost"]


class Grid(msgspec.Struct, frozen=True):
    """The most buttons that an accuracy supports."""

    columns: int
    rows: int


class TargetReport(msgspec.Struct, frozen=True):
    """Where the gaze fell, as predicted without this target. `point` is null if there was no steady look."""

    x: float
    y: float
    error: float | None
    point: tuple[float, float] | None
    used: bool


class Report(msgspec.Struct, frozen=True):
    """How good a calibration is. Errors are held-out medians, with the screen as the unit square."""

    error: float
    error_x: float
    error_y: float
    eyes: Literal["both", "left", "right"]
    targets: tuple[TargetReport, ...]
    quality: Literal["good", "usable", "poor"]
    grid: Grid
    advice: str | None = None
    """The one thing most likely to improve it, as a word, and in `advice_text` as a sentence."""
    advice_text: str | None = None
    accuracy_deg: float | None = None
    precision_deg: float | None = None
    data_loss: float | None = None


class Run(msgspec.Struct, frozen=True):
    """A calibration or recentre that the device leads. Show a dot at `x`, `y`."""

    id: int
    kind: Literal["calibration", "recentre", "closures"]
    profile: str | None
    step: int
    """From 0. `steps` grows when a missed target gets a second chance."""
    steps: int
    phase: Literal[
        "pending", "target", "head", "check", "fitting", "close", "look_down", "call", "call_holds"
    ]
    """While it is `pending`, a selection is finishing: show nothing yet."""
    x: float
    y: float
    measuring: bool = False
    """False until `calibration/shown` says that the dot is there."""
    waiting: Trouble | None = None
    lively: bool = False
    stepped: bool = False
    count: int | None = None
    needed: int | None = None
    """While the call is tried: its closures so far, and how many make it."""
    long_blink_max_ms: int | None = None
    """While the call is tried: the longest closure that would select, which a hold must outlast."""


class Candidate(msgspec.Struct, frozen=True):
    """A run's result. It displaces nothing until it is accepted."""

    id: int
    profile: str | None
    report: Report
    checks: tuple[TargetReport, ...]
    """Fresh targets, which it was not fitted to."""
    check_error: float | None
    redo: tuple[tuple[float, float], ...]
    """The targets that `calibration/run` with `redo` would show again."""
    accepted: bool = False
    """It is in use. It stays here to be read until the next run, discard or change of profile."""
    lively: bool = False
    stepped: bool = False
    head_step: bool = False


class Notice(msgspec.Struct, frozen=True):
    """How the last run ended, if not with a new result. It lasts until the next run, result or profile."""

    code: NoticeCode
    text: str
    profile: str | None = None
    run: int | None = None
    """The run's `id`."""


class Person(msgspec.Struct, frozen=True):
    """A stored profile, in brief."""

    name: str
    calibration: CalibrationState
    error: float | None
    undo: Literal["undo", "redo"] | None = None
    """What `profile/undo` can do for this profile's last calibration."""


class State(msgspec.Struct, frozen=True, kw_only=True):
    """What the device is doing. It is sent on change."""

    camera: CameraState
    camera_detail: str | None
    mode: Mode
    present: bool
    attending: bool
    blocked: Blocked | None = None
    """Why nothing selects at this moment."""
    profile: str | None
    profiles: tuple[str, ...]
    people: tuple[Person, ...] = ()
    """One for each of `profiles`."""
    deleted: tuple[str, ...] = ()
    """The deleted profiles that `profile/undo` can bring back."""
    preferences: Preferences = Preferences()
    ask_select_by: bool = False
    """The person had a switch before `select_by` existed, and keeps it until they choose."""
    labels: tuple[str, ...] | None = None
    """The words on the profile's board; null until they are set."""
    calibration: CalibrationState
    calibration_error: float | None
    """The median held-out error of the calibration in use, with the screen as the unit square."""
    grid: Grid | None = None
    check_due: bool = False
    """The pointer should be checked. A check or a recentre clears it."""
    offer_check: bool = False
    """A due check is welcome now. Whoever can show a dot sends `recentre/run`."""
    in_place: bool | None
    """False while the face is far from every place where it has worked."""
    zones_revision: int
    layer: str | None = None
    run: Run | None = None
    candidate: Candidate | None = None
    notice: Notice | None = None
    undo: tuple[Literal["recentre", "profile"], ...] = ()
    """Which of `recentre/undo` and `profile/undo` have something to take back."""
    saved: bool = True
    """False while a change holds only in memory, because the disk refused it."""
    problem: str | None
    """A damaged or unwritable file, in one line."""


class Call(msgspec.Struct, frozen=True):
    """The call for help. It stays until `call/clear`."""

    active: bool = False
    reason: CallReason | None = None
    id: str | None = None
