"""A layer of zones, and the thread that keeps up its lease."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

from edge.client.session import NoAnswer
from edge.errors import PupildError

LEASE_S = 6.0
_ANSWER_S, _RETRY_S = 2.0, 0.25
_RENEW_S = 2.0
"""However long the lease: a daemon that has restarted has lost its layers."""


class Layer:
    """Entering raises RequestError for bad zones. For a device that is away, they are laid when it comes."""

    def __init__(
        self, request: Callable[..., Any], zones: Sequence[object], name: str, lease_s: float
    ) -> None:
        self._request, self._zones, self._lease_s = request, zones, lease_s
        self.name = name
        self.problem: str | None = None
        """Why the last renewal failed, if it did."""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._renew, name="pupild-layer", daemon=True)

    def __enter__(self) -> Self:
        with contextlib.suppress(NoAnswer):
            self._lay(self._zones)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        if self.problem is None:
            with contextlib.suppress(PupildError):  # The lease runs out by itself.
                self._lay(())

    def owns(self, message: object) -> bool:
        """Whether an event is about these zones, or a state says that they are in force."""
        return getattr(message, "layer", None) == self.name

    def _lay(self, zones: Sequence[object]) -> None:
        try:
            self._request(
                "zones/set", zones=zones, layer=self.name, lease_s=self._lease_s, timeout_s=_ANSWER_S
            )
            self.problem = None
        except PupildError as error:
            self.problem = str(error)
            raise

    def _renew(self) -> None:
        while not self._closing.wait(_RETRY_S if self.problem else min(self._lease_s / 3, _RENEW_S)):
            with contextlib.suppress(PupildError):
                self._lay(self._zones)
