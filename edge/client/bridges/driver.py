"""The loop that drives a pointer from a device, under a layer of its own."""

from edge.client import Client, Layer
from edge.client.bridges.check import Check
from edge.client.bridges.pointer import Options, Output, Pointer
from edge.client.bridges.status import COVERED, Status, why_coarse
from edge.client.freshness import now_s
from edge.protocol.state import State

TICK_S = 0.1


def _obstacle(state: State, layer: Layer, options: Options) -> str | None:
    if not layer.owns(state):
        return layer.problem or COVERED
    if state.blocked not in (None, "look_away", "uncalibrated", "out_of_place"):
        return state.blocked
    return None if options.click == "switch" else why_coarse(state)


def run(client: Client, output: Output, options: Options) -> None:
    """Until it is interrupted."""
    inbox = client.messages("state", "event", *(() if options.click == "switch" else ("gaze",)))
    with client.layer(options.zones, select_by=options.select_by) as layer:
        pointer, check = Pointer(output, options, layer.name), Check(client)
        status = Status(client, lambda state: output.problem or _obstacle(state, layer, options))
        try:
            while True:
                if delivery := inbox.take(TICK_S):
                    pointer.hear(delivery, now_s())
                pointer.tick(time_s := now_s())
                output.flush()
                if pointer.state and pointer.shows_checks and client.alive and not output.problem:
                    check.confirm_shown(pointer.state)
                    check.accept_offer(pointer.state, time_s)
                status.update(time_s)
        finally:
            pointer.park()
