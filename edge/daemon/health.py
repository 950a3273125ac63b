"""The health of the machine, as Linux reports it. None means that this machine does not say."""

import math
import mmap
from pathlib import Path

SYS = Path("/sys")
STATM = Path("/proc/self/statm")
POLL_S = 1.0
"""The kernel holds its under-voltage alarm for 2 s."""
_CONDITIONS = ("under_voltage", "frequency_capped", "throttled", "soft_temperature_limit")
_EARLIER_BIT = 16


class Health:
    """Watches a Pi's supply. Newer kernels say only whether it is low now, so a dip is remembered here."""

    def __init__(self) -> None:
        self._alarm = next(
            (
                name.with_name("in0_lcrit_alarm")
                for name in SYS.glob("class/hwmon/*/name")
                if _read(name) == b"rpi_volt"
            ),
            None,
        )
        self._bits: int | None = None
        self._due_s = -math.inf

    def poll(self, now_s: float) -> None:
        """Call it often; it reads once a second."""
        if now_s >= self._due_s and self._alarm and (alarm := _read(self._alarm)):
            low, earlier = int(alarm), (self._bits or 0) >> _EARLIER_BIT
            self._bits, self._due_s = low | (low | earlier) << _EARLIER_BIT, now_s + POLL_S

    def throttling(self) -> list[str] | None:
        """All of the firmware's conditions where the kernel still gives them, and else the voltage alone."""
        firmware = _read(SYS / "devices/platform/soc/soc:firmware/get_throttled")
        if not firmware and self._bits is None:
            return None
        return conditions(int(firmware or b"0", 16) | (self._bits or 0))


def conditions(bits: int) -> list[str]:
    """The firmware's `get_throttled` bits by name: what holds now, and with `_earlier`, what has held."""
    now = [name for bit, name in enumerate(_CONDITIONS) if bits >> bit & 1]
    return now + [f"{name}_earlier" for bit, name in enumerate(_CONDITIONS, _EARLIER_BIT) if bits >> bit & 1]


def temperature_c() -> float | None:
    millidegrees = _read(SYS / "class/thermal/thermal_zone0/temp")
    return round(int(millidegrees) / 1000, 1) if millidegrees else None


def memory_mb() -> float | None:
    """This process's resident memory."""
    pages = _read(STATM).split()
    return round(int(pages[1]) * mmap.PAGESIZE / 1e6, 1) if pages else None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes().strip()
    except OSError:
        return b""
