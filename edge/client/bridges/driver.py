"""The loop that drives a pointer from a device, under a layer of its own."""

import contextlib

from edge.client import Client, Delivery, Layer
from edge.client.bridges.pointer import Options, Output, Pointer
from edge.client.bridges.status import Status, why_coarse
from edge.client.freshness import now_s
from edge.errors import PupildError
from edge.protocol.state import State

TICK_S = 0.1


class _Rest:
    """A rest ends with its layer, as in an outage or a restart. The person did not wake, so it is resumed."""

    def __init__(self, client: Client, layer: Layer) -> None:
        self._client, self._layer = client, layer
        self._rested = self._interrupted = False

    def resume(self, delivery: Delivery) -> bool:
        """Returns whether this is a state that it has just overruled."""
        if delivery.topic not in ("availability", "state"):
            return False
        state = delivery.message
        if delivery.topic == "availability" or not self._layer.owns(state):
            self._interrupted = True
        elif state.mode == "active" and self._rested and self._interrupted:
            with contextlib.suppress(PupildError):
                self._client.request("mode/set", mode="resting", timeout_s=2)
                self._interrupted = False
                return True
        elif state.mode != "paused":
            self._rested, self._interrupted = state.mode == "resting", False
        return False


def _obstacle(state: State, layer: Layer, options: Options) -> str | None:
    if not layer.owns(state):
        return layer.problem or "another program's zones lie on top"
    if state.blocked not in (None, "look_away", "uncalibrated", "out_of_place", "poor_light"):
        return state.blocked
    return None if options.click == "switch" else why_coarse(state)


def run(client: Client, output: Output, options: Options) -> None:
    """Until it is interrupted."""
    inbox = client.messages(
        "availability", "state", "event", *(() if options.click == "switch" else ("gaze",))
    )
    with client.layer(options.zones) as layer:
        pointer, rest = Pointer(output, options, layer.name), _Rest(client, layer)
        status = Status(client, lambda state: _obstacle(state, layer, options))
        try:
            while True:
                if (delivery := inbox.take(TICK_S)) and not rest.resume(delivery):
                    pointer.hear(delivery, now_s())
                pointer.tick(time_s := now_s())
                output.flush()
                status.update(time_s)
        finally:
            pointer.park()
