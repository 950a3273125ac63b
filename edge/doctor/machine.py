"""The machine's power and heat, and what systemd knows of the service."""

import re
import subprocess

from edge.daemon import health
from edge.doctor.finding import Finding

WARM_C, HOT_C = 70, 80
"""A Pi 4 starts to slow itself at 80 °C."""
_COMMAND_S = 10
_COOLING = "Fit a heatsink or a fan, and keep the case's vents clear."
_SUPPLY = "Use a 5.1 V, 3 A supply with a short cable."


def unit() -> dict[str, str]:
    """Empty where there is no systemd."""
    lines = _output("systemctl", "show", "pupild.service", "--property=ActiveState,StatusText").splitlines()
    return {name: value for name, _, value in (line.partition("=") for line in lines)}


def libcamera_version() -> str:
    return _output("dpkg-query", "--show", "--showformat=${Version}", "python3-libcamera")


def throttling() -> list[str] | None:
    """The firmware remembers every condition since boot, where the kernel may know only the present."""
    if answer := re.match(r"throttled=(0x[0-9a-f]+)", _output("vcgencmd", "get_throttled")):
        return health.conditions(int(answer[1], 16))
    kernel = health.Health()
    kernel.poll(0)
    return kernel.throttling()


def power() -> Finding:
    conditions = throttling()
    if conditions is None:
        return Finding("skip", "power", "this machine does not report it")
    if "under_voltage" in conditions:
        return Finding("FAIL", "power", "the voltage is too low", _SUPPLY)
    if "under_voltage_earlier" in conditions:
        return Finding("warn", "power", "the voltage has been too low since boot", _SUPPLY)
    if conditions:
        return Finding("warn", "power", f"the Pi has been slowed: {', '.join(conditions)}", _COOLING)
    return Finding("ok", "power", "no under-voltage is reported")


def heat() -> Finding:
    celsius = health.temperature_c()
    if celsius is None:
        return Finding("skip", "heat", "this machine does not report it")
    if celsius >= HOT_C:
        return Finding("FAIL", "heat", f"{celsius:.0f} °C, at which a Pi slows down", _COOLING)
    if celsius >= WARM_C:
        return Finding("warn", "heat", f"{celsius:.0f} °C; a Pi slows down at {HOT_C}", _COOLING)
    return Finding("ok", "heat", f"{celsius:.0f} °C")


def _output(*command: str) -> str:
    """Empty if the program is not installed, or does not answer."""
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=_COMMAND_S, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
