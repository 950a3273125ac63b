"""Named rectangles on the screen."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from edge.protocol.preferences import DurationMs

MAX_ZONES = 2000

Role: TypeAlias = Literal["rest", "wake", "call", "recentre", "anywhere"]
Label: TypeAlias = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
Coordinate: TypeAlias = Annotated[float, msgspec.Meta(ge=-10, le=10)]
_Extent: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=20)]


class Zone(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`x` and `y` are the top left corner. A `role` has the device itself act on the zone."""

    name: Label
    x: Coordinate
    y: Coordinate
    width: _Extent
    height: _Extent
    role: Role | None = None
    dwell_ms: DurationMs | None = None
    """In place of the profile's."""
    repeat: bool = False
    """A look that stays selects again after each further dwell time."""


Zones: TypeAlias = Annotated[tuple[Zone, ...], msgspec.Meta(max_length=MAX_ZONES)]
