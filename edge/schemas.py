"""JSON Schemas of the messages, made from their types: `python -m edge.schemas FOLDER`."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from edge import payloads
from edge.control.requests import REQUESTS
from edge.control.responses import Response
from edge.gaze.output import Visit

_MESSAGES: dict[str, type] = {
    "info": payloads.Info,
    "state": payloads.State,
    "pupils": payloads.Pupils,
    "gaze": payloads.Gaze,
    "event": payloads.Event,
    "visit": Visit,
    "stats": payloads.Stats,
    "response": Response,
    **{f"request/{name}": body for name, body in REQUESTS.items()},
}


def schemas() -> dict[str, dict[str, Any]]:
    """By topic. All responses share one."""
    return {
        topic: {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(message)}
        for topic, message in _MESSAGES.items()
    }


def write(folder: Path) -> None:
    for topic, schema in schemas().items():
        path = folder / f"{topic}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.format(msgspec.json.encode(schema)) + b"\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
