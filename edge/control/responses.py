"""The answer to each request."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import UNSET, UnsetType

from edge.control.requests import Transaction, transaction_of

Data: TypeAlias = dict[str, Any]


class Response(msgspec.Struct, frozen=True):
    """`data` comes with `ok`, and `error` with `error`."""

    status: Literal["ok", "error"]
    data: Data | UnsetType = UNSET
    error: str | UnsetType = UNSET
    transaction: Transaction = None


Reply: TypeAlias = Callable[[Response], None]


def refusal(body: bytes, reason: str) -> Response:
    """The answer to a request that is not carried out, such as one from the broker's retained store."""
    return Response("error", error=reason, transaction=transaction_of(body))
