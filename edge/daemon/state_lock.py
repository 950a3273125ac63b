"""One daemon to a state directory."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edge.errors import PupildError

if sys.platform == "win32":
    from msvcrt import LK_NBLCK as TRY_LOCK
    from msvcrt import locking as lock
else:
    from os import F_TLOCK as TRY_LOCK
    from os import lockf as lock


@contextmanager
def state_lock(state_dir: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends.

    Where its file cannot be made, nothing can be saved either, and the daemon runs without it.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            state_dir.mkdir(0o700, parents=True, exist_ok=True)
            file = stack.enter_context((state_dir / "lock").open("ab"))
            try:
                lock(file.fileno(), TRY_LOCK, 1)
            except (BlockingIOError, PermissionError):
                raise PupildError(
                    f"another pupild is using {state_dir}: stop it, or give this one its own state_dir"
                ) from None
        yield
