"""What a restore would write on this machine, once it has all been checked."""

import copy
import tempfile
from pathlib import Path
from typing import NamedTuple

import tomli_w

from edge import config
from edge.backup import settings
from edge.backup.archive import Backup
from edge.errors import ConfigError
from edge.mqtt.connection import tls_context


class Plan(NamedTuple):
    state_dir: Path
    contents: dict[Path, bytes | None]
    """None for a file to remove."""
    lacking: list[str]
    """The keys whose secrets neither the backup nor this machine has."""


def plan(backup: Backup, config_path: Path) -> Plan:
    """This machine keeps its state directory, and any secrets that the backup has left out."""
    tables = copy.deepcopy(backup.manifest.settings)
    try:
        own = settings.read_tables(config_path)
    except (ValueError, RecursionError):
        own = {}  # A broken config is one reason to restore.
    tables.pop("state_dir", None)
    if "state_dir" in own:
        tables["state_dir"] = own["state_dir"]
    lacking = []
    for key in backup.manifest.left_out:
        if secret := settings.own_secret(own, key, settings.get(tables, key)):
            settings.put(tables, key, secret)
        elif not ((file := config.credential_path(key)) and file.exists()):
            lacking.append(key)
    state_dir = _checked(tables).state_dir
    contents: dict[Path, bytes | None] = {state_dir / name: data for name, data in backup.files.items()}
    contents[state_dir / "paused"] = None
    for key in config.SECRETS:
        if (file := config.credential_path(key)) and (secret := settings.get(tables, key)):
            contents[file] = f"{secret}\n".encode()
            settings.put(tables, key, None)
    return Plan(state_dir, contents | {config_path: tomli_w.dumps(tables).encode()}, lacking)


def _checked(tables: settings.Tables) -> config.Config:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "config.toml")
        try:
            draft.write_bytes(tomli_w.dumps(tables).encode())
            loaded = config.load(draft)
            tls_context(loaded.mqtt)
        except (ConfigError, TypeError) as error:
            raise ConfigError(f"the backup's config: {str(error).removeprefix(f'{draft}: ')}") from None
    return loaded
