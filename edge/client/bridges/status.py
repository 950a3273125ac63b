"""A line in the log whenever a bridge starts or stops being of use."""

import logging
from collections.abc import Callable

from edge.client import Client
from edge.protocol.state import State

log = logging.getLogger(__name__)

COVERED = "another program's zones lie on top"
LOOK_S = 2.0
"""A reason is logged when two looks in a row find it, so that blinks and glances leave no lines."""


def why_coarse(state: State) -> str | None:
    """`state.blocked` says this only while a zone is looked at."""
    if state.preferences.pointer == "head":
        return None
    if state.calibration != "calibrated":
        return "uncalibrated"
    return "out_of_place" if state.in_place is False else None


class Status:
    """`obstacle` says what stands in the way when the link is good."""

    def __init__(self, client: Client, obstacle: Callable[[State], str | None]) -> None:
        self._client, self._obstacle = client, obstacle
        self._due_s = 0.0
        self._found = self._logged = ""

    def update(self, time_s: float) -> None:
        if time_s < self._due_s:
            return
        client = self._client
        reason: str | None
        if (state := client.state) is None:
            reason = client.problem or "it is not online"
        else:
            reason = self._obstacle(state) if client.alive else "its heartbeats are late"
        line = f"waiting: {reason}" if reason else "working"
        if line != self._logged and (line == self._found or not reason):
            log.info("%s: %s", client.device_id, line)
            self._logged = line
        self._found, self._due_s = line, time_s + LOOK_S
