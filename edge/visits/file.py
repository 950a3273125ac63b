"""The file that carries the counts through a power cut."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.protocol import UNREADABLE
from edge.storage import write_whole
from edge.visits.counts import SavedCounts

log = logging.getLogger(__name__)

FILE_NAME = "counts.json"


class CountsFile:
    """It writes on a thread of its own. A failure is logged, and counting goes on in memory."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE_NAME
        self._writer = ThreadPoolExecutor(1, "counts")

    def load(self) -> SavedCounts | None:
        try:
            return msgspec.json.decode(self._path.read_text("utf-8-sig"), type=SavedCounts)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, *UNREADABLE) as error:
            log.error("cannot read %s, so today's count starts again: %s", self._path, error)
            with suppress(OSError):
                self._path.replace(self._path.with_suffix(".json.damaged"))
        return None

    def save(self, counts: SavedCounts) -> None:
        self._writer.submit(self._write, msgspec.json.encode(counts))

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, data: bytes) -> None:
        try:
            write_whole(self._path, data)
        except OSError as error:
            log.error("cannot write %s: %s", self._path, error.strerror)
