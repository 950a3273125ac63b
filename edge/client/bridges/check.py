"""A client's part in the check: it starts one that the device offers, and shows its dots."""

import logging

from edge.client import Client
from edge.client.bridges.steady import Point
from edge.errors import PupildError
from edge.protocol.state import State

log = logging.getLogger(__name__)

ANSWER_S = 2.0
RETRY_S = 5.0


def dot(state: State) -> Point | None:
    """Where the person should look now."""
    run = state.run
    return (run.x, run.y) if run and run.kind == "recentre" and run.phase != "pending" else None


class Check:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked_s = -RETRY_S
        self._shown: tuple[int, int] | None = None

    def start(self) -> None:
        self._request("recentre/run")

    def accept_offer(self, state: State, time_s: float) -> None:
        if state.offer_check and time_s - self._asked_s >= RETRY_S:
            self._asked_s = time_s
            self.start()

    def confirm_shown(self, state: State) -> None:
        """Call it once this state's dot, if it has one, is on the screen."""
        step = (state.run.id, state.run.step) if state.run and dot(state) else None
        if step and step != self._shown:
            self._request("calibration/shown", step=step[1])
        self._shown = step

    def _request(self, name: str, **fields: int) -> None:
        try:
            self._client.request(name, timeout_s=ANSWER_S, **fields)
        except PupildError as error:
            log.warning("the check: %s", error)
