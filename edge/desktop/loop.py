"""Joins a device, the controller and a monitor."""

from collections.abc import Generator
from contextlib import suppress

from edge.client import Client, RequestError
from edge.client.bridges.check import Check, dot
from edge.client.bridges.status import Status
from edge.client.freshness import now_s
from edge.desktop.buttons import NOWHERE
from edge.desktop.computer import Monitor
from edge.desktop.controller import Controller, View
from edge.desktop.overlay import Scene
from edge.desktop.words import Words
from edge.protocol.events import SwitchArmed

TICK_S = 0.03


def run(client: Client, monitor: Monitor) -> Generator[Scene, None, None]:
    """For ever. It yields each scene that it shows."""
    inbox, check, zones = client.messages("state", "event", "gaze"), Check(client), [NOWHERE]
    with client.layer(zones) as layer:
        controller, words = Controller(monitor, layer.name, check.start), Words(client, layer)
        status = Status(client, lambda _: layer.problem)
        while True:
            wait_s = TICK_S
            while delivery := inbox.take(wait_s):
                wait_s = 0
                controller.hear(delivery, now_s())
                if isinstance(delivery.message, SwitchArmed) and layer.owns(client.state):
                    monitor.beep()  # With the eyes shut, only a sound can say that opening them will select.
            state = client.state if client.alive else None
            controller.tick(time_s := now_s(), linked=state is not None)
            view = controller.view if state else View()
            scene = Scene(view, words.lines(view.note, time_s), dot(state) if state else None)
            monitor.display(scene, time_s)
            if state:
                if (wanted := controller.zones) and wanted != zones:
                    with suppress(RequestError):  # `layer.problem` tells of it, and it is tried again.
                        layer.set(wanted)
                        zones = wanted
                check.confirm_shown(state)
                if controller.idle and layer.owns(state):
                    check.accept_offer(state, time_s)
            status.update(time_s)
            yield scene
