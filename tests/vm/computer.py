"""The computer that the gadget is plugged into: what the kernel's own HID driver makes of its reports."""

import struct
import threading
from contextlib import suppress
from pathlib import Path

from machine import until

_EVENT = struct.Struct("llHHi")
_KEY, _ABSOLUTE = 1, 3
LEFT_BUTTON, ENTER = 0x110, 28


def input_files():
    names = Path("/sys/class/input").glob("event*/device/name")
    return [Path("/dev/input", name.parts[4]) for name in names if "pupild" in name.read_text()]


class Computer:
    """It listens until the gadget is unplugged. `presses` has each one's code, and where the pointer was."""

    def __init__(self):
        self.point, self.held, self.presses = [0.0, 0.0], set(), []
        until(lambda: sum(file.exists() for file in input_files()) == 2)
        for file in input_files():
            threading.Thread(target=self._listen, args=(file.open("rb", 0),), daemon=True).start()

    def _listen(self, file):
        with file, suppress(OSError):
            while True:
                *_, kind, code, value = _EVENT.unpack(file.read(_EVENT.size))
                if kind == _ABSOLUTE:
                    self.point[code] = value / 32767
                elif kind == _KEY and value:
                    self.held.add(code)
                    self.presses.append((code, tuple(self.point)))
                elif kind == _KEY:
                    self.held.discard(code)
