"""A layer of zones, and the thread that keeps up its lease."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

from edge.client.session import NoAnswer
from edge.errors import PupildError
from edge.protocol.preferences import SelectBy
from edge.protocol.zones import Zone

AnyZone: TypeAlias = Zone | Mapping[str, Any]

LEASE_S = 6.0
_ANSWER_S, _RETRY_S = 2.0, 0.25
_RENEW_S = 2.0
"""However long the lease: a daemon that has restarted has lost its layers."""


class Layer:
    """Entering raises RequestError for bad zones. For a device that is away, they are laid when it comes."""

    def __init__(
        self,
        request: Callable[..., Any],
        zones: Iterable[AnyZone],
        name: str,
        lease_s: float,
        select_by: SelectBy | None,
    ) -> None:
        self._request, self._zones, self._lease_s = request, list(zones), lease_s
        self._options = {"select_by": select_by} if select_by else {}
        self._sending = threading.Lock()
        """Held while zones are on their way, so that a renewal never follows newer zones with older ones."""
        self.name = name
        self.problem: str | None = None
        """Why the last renewal failed, if it did."""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._renew, name="pupild-layer", daemon=True)

    def __enter__(self) -> Self:
        self.set(self._zones)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        if self.problem is None:
            with contextlib.suppress(PupildError):  # The lease runs out by itself.
                self._lay(())

    def set(self, zones: Iterable[AnyZone]) -> None:
        """Replace the zones now, or when a device that is away comes back. Bad zones leave the old ones."""
        zones = list(zones)
        with self._sending:
            with contextlib.suppress(NoAnswer):
                self._lay(zones)
            self._zones = zones

    def owns(self, message: object) -> bool:
        """Whether an event is about these zones, or a state says that they are in force."""
        return getattr(message, "layer", None) == self.name

    def _lay(self, zones: Sequence[AnyZone]) -> None:
        try:
            self._request(
                "zones/set",
                zones=zones,
                layer=self.name,
                lease_s=self._lease_s,
                timeout_s=_ANSWER_S,
                **self._options,
            )
            self.problem = None
        except PupildError as error:
            self.problem = str(error)
            raise

    def _renew(self) -> None:
        while not self._closing.wait(_RETRY_S if self.problem else min(self._lease_s / 3, _RENEW_S)):
            with self._sending, contextlib.suppress(PupildError):
                self._lay(self._zones)
