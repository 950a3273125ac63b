"""One daemon to a state directory."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from edge.errors import PupildError


@contextmanager
def state_lock(state_dir: Path) -> Iterator[None]:
    """Where no lock can be made, nothing can be written either, and the daemon runs without saving.

    SQLite's is the standard library's one file lock for every system. It ends with the process, however
    that ends, and its file stays empty.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            state_dir.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock = stack.enter_context(closing(sqlite3.connect(state_dir / "lock", timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise PupildError(
                    f"another pupild is using {state_dir}: stop it, or give this one its own state_dir"
                ) from None
        yield
