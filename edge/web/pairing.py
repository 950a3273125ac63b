"""The record that `pupild pair` leaves in the state directory, and that the page obeys."""

import os
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from edge.errors import PupildError

FILE_NAME = "pairing.json"


class Pairing(msgspec.Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    host: str
    """The name or address in the tablet's URL."""
    page_port: Annotated[int, msgspec.Meta(ge=1, le=65535)]
    token: Annotated[str, msgspec.Meta(min_length=16)]
    broker_port: int | None
    """None where the broker was left alone."""
    broker_password: str
    mosquitto: str | None = None
    """The folder that holds the broker's listener, where there is one and it is known."""


def read_pairing(state_dir: Path) -> Pairing | None:
    """None when the device is not paired."""
    path = state_dir / FILE_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=Pairing)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise PupildError(f"cannot read the pairing in {path}: {error}") from error


def write_pairing(state_dir: Path, pairing: Pairing) -> None:
    """Owned as the directory is, so that the daemon can read what root wrote."""
    folder = state_dir.stat()
    write_private(state_dir / FILE_NAME, msgspec.json.encode(pairing), (folder.st_uid, folder.st_gid))


def write_private(path: Path, content: bytes, owner: tuple[int, int] = (-1, -1), mode: int = 0o600) -> None:
    """Whole or not at all, and at no moment readable beyond `mode`. `owner` is a user and group id."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        try:
            file.write(content)
            file.flush()
            os.fchown(file.fileno(), *owner)
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
