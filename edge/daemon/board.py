"""The health of the machine, as Linux reports it. None means that this machine does not say."""

import mmap
from pathlib import Path

TEMPERATURE_FILE = Path("/sys/class/thermal/thermal_zone0/temp")
THROTTLING_FILE = Path("/sys/devices/platform/soc/soc:firmware/get_throttled")
_CONDITIONS = ("under_voltage", "frequency_capped", "throttled", "soft_temperature_limit")
_EARLIER_BIT = 16


def temperature_c() -> float | None:
    millidegrees = _number(TEMPERATURE_FILE, 10)
    return None if millidegrees is None else round(millidegrees / 1000, 1)


def throttling() -> list[str] | None:
    """The Pi firmware's conditions that hold now, and with `_earlier`, those that have held since boot."""
    bits = _number(THROTTLING_FILE, 16)
    if bits is None:
        return None
    now = [name for bit, name in enumerate(_CONDITIONS) if bits >> bit & 1]
    return now + [f"{name}_earlier" for bit, name in enumerate(_CONDITIONS, _EARLIER_BIT) if bits >> bit & 1]


def memory_mb() -> float:
    """This process's resident memory."""
    pages = int(Path("/proc/self/statm").read_bytes().split()[1])
    return round(pages * mmap.PAGESIZE / 1e6, 1)


def _number(file: Path, base: int) -> int | None:
    try:
        return int(file.read_bytes(), base)
    except OSError:
        return None
