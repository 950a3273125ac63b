"""What the commands that change an installed device share."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import PupildError


@contextmanager
def changing_files(command: str) -> Iterator[None]:
    """Gives an OSError one plain line."""
    if not hasattr(os, "geteuid"):
        raise PupildError(f"run `sudo pupild {command}` on the Pi itself; it does not work on Windows")
    try:
        yield
    except OSError as error:
        hint = "; run it with sudo" if isinstance(error, PermissionError) else ""
        raise PupildError(f"{error.filename or command}: {error.strerror}{hint}") from None


def systemctl(verb: str, service: str, hint: str = "") -> None:
    # After a failed attempt, systemd's limit on starts would refuse the one that undoes it.
    subprocess.run(["systemctl", "reset-failed", service], capture_output=True)
    done = subprocess.run(["systemctl", verb, service], capture_output=True, text=True)
    if done.returncode:
        raise PupildError(f"could not {verb} {service}{hint}: {' '.join(done.stderr.split())}")
