"""The state directory. A power cut leaves each file whole, and a damaged one is never overwritten."""

import logging
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from edge.control.profile import Profile, SavedState
from edge.control.requests import UNREADABLE, RequestError

log = logging.getLogger(__name__)
T = TypeVar("T")


class Storage:
    """`problem` is the last thing that went wrong, until the file that it concerns is written again."""

    def __init__(self, folder: Path) -> None:
        self._state_path = folder / "state.json"
        self._profiles = folder / "profiles"
        self.problem: str | None = None
        self._problem_path: Path | None = None

    def read_state(self) -> SavedState:
        return self._read(self._state_path, SavedState) or SavedState(1)

    def write_state(self, state: SavedState) -> None:
        self._write(self._state_path, state)

    def read_profiles(self) -> dict[str, Profile]:
        names = sorted(path.stem for path in self._list("[!.]*.json"))
        return {name: profile for name in names if (profile := self.read_profile(name))}

    def read_profile(self, name: str) -> Profile | None:
        return self._read(self._path(name), Profile)

    def write_profile(self, name: str, profile: Profile) -> None:
        self._write(self._path(name), profile)

    def delete_profile(self, name: str) -> None:
        try:
            self._path(name).unlink()
            _sync(self._profiles)
        except OSError as error:
            raise RequestError(f"cannot delete {self._path(name)}: {error.strerror}") from error

    def reject_profile(self, name: str, reason: str) -> None:
        self._set_aside(self._path(name), reason)

    def damaged(self) -> list[str]:
        """The profiles' files that have been set aside."""
        return sorted(path.name for path in self._list("*.json.damaged-*[0-9]"))

    def _list(self, pattern: str) -> list[Path]:
        try:
            return list(self._profiles.glob(pattern))
        except OSError as error:
            self._report(self._profiles, f"cannot read {self._profiles}: {error.strerror}")
            return []

    def _path(self, name: str) -> Path:
        return self._profiles / f"{name}.json"

    def _read(self, path: Path, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._report(path, f"cannot read {path}: {error.strerror}")
        except UNREADABLE as error:
            self._set_aside(path, str(error))
        return None

    def _set_aside(self, path: Path, reason: str) -> None:
        asides = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
        try:
            aside = path.rename(next(aside for aside in asides if not aside.exists()))
            outcome = f"it is kept as {aside.name}"
        except OSError as error:
            outcome = f"it cannot be moved: {error.strerror}"
        self._report(path, f"{path} is damaged or from a later release ({reason[:200]}); {outcome}")

    def _write(self, path: Path, value: Profile | SavedState) -> None:
        """Raises RequestError, and leaves the old file as it was, if the disk refuses."""
        if (old := self._read(path, type(value))) == value:
            return
        draft = path.with_name(f".{path.name}.new")
        try:
            if old is None and path.exists():
                raise RequestError(self.problem)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(msgspec.json.encode(value))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
            _sync(path.parent)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            self._report(path, f"cannot write {path}: {error.strerror}")
            raise RequestError(self.problem) from error
        if path == self._problem_path:
            self.problem = None

    def _report(self, path: Path, problem: str) -> None:
        if problem != self.problem:
            log.error("%s", problem)
        self.problem, self._problem_path = problem, path


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
