"""Naming a file safely, and writing it whole."""

import hashlib
import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def file_stem(name: str) -> str:
    """A plain name is its own. Any other keeps its letters, with a hash to tell it from its likes."""
    plain = "".join(it for it in name if unicodedata.category(it)[0] in "LMN" or it in " -_.'’()")
    if plain == name and name[0].isalnum():
        return name
    return "".join(filter(str.isalnum, name)) + "+" + hashlib.sha256(name.encode()).hexdigest()[:16]


def write_whole(path: Path, data: bytes) -> None:
    """Write a private file so that a power cut or an OSError leaves the old one or the new."""
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
