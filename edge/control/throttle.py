"""Keeps a flood of requests from taking the frame loop's time."""

from edge.protocol.responses import RequestError

_BURST = 100
_PER_SECOND = 10
BYTES_PER_REQUEST = 8192
"""A large request counts as one more for each of these."""


class Throttle:
    """A token bucket for each kind of request, so that a flood of one kind shuts out no other."""

    def __init__(self) -> None:
        self._full_at_s: dict[str, float] = {}

    def charge(self, name: str, requests: int, time_s: float) -> None:
        full_at_s = max(self._full_at_s.get(name, time_s), time_s) + requests / _PER_SECOND
        if requests and full_at_s > time_s + _BURST / _PER_SECOND + 1e-6:
            raise RequestError(f"too many {name} requests: the limit is {_PER_SECOND} a second", "busy")
        self._full_at_s[name] = full_at_s
