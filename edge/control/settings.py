"""The `[device]` table of the config file."""

from typing import Annotated, TypeAlias

import msgspec

_Wait: TypeAlias = Annotated[float, msgspec.Meta(ge=1, le=86_400)]


class DeviceSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    blinks: bool = True
    """Publish what the eyes do by themselves: `blink` and `fixation`."""
    trace: bool = True
    """Keep the last five minutes in memory, for `pupild trace`."""
    call_when_unseen_s: _Wait | None = None
    call_when_camera_lost_s: _Wait | None = None
