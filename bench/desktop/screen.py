"""An X11 desktop with no monitor: Xvfb and the Openbox window manager, and programs on it."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from bench.bridge.ends import virtual_screen
from bench.rig.waiting import until


@contextmanager
def program(env: Mapping[str, str], *command: object) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed afterwards, with whatever it has started."""
    arguments, quiet = list(map(str, command)), subprocess.DEVNULL
    with subprocess.Popen(arguments, env=env, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def desktop(size: tuple[int, int], home: object) -> Iterator[dict[str, str]]:
    """Gives the environment of its programs, which keep their settings in `home`."""
    from Xlib.display import Display

    with virtual_screen(size) as display:
        theirs = ("WAYLAND_", "XDG_", "DBUS_", "QT_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        env |= {"DISPLAY": display, "HOME": str(home)}
        with program(env, "openbox"), closing(Display(display)) as connection:
            until(lambda: connection.get_selection_owner(connection.intern_atom("WM_S0")), "Openbox")
            yield env
