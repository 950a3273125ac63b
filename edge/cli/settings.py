"""The flags that stand for settings, shared by the commands."""

import argparse
from pathlib import Path
from typing import Any

from edge import config
from edge.errors import PupildError

_OPTIONS: dict[str, dict[str, Any]] = {
    "source": {
        "metavar": "SRC",
        "help": "auto, picamera[:N], a webcam's index or /dev path, an rtsp:// or http:// camera, "
        "a video, an image or a folder",
    },
    "broker": {"metavar": "URL", "help": "mqtt://, mqtts://, ws:// or wss:// and HOST[:PORT]"},
    "device_id": {"metavar": "ID", "help": "the device's name in its topics"},
    "model": {"metavar": "NAME", "help": "default or paper"},
    "web": {"metavar": "HOST:PORT", "help": "where the setup page listens"},
    "home_assistant": {"action": "store_const", "const": True, "help": "send Home Assistant's discovery"},
}


def add_flags(parser: argparse.ArgumentParser, *names: str) -> None:
    """`--config`, and these of `config.FLAGS`."""
    parser.add_argument("--config", type=Path, metavar="FILE", help=f"default: {config.DEFAULT_PATH}")
    for name in names:
        parser.add_argument("--" + name.replace("_", "-"), **_OPTIONS[name])


def load(args: argparse.Namespace) -> config.Config:
    return config.load(args.config, {key: getattr(args, name, None) for name, key in config.FLAGS.items()})


def device_id(args: argparse.Namespace, loaded: config.Config) -> str:
    """On a computer that is no device and was told of none, the broker's only one."""
    from edge.client import list_devices

    if loaded.device_id != config.Config().device_id or args.device_id or config.DEFAULT_PATH.exists():
        return loaded.device_id
    found = list_devices(loaded.mqtt)
    if not found or loaded.device_id in found:
        return loaded.device_id
    if len(found) > 1:
        raise PupildError(f"choose a device with --device-id: {loaded.mqtt.address} has {found}")
    return found[0]
