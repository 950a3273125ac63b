"""What should be on the disk and is not yet. A write that fails is tried again until it works."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from edge.control.jobs import Job, Tasks
from edge.protocol.responses import RequestError
from edge.storage import Storage
from edge.storage.records import Profile, SavedState

RETRY_S = 2.0
SELDOM_S = 600.0


class _Unsaved(NamedTuple):
    value: Profile | SavedState
    due_s: float


class Saving:
    """Files go by a profile's name, and the state's by None."""

    def __init__(self, tasks: Tasks, now_s: Callable[[], float]) -> None:
        self._tasks, self._now_s = tasks, now_s
        self.state: SavedState | None = None
        """The last one that was handed over."""
        self._unsaved: dict[str | None, _Unsaved] = {}
        self._failed: set[str | None] = set()

    @property
    def saved(self) -> bool:
        return not self._failed

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: it for name, (it, _) in self._unsaved.items() if name and isinstance(it, Profile)}

    async def save(self, name: str | None, value: Profile | SavedState) -> bool:
        if isinstance(value, SavedState):
            self.state = value
        mine = self._unsaved[name] = _Unsaved(value, float("inf"))
        try:
            await Job(partial(_write, name, value))
        except RequestError:
            if newest := self._unsaved.get(name):
                self._unsaved[name] = _Unsaved(newest.value, self._now_s() + RETRY_S)
                self._failed.add(name)
            return False
        if self._unsaved.get(name) is mine:
            del self._unsaved[name]
        self._failed.discard(name)
        return True

    def save_seldom(self, name: str, profile: Profile) -> None:
        """For what is learnt with each selection, which would wear a card out."""
        due_s = self._unsaved[name].due_s if name in self._unsaved else float("inf")
        self._unsaved[name] = _Unsaved(profile, min(due_s, self._now_s() + SELDOM_S))

    def forget(self, name: str) -> None:
        self._unsaved.pop(name, None)
        self._failed.discard(name)

    def flush(self, until_s: float) -> None:
        for name, (value, due_s) in list(self._unsaved.items()):
            if due_s <= until_s:
                self._tasks.start(self.save(name, value), queued=False)


def _write(name: str | None, value: Profile | SavedState, storage: Storage) -> None:
    if isinstance(value, SavedState):
        storage.write_state(value)
    elif name:
        storage.write_profile(name, value)
