"""`pupild watch`: a live table of every device on a broker."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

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
_OUTLAST_THE_LINK = ("call", "info", "today")
_CELL_LETTERS = 64


def _face(pupils: Pupils) -> str:
    return (
        "  ".join(f"{eye.x:.0f},{eye.y:.0f}" for eye in (pupils.left, pupils.right) if eye) or pupils.status
    )


def _ago(unix_s: int) -> str:
    minutes = max(0, int(time.time()) - unix_s) // 60
    return (
        f"{minutes} min"
        if minutes < 120
        else f"{minutes // 60} h"
        if minutes < 2880
        else f"{minutes // 1440} d"
    )


_COLUMNS: tuple[tuple[str, str, Callable[[Any], str | None]], ...] = (
    ("Camera", "health", lambda health: health.camera),
    ("Mode", "state", lambda state: state.mode),
    ("Blocked", "state", lambda state: state.blocked),
    ("Call", "call", lambda call: f"HELP ({call.reason})" if call.active else None),
    ("Version", "info", lambda info: info.version),
    ("Last visit", "today", lambda today: None if today.last_visit is None else _ago(today.last_visit)),
    ("Visits", "today", lambda today: str(today.visits)),
    ("Profile", "state", lambda state: state.profile),
    ("Pupils", "pupils", _face),
    ("Gaze", "gaze", lambda gaze: None if None in (gaze.x, gaze.y) else f"{gaze.x:.2f} {gaze.y:.2f}"),
    ("FPS", "stats", lambda stats: f"{stats.fps:.0f}"),
    ("ms", "stats", lambda stats: stats.latency_ms and f"{stats.latency_ms.p50:.1f}"),
    ("°C", "stats", lambda stats: None if stats.temperature_c is None else f"{stats.temperature_c:.0f}"),
    ("Event", "event", lambda event: f"{event.event_type} {getattr(event, 'zone', None) or ''}"),
)


class _Row(NamedTuple):
    """They sort with the most urgent first."""

    urgency: int
    device: str
    cells: list[str]


_CALLING, _DOWN, _BLIND, _WELL = range(4)
_TROUBLES = {_CALLING: "calling", _DOWN: "down", _BLIND: "blind"}
_STYLES = {_CALLING: "bold reverse red", _DOWN: "red", _BLIND: "yellow"}


class Fleet:
    """The last message on each topic of each device."""

    def __init__(self) -> None:
        self._devices: dict[str, dict[str, Delivery]] = {}

    def hear(self, delivery: Delivery) -> None:
        if not isinstance(delivery.message, Heartbeat):
            self._devices.setdefault(delivery.device_id, {})[delivery.topic] = delivery

    def table(self, title: str, time_s: float) -> Table:
        """Without the columns that are empty for every device."""
        rows = sorted(_row(device, heard, time_s) for device, heard in self._devices.items())
        headings = ["Device", "Link", *(heading for heading, _, _ in _COLUMNS)]
        shown = [
            index for index in range(len(headings)) if index < 3 or any(row.cells[index] for row in rows)
        ]
        table = Table(*(headings[index] for index in shown))
        table.box, table.pad_edge, table.collapse_padding = box.SIMPLE_HEAD, False, True
        for row in rows:
            cells = (_plain(row.cells[index][:_CELL_LETTERS] or "-") for index in shown)
            table.add_row(*cells, style=_STYLES.get(row.urgency))
        counts = Counter(row.urgency for row in rows)
        troubles = [f"{counts[urgency]} {word}" for urgency, word in _TROUBLES.items() if counts[urgency]]
        table.title = _plain(", ".join([title, *troubles]))
        table.caption = None if rows else "No device has been heard yet."
        table.min_width = len(table.title)
        return table


def _row(device: str, heard: dict[str, Delivery], time_s: float) -> _Row:
    fresh = {
        topic: delivery.message
        for topic, delivery in heard.items()
        if time_s - delivery.heard_s <= STALE_S.get(topic, float("inf"))
    }
    fresh["health"] = fresh.get("state") or fresh.get("health")  # A device may send either one.
    link, call, health = fresh.get("availability", ""), fresh.get("call"), fresh["health"]
    if link == "offline":
        fresh = {topic: fresh.get(topic) for topic in _OUTLAST_THE_LINK}
    blind = health and health.camera != "ok"
    urgency = _CALLING if call and call.active else _DOWN if link != "online" else _BLIND if blind else _WELL
    cells = ((fresh.get(topic) and show(fresh[topic])) or "" for _, topic, show in _COLUMNS)
    return _Row(urgency, device, [device, link, *cells])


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
