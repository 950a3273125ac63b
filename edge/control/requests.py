"""The body of each request, and how one is read."""

import unicodedata
from collections import Counter
from typing import Annotated, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from edge.errors import PupildError
from edge.gaze.output import Mode
from edge.gaze.settings import DurationMs, Openness
from edge.gaze.zones import Coordinate, Zones
from edge.sample import EyeChoice

MAX_REQUEST_BYTES = 256 * 1024
MAX_NAME_BYTES = 120

Transaction: TypeAlias = Annotated[str, msgspec.Meta(max_length=200)] | int | float | None


class RequestError(PupildError):
    """Why a request was refused."""


class Request(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A request with nothing more to say, and the base of the others."""

    transaction: Transaction = None


class Named(Request):
    """A request about a profile. The name becomes a file's, so it cannot be a path."""

    profile: str | None

    def __post_init__(self) -> None:
        if self.profile is None:
            return
        name = self.profile = unicodedata.normalize("NFC", self.profile).strip()
        if not (
            0 < len(name.encode()) <= MAX_NAME_BYTES
            and name[0].isalnum()
            and all(unicodedata.category(letter)[0] in "LMN" or letter in " -_.'’()" for letter in name)
        ):
            raise ValueError(
                "a profile's name starts with a letter or digit, goes on with those, spaces and - _ . ' ( ), "
                f"and takes at most {MAX_NAME_BYTES} bytes"
            )


class Start(Named):
    profile: str | None = None
    keep: bool = False
    """Begin with the targets of the calibration in use: to redo some, or to save it under a name."""


class Target(Request):
    x: Coordinate
    y: Coordinate


class SetZones(Request):
    zones: Zones

    def __post_init__(self) -> None:
        for name, count in Counter(zone.name for zone in self.zones).most_common(1):
            if count > 1:
                raise ValueError(f"{count} zones are named {name!r}")


class SetMode(Request):
    mode: Mode


class Delete(Named):
    profile: str


class SetPreferences(Named):
    """Fields that are left out keep their values. With no name, it changes the preferences in force."""

    profile: str | None = None
    create: bool = False
    """Make the profile if there is none, for someone who selects by blinks alone."""
    eye: EyeChoice | UnsetType = UNSET
    dwell_ms: DurationMs | UnsetType = UNSET
    long_blink_min_ms: DurationMs | UnsetType = UNSET
    long_blink_max_ms: DurationMs | UnsetType = UNSET
    closure_threshold: Openness | UnsetType | None = UNSET


REQUESTS: dict[str, type[Request]] = {
    "calibration/start": Start,
    "calibration/collect": Target,
    "calibration/finish": Request,
    "calibration/cancel": Request,
    "recentre": Target,
    "zones/set": SetZones,
    "zones/get": Request,
    "mode/set": SetMode,
    "profile/list": Request,
    "profile/select": Named,
    "profile/delete": Delete,
    "profile/set": SetPreferences,
}

UNREADABLE = (msgspec.MsgspecError, UnicodeError, RecursionError)


def check(name: str, body: bytes) -> None:
    """Refuse what is not worth reading."""
    if name not in REQUESTS:
        raise RequestError(f"there is no request {name[:60]!r}; there are {', '.join(REQUESTS)}")
    if len(body) > MAX_REQUEST_BYTES:
        raise RequestError(
            f"the request is too large: {len(body)} bytes, over {MAX_REQUEST_BYTES // 1024} KB"
        )


def read(name: str, body: bytes) -> Request:
    """The request in a body that has passed `check`. An empty one stands for `{}`."""
    try:
        return msgspec.json.decode(body or b"{}", type=REQUESTS[name])
    except UNREADABLE as error:
        raise RequestError(f"bad {name} request: {str(error)[:300]}") from None


class _Envelope(msgspec.Struct):
    transaction: Transaction = None


def transaction_of(body: bytes) -> Transaction:
    """The transaction of a request that is being refused, if it can be had cheaply."""
    if len(body) > 4 * MAX_REQUEST_BYTES:
        return None
    try:
        return msgspec.json.decode(body, type=_Envelope).transaction
    except UNREADABLE:
        return None
