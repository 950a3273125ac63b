"""Slow work as values. A handler awaits a `Job`, a worker runs it, and its `Done` resumes the handler.

There is no event loop: handlers advance only inside the device's own calls, on its one thread.
"""

import logging
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from edge.storage import Storage

log = logging.getLogger(__name__)
T = TypeVar("T")
Task: TypeAlias = Coroutine[Any, Any, object]


class Wait(Generic[T]):
    """Something that a task waits for, until `Tasks.resume` gives it a value or an exception."""

    def __await__(self) -> Generator[Any, Any, T]:
        outcome: T = yield self
        return outcome


class Job(Wait[T]):
    """`work` must touch nothing that the device may change."""

    def __init__(self, work: Callable[[Storage], T]) -> None:
        self.work = work

    def run(self, storage: Storage) -> "Done":
        outcome: object
        try:
            outcome = self.work(storage)
        except Exception as error:
            outcome = error
        return Done(self, outcome, storage.problem)


class Done(NamedTuple):
    job: Job[Any]
    outcome: object
    problem: str | None


class Tasks:
    """Those that are `queued` take turns, so that one at a time changes the profiles.

    A task keeps its turn while a job runs, and gives it up while it waits for the person.
    """

    def __init__(self) -> None:
        self.jobs: list[Job[Any]] = []
        self._waiting: dict[Wait[Any], Task] = {}
        self._queue: deque[tuple[Task, object]] = deque()
        self._turn: Task | None = None

    def __len__(self) -> int:
        return len(self._waiting) + len(self._queue)

    def start(self, task: Task, *, queued: bool = True) -> None:
        if queued:
            self._queue.append((task, None))
        else:
            self._advance(task, None)

    def resume(self, wait: Wait[Any], outcome: object) -> None:
        task = self._waiting.pop(wait)
        if isinstance(wait, Job):
            self._advance(task, outcome)
        else:
            self._queue.append((task, outcome))

    def run(self) -> None:
        while self._queue and self._turn is None:
            self._turn, outcome = self._queue.popleft()
            self._advance(self._turn, outcome)

    def _advance(self, task: Task, outcome: object) -> None:
        try:
            wait = task.throw(outcome) if isinstance(outcome, Exception) else task.send(outcome)
        except StopIteration:
            pass
        except Exception:
            log.exception("a task failed")
        else:
            self._waiting[wait] = task
            if isinstance(wait, Job):
                self.jobs.append(wait)
                return
        if task is self._turn:
            self._turn = None
