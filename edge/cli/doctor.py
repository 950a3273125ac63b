"""`pupild doctor`: what is wrong, and how to mend it."""

import argparse
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import asdict

from edge import Tracker
from edge.cli import settings
from edge.config import Config
from edge.daemon import board
from edge.errors import ConfigError, PupildError
from edge.mqtt.connection import BrokerError, Connection, tls_context
from edge.payloads import State
from edge.sources.feed import Feed
from edge.sources.settings import PICAMERA

LISTEN_S = 2.0
WARM_C, HOT_C = 70, 80
"""A Pi 4 starts to slow itself at 80 °C."""
_COOLING = "Fit a heatsink or a fan, and keep the case's vents clear."
_JOURNAL = "Read `journalctl -u pupild -n 30`."


class Finding(NamedTuple):
    verdict: Literal["ok", "skip", "warn", "FAIL"]
    subject: str
    detail: str
    remedy: str = ""


class Camera(NamedTuple):
    """A `CameraState`, and the reason or the picture's size."""

    state: str
    detail: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, "source", "broker", "device_id", "model")


def run(args: argparse.Namespace) -> int:
    try:
        config = settings.load(args)
        tls_context(config.mqtt)
    except ConfigError as error:
        _show(Finding("FAIL", "config", str(error), "Correct it, then run `pupild doctor` again."))
        return error.exit_code
    failed = False
    for finding in _examine(config):
        _show(finding)
        failed |= finding.verdict == "FAIL"
    return int(failed)


def _show(finding: Finding) -> None:
    print(f"{finding.verdict:4}  {finding.subject:7} {finding.detail}", flush=True)
    if finding.remedy:
        print(f"{'':14}{finding.remedy}")


def _examine(config: Config) -> Iterator[Finding]:
    yield Finding("ok", "config", f"device {config.device_id}, state in {config.state_dir}")
    yield _models(config)
    state = None
    try:
        state = _ask_broker(config)
        yield Finding("ok", "broker", str(config.mqtt.address))
    except BrokerError as error:
        remedy = "Check the [mqtt] settings, and that the broker runs: `systemctl status mosquitto`."
        yield Finding("FAIL", "broker", str(error), remedy)
    if state is not None:
        yield Finding("ok", "daemon", f"online under {config.root_topic}/, mode {state.mode}")
        yield _camera(Camera(state.camera, state.camera_detail or "as the running daemon reports"), config)
        if state.problem:
            remedy = (
                f"Check that {config.state_dir} is writable and not full; calibrate a lost profile again."
            )
            yield Finding("warn", "files", state.problem, remedy)
    else:
        yield from _without_mqtt(config)
    yield _power()
    yield _heat()


def _models(config: Config) -> Finding:
    try:
        return Finding("ok", "models", ", ".join(Tracker(**asdict(config.tracker)).models))
    except PupildError as error:
        return Finding("FAIL", "models", str(error), "Install pupild again: `sudo deploy/install.sh`.")


def _ask_broker(config: Config) -> State | None:
    """This device's state, if its daemon is online."""
    online, state = (f"{config.root_topic}/{name}" for name in ("availability", "state"))
    heard: dict[str, bytes] = {}
    connection = Connection(config.mqtt, tls_context(config.mqtt))
    try:
        connection.subscribe(online, state)
        deadline_s = time.monotonic() + LISTEN_S
        while (heard.get(online) != b"online" or state not in heard) and time.monotonic() < deadline_s:
            heard |= {message.topic: message.payload for message in connection.poll(LISTEN_S / 10)}
    finally:
        connection.close(politely=True)
    try:
        return (
            msgspec.json.decode(heard.get(state, b""), type=State) if heard.get(online) == b"online" else None
        )
    except msgspec.DecodeError:
        return None


def _without_mqtt(config: Config) -> Iterator[Finding]:
    """A daemon that cannot reach the broker still holds the camera, and tells systemd about it."""
    unit = _unit()
    activity = unit.get("ActiveState", "inactive")
    if status := activity == "active" and re.fullmatch(
        r"camera (\w+):? ?(.*) \| (.*)", unit.get("StatusText", "")
    ):
        yield Finding("FAIL", "daemon", f"running, but not heard on the broker: {status[3]}", _JOURNAL)
        yield _camera(Camera(status[1], status[2] or "as the running daemon reports"), config)
    elif activity not in ("inactive", "failed"):
        yield Finding("warn", "daemon", "starting or restarting", f"Try again shortly. {_JOURNAL}")
        yield Finding("skip", "camera", "left to the daemon")
    else:
        if activity == "failed":
            yield Finding("FAIL", "daemon", "it has failed", _JOURNAL)
        else:
            yield Finding("warn", "daemon", "not running", "Start it: `sudo systemctl start pupild`.")
        yield _camera(_try_camera(config), config)


def _unit() -> dict[str, str]:
    """Empty where there is no systemd."""
    if shutil.which("systemctl") is None:
        return {}
    command = ["systemctl", "show", "pupild.service", "--property=ActiveState,StatusText"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return {name: value for name, _, value in (line.partition("=") for line in lines)}


def _try_camera(config: Config) -> Camera:
    try:
        with closing(Feed(config.camera)) as feed:
            while (frame := feed.next(0.1)) is None:
                if feed.state != "ok":
                    return Camera(feed.state, feed.detail)
    except PupildError as error:
        return Camera("missing", str(error))
    height, width = frame.image.shape[:2]
    return Camera("ok", f"{config.camera.source} gives {width}×{height}")


def _camera(camera: Camera, config: Config) -> Finding:
    if camera.state == "ok":
        return Finding("ok", "camera", camera.detail)
    if camera.state == "busy":
        remedy = "Stop the other program; `sudo fuser -v /dev/video* /dev/media*` names it."
    elif PICAMERA.fullmatch(config.camera.source):
        remedy = "With the power off, reseat both ends of the cable; then try `rpicam-hello --list-cameras`."
    else:
        remedy = "Check camera.source and the plug; `ls /dev/v4l/by-id` lists USB cameras."
    return Finding("FAIL", "camera", f"{camera.state}: {camera.detail}", remedy)


def _power() -> Finding:
    conditions = board.throttling()
    remedy = "Use a 5.1 V, 3 A supply with a short cable."
    if conditions is None:
        return Finding("skip", "power", "this machine does not report it")
    if "under_voltage" in conditions:
        return Finding("FAIL", "power", "the voltage is too low", remedy)
    if "under_voltage_earlier" in conditions:
        return Finding("warn", "power", "the voltage has been too low since boot", remedy)
    return Finding("ok", "power", "no under-voltage since boot")


def _heat() -> Finding:
    celsius = board.temperature_c()
    if celsius is None:
        return Finding("skip", "heat", "this machine does not report it")
    if celsius >= HOT_C:
        return Finding("FAIL", "heat", f"{celsius:.0f} °C, at which a Pi slows down", _COOLING)
    if celsius >= WARM_C:
        return Finding("warn", "heat", f"{celsius:.0f} °C; a Pi slows down at {HOT_C}", _COOLING)
    return Finding("ok", "heat", f"{celsius:.0f} °C")
