"""The state directory. A power cut leaves each file whole, and a damaged one is never overwritten."""

import logging
import os
import time
from contextlib import suppress
from glob import escape
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from edge.protocol import UNREADABLE, encode
from edge.protocol.responses import ProfileEntry, RequestError
from edge.storage.files import file_stem, sync_folder, write_whole
from edge.storage.records import Profile, SavedState, View

log = logging.getLogger(__name__)
T = TypeVar("T")

_ASIDE = ".damaged-*[0-9]"


class Listed(NamedTuple):
    entry: ProfileEntry
    view: View

    @classmethod
    def of(cls, name: str, profile: Profile) -> "Listed":
        return cls(ProfileEntry(name, profile.error, True, profile.preferences, profile.labels), profile.view)


class Stored(NamedTuple):
    """What the last run left."""

    state: SavedState
    profile: Profile | None
    listed: dict[str, Listed]
    problem: str | None


class _Look(msgspec.Struct):
    samples: list[msgspec.Raw]


class _Skimmed(Profile, frozen=True, kw_only=True):
    """A profile with its measurements passed over."""

    sittings: tuple[tuple[_Look, ...], ...] = ()  # type: ignore[assignment]
    targets: tuple[_Look, ...] = ()  # type: ignore[assignment]
    shelved: tuple[msgspec.Raw, ...] = ()  # type: ignore[assignment]

    @property
    def view(self) -> View:
        looks = self.sittings[0] if self.sittings else self.targets
        first = next((msgspec.json.decode(raw, type=_Size) for it in looks for raw in it.samples), None)
        return View(self.camera, (first.width, first.height) if first else None)


class _Size(msgspec.Struct):
    width: int
    height: int


class Storage:
    """One thread at a time may use it."""

    def __init__(self, folder: Path) -> None:
        self._state, self._profiles = folder / "state.json", folder / "profiles"
        self._paused = folder / "paused"
        """An empty file, which even a full disk takes. It stands for a pause that `state.json` lacks."""
        self._problems: dict[Path, str] = {}
        self._skimmed: dict[Path, tuple[tuple[int, int, int], Listed]] = {}
        self._paths: dict[str, Path] = {}

    @property
    def problem(self) -> str | None:
        """The newest thing that is wrong. Each lasts until its file is written again, or deleted."""
        return next(reversed(self._problems.values()), None)

    def load(self) -> Stored:
        """If the state is lost, it may have been a pause, and so is taken for one."""
        listed = self.list_profiles()
        state = self._read(self._state, SavedState)
        profile = self.read_profile(state.profile) if state and state.profile else None
        if state is None:
            self._recall(self._state)
            if lost := self._problems.pop(self._state, None):
                self._report(self._paused, f"paused, to be safe: {lost}")
            state = SavedState(
                1, "paused" if lost else "active", select_by="dwell", lost=bool(lost and listed)
            )
        if os.path.lexists(self._paused):
            state = replace(state, mode="paused")
        return Stored(state, profile, listed, self.problem)

    def write_state(self, state: SavedState) -> None:
        if state.mode != "paused":
            self._problems.pop(self._paused, None)
            with suppress(OSError):
                self._paused.unlink()
        try:
            self._write(self._state, state)
        except RequestError:
            if state.mode == "paused":
                with suppress(OSError):
                    self._paused.touch(0o600)
                    sync_folder(self._paused.parent)
            raise

    def list_profiles(self) -> dict[str, Listed]:
        """A file is read again only when it has changed."""
        known, self._skimmed = self._skimmed, {}
        for path in self._list("[!.]*.json"):
            with suppress(OSError):
                status = path.stat()
                stamp = status.st_ino, status.st_mtime_ns, status.st_size
                if path in known and known[path][0] == stamp:
                    self._skimmed[path] = known[path]
                elif listed := self._skim(path):
                    self._skimmed[path] = stamp, listed
        self._paths = {listed.entry.name: path for path, (_, listed) in self._skimmed.items()}
        for aside in self.damaged():
            self._recall((self._profiles / aside).with_suffix(""))
        return {listed.entry.name: listed for _, listed in self._skimmed.values()}

    def read_profile(self, name: str) -> Profile | None:
        """What its selections taught has gone on ageing since the file was written."""
        if (profile := self._read(path := self._path(name), Profile)) is None:
            return None
        with suppress(OSError):
            profile = replace(profile, learnt=profile.learnt.after(time.time() - path.stat().st_mtime))
        return replace(profile, name=name)

    def write_profile(self, name: str, profile: Profile) -> None:
        self._write(self._path(name), profile)

    def delete_profile(self, name: str) -> bool:
        """Whether there was one. If only damaged copies are left of it, those are deleted."""
        path = self._path(name)
        try:
            paths = [path] if path.exists() else self._list(escape(path.name) + _ASIDE)
            for each in paths:
                each.unlink()
                sync_folder(self._profiles)
        except OSError as error:
            raise RequestError(f"cannot delete {path}: {error.strerror}", "storage") from error
        self._problems.pop(path, None)
        return bool(paths)

    def reject_profile(self, name: str, reason: str) -> None:
        self._set_aside(self._path(name), reason)

    def why_missing(self, name: str) -> str:
        return self._problems.get(self._path(name), f"there is no profile {name!r}")

    def damaged(self) -> tuple[str, ...]:
        """The profiles' files that have been set aside."""
        return tuple(path.name for path in self._list(f"*.json{_ASIDE}"))

    def _list(self, pattern: str) -> list[Path]:
        try:
            return sorted(self._profiles.glob(pattern))
        except OSError as error:
            self._report(self._profiles, f"cannot read {self._profiles}: {error.strerror}")
            return []

    def _path(self, name: str) -> Path:
        return self._paths.get(name) or self._profiles / f"{file_stem(name)}.json"

    def _skim(self, path: Path) -> Listed | None:
        if (profile := self._read(path, _Skimmed)) is None:
            return None
        self._problems.pop(path, None)
        name = profile.name if profile.name and file_stem(profile.name) == path.stem else path.stem
        try:
            return Listed.of(name, profile)
        except UNREADABLE as error:
            self._set_aside(path, str(error))
            return None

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

    def _recall(self, path: Path) -> None:
        """Report a file that an earlier run set aside, if nothing has taken its place."""
        with suppress(OSError):
            aside = max(path.parent.glob(escape(path.name) + _ASIDE), default=None)
            if aside and path not in self._problems and not path.exists():
                self._report(path, f"{path} is damaged or from a later release; it is kept as {aside.name}")

    def _write(self, path: Path, value: Profile | SavedState) -> None:
        """Raises RequestError, and leaves the old file as it was, if the disk refuses."""
        if (old := self._read(path, type(value))) != value:
            try:
                if old is None and path.exists():
                    raise RequestError(self._problems[path], "storage")
                write_whole(path, encode(value))
            except OSError as error:
                self._report(path, f"cannot write {path}: {error.strerror}")
                raise RequestError(self._problems[path], "storage") from error
        self._problems.pop(path, None)

    def _report(self, path: Path, problem: str) -> None:
        if problem != self._problems.get(path):
            log.error("%s", problem)
            self._problems.pop(path, None)
            self._problems[path] = problem
