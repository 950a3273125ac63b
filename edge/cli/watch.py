"""`pupild watch`: a live table of every device on a broker."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edge.cli import settings
from edge.mqtt.connection import BrokerError, Connection, tls_context
from edge.mqtt.link import RETRY_S
from edge.mqtt.settings import MqttSettings

REDRAW_S = 0.25
PIPED_REDRAW_S = 1.0
STALE_S = {"pupils": 2.0, "gaze": 2.0, "stats": 12.0}
"""An older message no longer describes the device."""
_CELL_LETTERS = 64


def _face(pupils: Any) -> str:
    return (
        "  ".join("{x:.0f},{y:.0f}".format_map(pupils[side]) for side in ("left", "right") if pupils[side])
        or pupils["status"]
    )


_COLUMNS: tuple[tuple[str, str, Callable[[Any], str]], ...] = (
    ("Camera", "state", lambda state: state["camera"]),
    ("Mode", "state", lambda state: state["mode"]),
    ("Profile", "state", lambda state: state["profile"] or "-"),
    ("Pupils", "pupils", _face),
    ("Gaze", "gaze", "{0[x]:.2f} {0[y]:.2f}".format),
    ("FPS", "stats", lambda stats: f"{stats['fps']:.0f}"),
    ("ms", "stats", lambda stats: f"{stats['latency_ms']['p50']:.1f}"),
    ("°C", "stats", lambda stats: f"{stats['temperature_c']:.0f}"),
    ("Event", "event", lambda event: f"{event['event_type']} {event.get('zone') or ''}"),
)


class Fleet:
    """The last message on each topic of each device. It is decoded only when it is shown."""

    def __init__(self) -> None:
        self._devices: dict[str, dict[str, tuple[bytes, float]]] = {}

    def hear(self, topic: str, payload: bytes, now_s: float) -> None:
        *_, device, name = topic.split("/")
        if name != "event" or b'"heartbeat"' not in payload:
            self._devices.setdefault(device, {})[name] = (payload, now_s)

    def table(self, title: str, now_s: float) -> Table:
        table = Table("Device", "Link", *(heading for heading, _, _ in _COLUMNS), title=_plain(title))
        table.box, table.pad_edge, table.collapse_padding = box.SIMPLE_HEAD, False, True
        for device, heard in sorted(self._devices.items()):
            link = heard.get("availability", (b"", 0))[0].decode(errors="replace")
            fresh = {
                name: payload
                for name, (payload, heard_s) in heard.items()
                if link != "offline" and now_s - heard_s <= STALE_S.get(name, float("inf"))
            }
            cells = (_cell(show, fresh.get(name, b"")) for _, name, show in _COLUMNS)
            row = (_plain(text[:_CELL_LETTERS]) for text in (device, link, *cells))
            table.add_row(*row, style=None if link == "online" else "red")
        table.caption = None if self._devices else "No device has been heard yet."
        return table


def _cell(show: Callable[[Any], str], payload: bytes) -> str:
    """Anyone may publish anything, and a null is not known."""
    try:
        return str(show(msgspec.json.decode(payload)))
    except (msgspec.DecodeError, ValueError, LookupError, TypeError, RecursionError):
        return "-"


def _plain(text: str) -> Text:
    """Neither markup nor terminal codes."""
    return Text("".join(letter if letter.isprintable() else "?" for letter in text), overflow="fold")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, "broker")


def run(args: argparse.Namespace) -> int:
    mqtt = settings.load(args).mqtt
    connection: Connection | None = _connect(mqtt)
    console = Console()
    if not console.is_terminal:
        console.width = 200
    fleet, title, due_s = Fleet(), str(mqtt.address), time.monotonic() + REDRAW_S
    with Live(console=console, auto_refresh=False) as live:
        while True:
            try:
                if connection is None:
                    time.sleep(RETRY_S)
                    connection, title = _connect(mqtt), str(mqtt.address)
                for message in connection.poll(REDRAW_S):
                    fleet.hear(message.topic, message.payload, time.monotonic())
            except BrokerError as error:
                if connection is not None:
                    connection.close()
                connection, fleet, title = None, Fleet(), f"{error}; trying again"
            if (now_s := time.monotonic()) < due_s:
                continue
            if console.is_terminal:
                live.update(fleet.table(title, now_s), refresh=True)
                due_s = now_s + REDRAW_S
            else:
                console.print(fleet.table(title, now_s))
                due_s = now_s + PIPED_REDRAW_S


def _connect(mqtt: MqttSettings) -> Connection:
    connection = Connection(mqtt, tls_context(mqtt))
    names = {"availability", *(name for _, name, _ in _COLUMNS)}
    connection.subscribe(*(f"{mqtt.prefix}/+/{name}" for name in names))
    return connection
