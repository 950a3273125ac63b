"""How one person points and selects."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from edge.sample import EyeChoice

DurationMs: TypeAlias = Annotated[int, msgspec.Meta(ge=200, le=30_000)]
Openness: TypeAlias = Annotated[float, msgspec.Meta(gt=0, lt=1)]
PointerKind: TypeAlias = Literal["gaze", "head", "gaze+head"]
SelectBy: TypeAlias = Literal["dwell", "blink", "both"]
HeadAllowance: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=90)]
Buttons: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=200)]
Closures: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=10)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Gain: TypeAlias = Annotated[float, msgspec.Meta(ge=0.2, le=5)]
DeadZone: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=5)]


class Preferences(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each profile has its own."""

    eye: EyeChoice = "auto"
    dwell_ms: DurationMs = 1000
    long_blink_min_ms: DurationMs = 450
    long_blink_max_ms: DurationMs = 2500
    closure_threshold: Openness | None = None
    """An eye counts as closed below this `openness`. None goes by the tracker's own `state`."""
    pointer: PointerKind = "gaze"
    head_gain: Gain = 1.0
    head_dead_zone_deg: DeadZone = 0.3
    smoothing: Share = 0.5
    """From 0, the quickest point, to 1, the steadiest."""
    cumulative_dwell: bool = False
    """Glances at one zone add up."""
    column_dwell: bool = False
    """Dwell works with no calibration, on up to three columns."""
    learn_drift: bool = True
    recentre_gesture: bool = True
    scan_ms: DurationMs | None = None
    """The board lights each button in turn for this long, and a long blink takes it."""
    call_closures: Closures = 5
    """This many closures in a row call for help. 0 turns that off."""
    select_by: SelectBy = "dwell"
    closure_head_deg: HeadAllowance | None = None
    """How far this person's head may move during a deliberate closure. None is the usual allowance."""
    board_buttons: Buttons | None = None
    """The most buttons on one page of the board. None is as many as `state.grid` supports."""

    def __post_init__(self) -> None:
        if self.call_closures in (1, 2):
            raise ValueError("a call takes at least 3 slow blinks, or 0 to turn it off")
        if self.long_blink_min_ms >= self.long_blink_max_ms:
            raise ValueError(
                f"the shortest long blink ({self.long_blink_min_ms / 1000:g} s) must be shorter than "
                f"the longest ({self.long_blink_max_ms / 1000:g} s)"
            )
