"""The backup file: a ZIP of `backup.json`, `state.json` and `profiles/`."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from edge import __version__
from edge.backup import settings
from edge.config import SECRETS, Config
from edge.errors import PupildError
from edge.protocol import UNREADABLE
from edge.storage.records import Profile, SavedState

MAX_BYTES = 256 * 2**20
STATE = "state.json"
_MANIFEST = "backup.json"
_PROFILE = re.compile(r"profiles/[^./\\\0][^/\\\0]*\.json")


class Manifest(msgspec.Struct, frozen=True):
    version: Literal[1]
    pupild: str
    settings: dict[str, Any]
    """The config file's tables, with the device's id and without its state directory."""
    left_out: list[str]
    """The keys whose secrets are not here."""


class Backup(NamedTuple):
    manifest: Manifest
    files: dict[str, bytes]
    """By their paths in the state directory."""

    def describe(self) -> str:
        state = msgspec.json.decode(self.files[STATE], type=SavedState)
        name = self.manifest.settings["device_id"]
        return f"device {name} (profiles: {len(self.files) - 1}, zones: {len(state.zones)})"


def gather(config: Config, config_path: Path, *, secrets: bool) -> tuple[Backup, list[str]]:
    """The device as it is on the disk, and what is wrong with each file that had to be left out."""
    tables = settings.read_tables(config_path) | {"device_id": config.device_id}
    tables.pop("state_dir", None)
    for key, secret in zip(SECRETS, (config.mqtt.password, config.web.token), strict=True):
        settings.put(tables, key, secret)
    tables, left_out = (tables, []) if secrets else settings.without_secrets(tables)
    folder, problems = config.state_dir, []
    files = {STATE: msgspec.json.encode(SavedState(1))}
    # Unlike glob, iterdir fails on a folder that it may not read.
    profiles = sorted((folder / "profiles").iterdir()) if (folder / "profiles").exists() else []
    for path in (folder / STATE, *profiles):
        if _is_kept(name := path.relative_to(folder).as_posix()) and path.exists():
            try:
                files[name] = _checked(name, path.read_text("utf-8-sig").encode())
            except UNREADABLE as error:
                problems.append(f"{path} is damaged, and is left out: {str(error)[:200]}")
    state = msgspec.json.decode(files[STATE])
    state.pop("call", None)  # It would ring again on the day of the restore.
    if (folder / "paused").exists():
        state["mode"] = "paused"
    files[STATE] = msgspec.json.encode(state)
    return Backup(Manifest(1, __version__, tables, left_out), files), problems


def pack(backup: Backup) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {_MANIFEST: msgspec.json.encode(backup.manifest), **backup.files}.items():
            archive.writestr(name, data)
    return packed.getvalue()


def unpack(path: Path) -> Backup:
    """Raises PupildError unless this release can open all of it."""
    name = "it"
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise PupildError(f"{path}: a backup holds {MAX_BYTES >> 20} MB at most")
            manifest = msgspec.json.decode(archive.read(name := _MANIFEST), type=Manifest)
            if not isinstance(manifest.settings.get("device_id"), str):
                raise ValueError("it has no device_id")
            files = {}
            for name in dict.fromkeys([STATE, *filter(_is_kept, archive.namelist())]):
                files[name] = _checked(name, archive.read(name))
        except PupildError:
            raise
        except Exception as error:  # zipfile and its decompressors have no common error.
            raise PupildError(
                f"{path} is not a whole backup, or is from a later release ({name}: {str(error)[:200]})"
            ) from None
    return Backup(manifest, files)


def _is_kept(name: str) -> bool:
    return name == STATE or bool(_PROFILE.fullmatch(name))


def _checked(name: str, data: bytes) -> bytes:
    msgspec.json.decode(data, type=SavedState if name == STATE else Profile)
    return data
