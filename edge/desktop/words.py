"""The lines at the top of the screen: a call that stands, and why nothing selects."""

import json
from importlib.resources import files
from typing import Literal, NamedTuple

from edge.client import Client, Layer
from edge.client.bridges.check import dot
from edge.client.bridges.status import COVERED, why_coarse
from edge.protocol.state import State

NOTICE_S = 5.0
WORDS: dict[str, dict[str | None, str]] = json.loads((files("edge.web") / "static/words.json").read_bytes())
"""The setup page's own."""


class Line(NamedTuple):
    text: str
    level: Literal["warn", "bad"] = "warn"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _obstacle(state: State, layer: Layer) -> str | None:
    if state.run and dot(state):
        return WORDS["waiting"].get(state.run.waiting, "Look at the dot")
    if not layer.owns(state):
        return _sentence(layer.problem or COVERED)
    if state.camera != "ok" and state.mode != "paused":
        return WORDS["camera"][state.camera]
    return WORDS["blocked"].get(state.blocked or why_coarse(state))


class Words:
    def __init__(self, client: Client, layer: Layer) -> None:
        self._client, self._layer = client, layer
        self._checked_s = -NOTICE_S

    def lines(self, note: str | None, time_s: float) -> list[Line]:
        """`note` is the controller's."""
        client = self._client
        lines = [Line(WORDS["call"][call.reason], "bad")] if (call := client.call) and call.active else []
        if not (client.alive and (state := client.state)):
            return [*lines, Line(WORDS["link"]["down"], "bad")]
        if dot(state):
            self._checked_s = time_s
        elif state.notice and state.notice.code != "recentred" and time_s - self._checked_s < NOTICE_S:
            note = _sentence(state.notice.text)
        return lines + [Line(text) for text in (note, _obstacle(state, self._layer)) if text]
