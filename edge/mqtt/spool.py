"""Messages that must reach the broker, and the file that carries them through an outage and a restart."""

import logging
import os
import threading
from collections import deque
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from edge.storage import write_whole

log = logging.getLogger(__name__)

FILE_NAME = "spool.jsonl"
MAX_ENTRIES = 5000


class Entry(msgspec.Struct, frozen=True):
    """One line of the file. `topic` is below the device's root."""

    topic: Literal["visit", "summary"]
    payload: str
    version: Literal[1] = 1


class Spool:
    """`waiting` loses its oldest first. Only `save` touches the disk, and only if `waiting` has changed."""

    def __init__(self, state_dir: Path, topics: Container[str] = ("visit", "summary")) -> None:
        """Entries of other topics, which have been switched off since they were saved, are dropped."""
        self._path = state_dir / FILE_NAME
        self._lock = threading.Lock()
        self._problem: str | None = None
        self.waiting: deque[Entry] = deque(maxlen=MAX_ENTRIES)
        self._saved: set[Entry] = set()
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError):  # A power cut may have torn it.
                    self._saved.add(entry := msgspec.json.decode(line, type=Entry))
                    if entry.topic in topics:
                        self.waiting.append(entry)

    def save(self) -> None:
        """What the disk refuses stays in memory, for the next call."""
        with self._lock:
            try:
                self._write(self.waiting.copy())
                self._problem = None
            except OSError as error:
                if error.strerror != self._problem:
                    log.error("cannot write %s: %s", self._path, error.strerror)
                self._problem = error.strerror

    def _write(self, waiting: deque[Entry]) -> None:
        """It appends, to spare the card, until half of the file is out of date."""
        if not waiting:
            if self._saved:
                self._path.unlink(missing_ok=True)
                self._saved = set()
        elif waiting[-1] not in self._saved:
            if 0 < len(self._saved) < 2 * MAX_ENTRIES:
                with self._path.open("ab") as file:
                    file.write(_lines(entry for entry in waiting if entry not in self._saved))
                    file.flush()
                    os.fsync(file.fileno())
                self._saved.update(waiting)
            else:
                write_whole(self._path, _lines(waiting))
                self._saved = set(waiting)


def _lines(entries: Iterable[Entry]) -> bytes:
    """Each starts with its line break, so a torn one spoils no other."""
    return b"".join(b"\n" + msgspec.json.encode(entry) for entry in entries)
