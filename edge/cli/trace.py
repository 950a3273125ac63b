"""`pupild trace`: save a running device's last five minutes."""

import argparse
import os
from pathlib import Path

from edge.cli import settings
from edge.client import Client
from edge.errors import PupildError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to save it, as gzipped JSON Lines")
    settings.add_flags(parser, "broker", "device_id")


def run(args: argparse.Namespace) -> int:
    config = settings.load(args)
    with Client(config.mqtt, config.device_id) as client:
        part = client.request("trace/get")
        data = bytearray(part.data)
        while len(data) < part.size:
            data += client.request("trace/get", id=part.id, offset=len(data)).data
    try:
        with open(args.file, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except OSError as error:
        raise PupildError(f"cannot write {args.file}: {error.strerror}") from error
    print(f"Saved {args.file}. It holds eye points and zones, and no image. Play it with pupild replay.")
    return 0
