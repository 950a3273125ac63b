"""The tracker's settings, as the config file gives them."""

from typing import Annotated, Literal, TypeAlias

import msgspec

ModelName: TypeAlias = Literal["default", "paper"]
Rotation: TypeAlias = Literal[0, 90, 180, 270]
_Unit: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Region: TypeAlias = tuple[_Unit, _Unit, _Unit, _Unit]


class TrackerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each field is also a keyword of `Tracker`."""

    model: ModelName = "default"
    refine: bool = True
    rotation: Rotation = 0
    """Degrees clockwise that turn the source's frames upright."""
    mirrored: bool = False
    region: Region | None = None
    """Where a face may be taken up: x, y, width and height as shares of the upright frame."""
    threads: Annotated[int, msgspec.Meta(ge=1, le=64)] | None = None
    """For the detector. None means one, or every core for `paper`."""

    def __post_init__(self) -> None:
        if self.region is not None and 0 in self.region[2:]:
            raise ValueError(f"region needs a width and a height above 0, not {self.region}")
