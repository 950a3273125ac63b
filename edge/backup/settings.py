"""The config file's tables, with and without their secrets."""

import copy
import tomllib
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from edge.config import SECRETS
from edge.sources.settings import CameraSettings

Tables: TypeAlias = dict[str, Any]
_MAY_HOLD_A_SECRET = (*SECRETS, "mqtt.broker", "camera.source")


def read_tables(path: Path) -> Tables:
    """Empty if there is no such file."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}


def get(tables: Tables, key: str) -> Any:
    table, _, name = key.partition(".")
    return tables[table].get(name) if isinstance(tables.get(table), dict) else None


def put(tables: Tables, key: str, value: object) -> None:
    """None takes the key out."""
    table, _, name = key.partition(".")
    if value is not None:
        tables.setdefault(table, {})[name] = value
    elif get(tables, key) is not None:
        del tables[table][name]


def without_secrets(tables: Tables) -> tuple[Tables, list[str]]:
    """A copy, and the keys that it has cut short or left out."""
    public = copy.deepcopy(tables)
    for key in _MAY_HOLD_A_SECRET:
        put(public, key, _public_part(key, get(tables, key)))
    return public, [key for key in _MAY_HOLD_A_SECRET if get(public, key) != get(tables, key)]


def own_secret(tables: Tables, key: str, public_part: object) -> Any:
    """The whole value that these tables have for a key that was cut short, if it is for the same place."""
    value = get(tables, key)
    return value if _public_part(key, value) == public_part else None


def _public_part(key: str, value: object) -> object:
    if key in SECRETS:
        return None
    if not isinstance(value, str):
        return value
    try:
        if key == "camera.source":
            camera = CameraSettings(source=value)
            return camera.name if camera.kind == "stream" else value
        url = urlsplit(value)
    except ValueError:
        return None
    user = f"{url.username}@" if url.username else ""
    return url._replace(netloc=user + url.netloc.rpartition("@")[2], query="").geturl()
