"""JSON Schemas of the messages, made from their types: `python -m edge.protocol.schemas FOLDER`."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from edge.protocol import encode
from edge.protocol.messages import TOPICS
from edge.protocol.requests import REQUESTS
from edge.protocol.responses import Response


def schemas() -> dict[str, dict[str, Any]]:
    """By topic. `response` fits every answer."""
    response: Any = Response
    records = TOPICS | {"response": response[dict[str, Any]]}
    for name, request in REQUESTS.items():
        records |= {f"request/{name}": request, f"response/{name}": response[request.answer()]}
    return {
        topic: {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(record)}
        for topic, record in records.items()
    }


def write(folder: Path) -> None:
    for topic, schema in schemas().items():
        path = folder / f"{topic}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.format(encode(schema)) + b"\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
