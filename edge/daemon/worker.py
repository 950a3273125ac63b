"""The thread that fits and writes, so that the frame loop never waits for either."""

import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from edge.control.jobs import Done, Job
from edge.storage import Storage


class Worker:
    """Runs jobs in order, and calls `wake` after each."""

    def __init__(self, storage: Storage, wake: Callable[[], None]) -> None:
        self._storage, self._wake = storage, wake
        self._jobs: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self._done: deque[Done] = deque()
        self.unfinished = 0
        """Jobs whose results have not been drained."""
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def submit(self, job: Job[Any]) -> None:
        self.unfinished += 1
        self._jobs.put(job)

    def drain(self) -> list[Done]:
        results = [self._done.popleft() for _ in range(len(self._done))]
        self.unfinished -= len(results)
        return results

    def close(self) -> None:
        self._jobs.put(None)

    def _run(self) -> None:
        while (job := self._jobs.get()) is not None:
            self._done.append(job.run(self._storage))
            self._wake()
