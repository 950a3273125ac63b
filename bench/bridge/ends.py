"""Each bridge as a process, and the far end that other software would hold."""

import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bench.rig.broker import free_port, listening
from bench.rig.waiting import until

SCREEN = (1280, 720)


class End(NamedTuple):
    bridge: subprocess.Popen[bytes]
    wait: Callable[[float], object]
    """Takes whatever the bridge has passed on, or gives a false value after so many seconds."""


@contextmanager
def bridge(
    kind: str, broker_url: str, *flags: object, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """For the device `test`, and blind to any installed config."""
    command = [sys.executable, "-m", "edge", "bridge", kind, "--broker", broker_url, "--device-id", "test"]
    command += ["--config", os.devnull, *map(str, flags)]
    with subprocess.Popen(command, env={**os.environ, **(env or {})}) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def virtual_screen(size: tuple[int, int] = SCREEN) -> Iterator[str]:
    """Gives its DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "{}x{}x24".format(*size)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def x_events(display: str) -> Iterator[Callable[[float], list[Any]]]:
    """The moves, clicks and keys that reach a window which fills the screen."""
    from Xlib import X
    from Xlib.display import Display

    with closing(Display(display)) as connection:
        mask = (
            X.PointerMotionMask | X.ButtonPressMask | X.ButtonReleaseMask | X.KeyPressMask | X.KeyReleaseMask
        )
        window = connection.screen().root.create_window(0, 0, *SCREEN, 0, X.CopyFromParent, event_mask=mask)
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        connection.sync()

        def take(timeout_s: float) -> list[Any]:
            if not connection.pending_events():
                select.select([connection], [], [], timeout_s)
            return [connection.next_event() for _ in range(connection.pending_events())]

        yield take


@contextmanager
def pipes(folder: Path) -> Iterator[tuple[list[object], int, int]]:
    """Stand-ins for the gadget's files: the bridge's flags, and the ends of the mouse and the keyboard."""
    paths = folder / "mouse", folder / "keyboard"
    for path in paths:
        os.mkfifo(path)
    mouse, keyboard = (os.open(path, os.O_RDWR) for path in paths)
    try:
        yield ["--mouse-file", paths[0], "--keyboard-file", paths[1]], mouse, keyboard
    finally:
        os.close(mouse)
        os.close(keyboard)


def read(file: int, timeout_s: float) -> bytes:
    return os.read(file, 1 << 16) if select.select([file], [], [], timeout_s)[0] else b""


@contextmanager
def open_gaze(broker_url: str) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    """Also gives its port."""
    port = free_port()
    with bridge("opengaze", broker_url, "--listen", f"127.0.0.1:{port}") as process:
        until(lambda: listening(port), "the Open Gaze server")
        yield process, port


def lsl_inlet(name: str) -> Any:
    """An open one. It looks for the stream on this machine only."""
    import pylsl

    pylsl.set_config_content("[multicast]\nResolveScope = machine\n[log]\nlevel = -2\n")
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name, timeout=60)[0])
    inlet.open_stream(60)
    return inlet


@contextmanager
def usb(broker_url: str, folder: Path) -> Iterator[End]:
    with pipes(folder) as (flags, mouse, _), bridge("usb", broker_url, *flags) as process:
        yield End(process, lambda timeout_s: read(mouse, timeout_s))


@contextmanager
def mouse(broker_url: str, _folder: Path) -> Iterator[End]:
    with (
        virtual_screen() as display,
        x_events(display) as take,
        bridge("mouse", broker_url, env={"DISPLAY": display}) as process,
    ):
        yield End(process, take)


@contextmanager
def opengaze(broker_url: str, _folder: Path) -> Iterator[End]:
    with open_gaze(broker_url) as (process, port), socket.create_connection(("127.0.0.1", port)) as reader:
        for name in ("COUNTER", "TIME", "POG_FIX", "POG_BEST", "POG_LEFT", "POG_RIGHT", "USER_DATA", "DATA"):
            reader.sendall(f'<SET ID="ENABLE_SEND_{name}" STATE="1" />\r\n'.encode())
        yield End(process, lambda timeout_s: read(reader.fileno(), timeout_s))


@contextmanager
def lsl(broker_url: str, _folder: Path) -> Iterator[End]:
    with bridge("lsl", broker_url) as process:
        inlet = lsl_inlet("pupild test")
        yield End(process, lambda timeout_s: inlet.pull_sample(timeout_s)[0])
