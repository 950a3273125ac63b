"""Every check, in order. The camera is opened only when no daemon may be holding it."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack

from msgspec.structs import asdict

from edge import Tracker
from edge.client import Client
from edge.config import Config
from edge.doctor import camera, machine
from edge.doctor.camera import Reading
from edge.doctor.finding import Finding
from edge.errors import PupildError
from edge.mqtt.connection import BrokerError
from edge.web.listener import page_url

LISTEN_S = 2.0
RESTART_S = 30.0
"""How long a service that systemd is starting may take."""
_JOURNAL = "Read `journalctl -u pupild -n 30`."
_BY_DAEMON = "as the running daemon reports of its own source"
_STOPPED = Reading("hung", "the daemon stopped while waiting for a frame")
_AT_REST = ("inactive", "failed")


def examine(config: Config) -> Iterator[Finding]:
    yield Finding("ok", "config", f"device {config.device_id}, state in {config.state_dir}")
    yield _models(config)
    with ExitStack() as stack:
        client = None
        try:
            client = stack.enter_context(Client(config.mqtt, config.device_id))
            yield Finding("ok", "broker", str(config.mqtt.address))
        except BrokerError as error:
            remedy = "Check the [mqtt] settings, and that the broker runs: `systemctl status mosquitto`."
            yield Finding("FAIL", "broker", str(error), remedy)
        activity = _settled_activity()
        if client:
            client.wait_online(LISTEN_S)
        if client and client.online:
            yield from _online(client, config)
        else:
            yield from _unheard(activity, config)
    yield machine.power()
    yield machine.heat()


def _models(config: Config) -> Finding:
    try:
        return Finding("ok", "models", ", ".join(Tracker(**asdict(config.tracker)).models))
    except PupildError as error:
        return Finding("FAIL", "models", str(error), "Install pupild again: `sudo deploy/install.sh`.")


def _settled_activity() -> str:
    give_up_s = time.monotonic() + RESTART_S
    while (activity := machine.unit().get("ActiveState", "inactive")) not in ("active", *_AT_REST):
        if time.monotonic() >= give_up_s:
            break
        time.sleep(camera.POLL_S)
    return activity


def _online(client: Client, config: Config) -> Iterator[Finding]:
    reports, health = client.messages("health"), client.state

    def read() -> Reading:
        nonlocal health
        health = reports.get(camera.POLL_S) or health
        if not client.online:
            return _STOPPED
        return (
            Reading(health.camera, health.camera_detail or _BY_DAEMON) if health else Reading("starting", "")
        )

    state = client.state
    mode = f", mode {state.mode}" if state else ""
    yield Finding("ok", "daemon", f"online under {config.root_topic}/{mode}")
    yield camera.judge(read, config.camera)
    if state and state.problem:
        remedy = f"Check that {config.state_dir} is writable and not full; calibrate a lost profile again."
        yield Finding("warn", "files", state.problem, remedy)
    if config.web.enabled:
        yield Finding("ok", "page", page_url(config.web.host, config.web.port, config.web.token))


def _unheard(activity: str, config: Config) -> Iterator[Finding]:
    """A daemon that cannot reach the broker still holds the camera, and tells systemd about it."""
    if activity in _AT_REST:
        if activity == "failed":
            yield Finding("FAIL", "daemon", "it has failed", _JOURNAL)
        else:
            yield Finding("warn", "daemon", "not running", "Start it: `sudo systemctl start pupild`.")
        yield camera.try_opening(config.camera)
    elif status := _status():
        yield Finding("FAIL", "daemon", f"running, but not heard on the broker: {status[3]}", _JOURNAL)
        yield camera.judge(_read_from_systemd, config.camera)
    else:
        yield Finding("FAIL", "daemon", "it does not finish starting", _JOURNAL)
        yield Finding("skip", "camera", "left to the daemon")


def _status() -> re.Match[str] | None:
    """The camera's state, its detail and the link's, from a service that is running."""
    unit = machine.unit()
    text = unit.get("StatusText", "") if unit.get("ActiveState") == "active" else ""
    return re.fullmatch(r"camera (\w+):? ?(.*) \| (.*)", text)


def _read_from_systemd() -> Reading:
    time.sleep(camera.POLL_S)
    status = _status()
    return Reading(status[1], status[2] or _BY_DAEMON) if status else _STOPPED
