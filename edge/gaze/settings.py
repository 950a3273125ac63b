"""The screen's geometry and the terms of selection, as the config file gives them."""

from typing import Annotated, TypeAlias

import msgspec

from edge.sample import EyeChoice

DurationMs: TypeAlias = Annotated[int, msgspec.Meta(ge=200, le=30_000)]
Openness: TypeAlias = Annotated[float, msgspec.Meta(gt=0, lt=1)]
_Length: TypeAlias = Annotated[float, msgspec.Meta(ge=30, le=5000)]
_Place: TypeAlias = Annotated[float, msgspec.Meta(ge=-5, le=6)]


class Preferences(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How one person selects. Each profile has its own."""

    eye: EyeChoice = "auto"
    dwell_ms: DurationMs = 1000
    long_blink_min_ms: DurationMs = 600
    long_blink_max_ms: DurationMs = 2500
    closure_threshold: Openness | None = None
    """An eye counts as closed below this `openness`. None goes by the tracker's own `state`."""

    def __post_init__(self) -> None:
        if self.long_blink_min_ms >= self.long_blink_max_ms:
            raise ValueError(
                f"long_blink_min_ms ({self.long_blink_min_ms}) must be below "
                f"long_blink_max_ms ({self.long_blink_max_ms})"
            )


class GazeSettings(Preferences, frozen=True, forbid_unknown_fields=True):
    """The preferences that hold without a profile, and where the camera sits on the screen."""

    screen_width_mm: _Length = 477
    screen_height_mm: _Length = 268
    camera_x: _Place = 0.5
    """The lens as a screen point: (0.5, 0) is the middle of the top edge."""
    camera_y: _Place = -0.05
    camera_fov_deg: Annotated[float, msgspec.Meta(ge=10, le=140)] = 62
    """The field of view along the frame's longer side."""

    @property
    def preferences(self) -> Preferences:
        return Preferences(*(getattr(self, name) for name in Preferences.__struct_fields__))
