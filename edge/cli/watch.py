"""`pupild watch`: a live table of every device on a broker."""

import argparse
from collections.abc import Callable
from typing import Any

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edge.cli import settings
from edge.client import Client, Delivery
from edge.client.freshness import now_s
from edge.protocol.events import Heartbeat
from edge.protocol.messages import Pupils

REDRAW_S = 0.25
PIPED_REDRAW_S = 1.0
STALE_S = {"pupils": 2.0, "gaze": 2.0, "stats": 12.0}
"""An older message no longer describes the device."""
_CELL_LETTERS = 64


def _face(pupils: Pupils) -> str:
    return (
        "  ".join(f"{eye.x:.0f},{eye.y:.0f}" for eye in (pupils.left, pupils.right) if eye) or pupils.status
    )


_COLUMNS: tuple[tuple[str, str, Callable[[Any], str | None]], ...] = (
    ("Camera", "state", lambda state: state.camera),
    ("Mode", "state", lambda state: state.mode),
    ("Blocked", "state", lambda state: state.blocked),
    ("Call", "call", lambda call: f"HELP ({call.reason})" if call.active else None),
    ("Profile", "state", lambda state: state.profile),
    ("Pupils", "pupils", _face),
    ("Gaze", "gaze", lambda gaze: None if None in (gaze.x, gaze.y) else f"{gaze.x:.2f} {gaze.y:.2f}"),
    ("FPS", "stats", lambda stats: f"{stats.fps:.0f}"),
    ("ms", "stats", lambda stats: stats.latency_ms and f"{stats.latency_ms.p50:.1f}"),
    ("°C", "stats", lambda stats: None if stats.temperature_c is None else f"{stats.temperature_c:.0f}"),
    ("Event", "event", lambda event: f"{event.event_type} {getattr(event, 'zone', None) or ''}"),
)


class Fleet:
    """The last message on each topic of each device."""

    def __init__(self) -> None:
        self._devices: dict[str, dict[str, Delivery]] = {}

    def hear(self, delivery: Delivery) -> None:
        if not isinstance(delivery.message, Heartbeat):
            self._devices.setdefault(delivery.device_id, {})[delivery.topic] = delivery

    def table(self, title: str, time_s: float) -> Table:
        table = Table("Device", "Link", *(heading for heading, _, _ in _COLUMNS), title=_plain(title))
        table.box, table.pad_edge, table.collapse_padding = box.SIMPLE_HEAD, False, True
        for device, heard in sorted(self._devices.items()):
            fresh = {
                topic: delivery.message
                for topic, delivery in heard.items()
                if time_s - delivery.heard_s <= STALE_S.get(topic, float("inf"))
            }
            link, call = fresh.get("availability", ""), fresh.get("call")
            if link == "offline":
                fresh = {"call": call}  # A call stands, even when its device has gone.
            cells = ((fresh.get(topic) and show(fresh[topic])) or "-" for _, topic, show in _COLUMNS)
            row = (_plain(text[:_CELL_LETTERS]) for text in (device, link, *cells))
            style = "bold reverse red" if call and call.active else None if link == "online" else "red"
            table.add_row(*row, style=style)
        table.caption = None if self._devices else "No device has been heard yet."
        return table


def _plain(text: str) -> Text:
    """Neither markup nor terminal codes."""
    return Text("".join(letter if letter.isprintable() else "?" for letter in text), overflow="fold")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, "broker")


def run(args: argparse.Namespace) -> int:
    mqtt, console, fleet = settings.load(args).mqtt, Console(), Fleet()
    if not console.is_terminal:
        console.width = 200
    with Client(mqtt) as client, Live(console=console, auto_refresh=False) as live:
        inbox = client.messages("availability", *(topic for _, topic, _ in _COLUMNS))
        while True:
            due_s = now_s() + (REDRAW_S if console.is_terminal else PIPED_REDRAW_S)
            while (left_s := due_s - now_s()) > 0 and (delivery := inbox.take(left_s)):
                fleet.hear(delivery)
            if problem := client.problem:
                fleet = Fleet()
            table = fleet.table(f"{problem}; trying again" if problem else str(mqtt.address), now_s())
            if console.is_terminal:
                live.update(table, refresh=True)
            else:
                console.print(table)
