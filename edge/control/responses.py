"""The answer to each request."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from edge.control.requests import Transaction, transaction_of


class Response(msgspec.Struct, frozen=True):
    """`data` comes with `ok`, and `error` with `error`. `data` by request:

    calibration/start    profile, targets (how many were kept)
    calibration/collect  x, y, samples, targets (how many so far)
    calibration/finish   profile, error, error_x, error_y, targets: [{x, y, error, point: [x, y], used}]
    recentre             shift: [x, y]
    zones/set            revision, saved
    zones/get            revision, zones
    mode/set             mode, saved
    profile/list         active, preferences (in force), damaged (file names),
                         profiles: [{name, error, usable, preferences}]
    profile/select       profile, saved
    profile/delete       profile
    profile/set          profile, preferences
    """

    status: Literal["ok", "error"]
    data: dict[str, Any] | UnsetType = UNSET
    error: str | UnsetType = UNSET
    transaction: Transaction = None


Reply: TypeAlias = Callable[[Response], None]


def refusal(body: bytes, reason: str) -> Response:
    """The answer to a request that is not carried out, such as one from the broker's retained store."""
    return Response("error", error=reason, transaction=transaction_of(body))
