"""The Pi as a USB mouse and keyboard. deploy/usb-gadget makes the files, and describes their reports."""

import os
import select
import struct
import time
from pathlib import Path

from edge.client.bridges.pointer import KEYS, SETTLE_S, TOP
from edge.client.bridges.steady import Point
from edge.errors import PupildError

MOUSE_FILE, KEYBOARD_FILE = Path("/dev/hidg0"), Path("/dev/hidg1")
COLLECT_S = 0.05
"""A computer that is listening collects a report within 10 ms."""
_FULL_SCALE = 32767
_FIRST_USAGE, _F1_USAGE = 0x04, 0x3A
_F1 = KEYS.index("f1")
_USAGES = {
    key: _FIRST_USAGE + index if index < _F1 else _F1_USAGE + index - _F1 for index, key in enumerate(KEYS)
}
_NO_KEY = bytes(8)


class _Endpoint:
    """The kernel takes one report at a time, and no other until the computer has collected it."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            raise PupildError(
                f"{path}: {error.strerror}; `sudo deploy/install.sh --usb` sets up the USB gadget"
            ) from None
        self._owed: bytes | None = None

    def settle(self, report: bytes) -> None:
        """A report with nothing held. It goes now, or when the computer listens, unless a newer one does."""
        self._owed = report
        self.flush()

    @property
    def stuck(self) -> bool:
        """Whether a report is waiting for a computer that has not collected the one before."""
        return self._owed is not None

    def flush(self, wait_s: float = 0) -> bool:
        if self._owed is not None and self._write(self._owed, wait_s):
            self._owed = None
        return self._owed is None

    def tap(self, down: bytes, up: bytes) -> None:
        """Dropped unless the computer has just collected `up`: it would arrive whenever that woke."""
        self._owed = up
        if self._write(up, COLLECT_S) and self._write(down, COLLECT_S):
            self.flush(COLLECT_S)

    def _write(self, report: bytes, wait_s: float) -> bool:
        if wait_s and not select.select([], [self._file], [], wait_s)[1]:
            return False
        try:
            return os.write(self._file, report) == len(report)
        except OSError:  # Not yet collected, or unplugged.
            return False

    def close(self) -> None:
        self.flush(COLLECT_S)
        os.close(self._file)


class Gadget:
    def __init__(self, mouse_file: Path = MOUSE_FILE, keyboard_file: Path = KEYBOARD_FILE) -> None:
        self._mouse, self._keyboard = _Endpoint(mouse_file), _Endpoint(keyboard_file)
        # An earlier bridge may have been killed in the middle of a click.
        self._mouse.settle(_mouse_report(TOP))
        self._keyboard.settle(_NO_KEY)

    @property
    def problem(self) -> str | None:
        stuck = self._mouse.stuck or self._keyboard.stuck
        return "the computer is asleep or unplugged, and this port cannot wake it" if stuck else None

    def move(self, point: Point) -> None:
        self._mouse.settle(_mouse_report(point))

    def click(self, point: Point) -> None:
        self.move(point)
        self._mouse.flush(COLLECT_S)
        time.sleep(SETTLE_S)
        self._mouse.tap(_mouse_report(point, buttons=1), _mouse_report(point))

    def press(self, key: str) -> None:
        self._keyboard.tap(bytes((0, 0, _USAGES[key], 0, 0, 0, 0, 0)), _NO_KEY)

    def flush(self) -> None:
        self._mouse.flush()
        self._keyboard.flush()

    def close(self) -> None:
        self._mouse.close()
        self._keyboard.close()


def _mouse_report(point: Point, buttons: int = 0) -> bytes:
    return struct.pack("<BHH", buttons, round(point[0] * _FULL_SCALE), round(point[1] * _FULL_SCALE))
