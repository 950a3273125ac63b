"""The answer to each request."""

from typing import Annotated, Generic, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import UNSET, UnsetType

from edge.errors import PupildError
from edge.protocol.preferences import Preferences
from edge.protocol.state import Call, Mode, Report
from edge.protocol.zones import Zones

Transaction: TypeAlias = Annotated[str, msgspec.Meta(max_length=200)] | int | float | None
ErrorCode: TypeAlias = Literal["bad_request", "busy", "paused", "name_taken", "gone", "storage", "refused"]
Data = TypeVar("Data", covariant=True)


class RequestError(PupildError):
    """Why a request was refused, in words that a carer can read."""

    def __init__(self, reason: str, code: ErrorCode = "refused") -> None:
        super().__init__(reason)
        self.code = code


class Response(msgspec.Struct, Generic[Data], frozen=True):
    """`data` comes with `ok`; `error` and `code` come with `error`."""

    status: Literal["ok", "error"]
    data: Data | UnsetType = UNSET
    error: str | UnsetType = UNSET
    code: ErrorCode | UnsetType = UNSET
    transaction: Transaction = None


class Nothing(msgspec.Struct, frozen=True):
    pass


class Started(msgspec.Struct, frozen=True):
    profile: str | None
    targets: int


class Collected(msgspec.Struct, frozen=True):
    x: float
    y: float
    samples: int
    targets: int


class Finished(Report, frozen=True, kw_only=True):
    profile: str | None
    saved: bool


class RunStarted(msgspec.Struct, frozen=True):
    id: int


class Recentred(msgspec.Struct, frozen=True):
    shift: tuple[float, float]


class ZonesSet(msgspec.Struct, frozen=True):
    revision: int
    saved: bool


class ZonesInForce(msgspec.Struct, frozen=True):
    revision: int
    zones: Zones
    layer: str | None = None


class ModeSet(msgspec.Struct, frozen=True):
    mode: Mode
    saved: bool


class CallSet(Call, frozen=True, kw_only=True):
    saved: bool


class ProfileEntry(msgspec.Struct, frozen=True):
    name: str
    error: float | None
    usable: bool
    preferences: Preferences
    labels: tuple[str, ...] | None = None


class ProfileList(msgspec.Struct, frozen=True):
    active: str | None
    preferences: Preferences
    profiles: tuple[ProfileEntry, ...]
    damaged: tuple[str, ...]
    defaults: Preferences = Preferences()
    """What a new profile starts with."""


class ProfileInUse(msgspec.Struct, frozen=True):
    profile: str | None
    saved: bool


class ProfileDeleted(msgspec.Struct, frozen=True):
    profile: str


class ProfileSet(msgspec.Struct, frozen=True):
    profile: str | None
    preferences: Preferences
    labels: tuple[str, ...] | None = None
    saved: bool = True


class TracePart(msgspec.Struct, frozen=True):
    """Some bytes of the file, in base64. Ask again with `id` and a later `offset` until there are `size`."""

    id: int
    size: int
    data: bytes
