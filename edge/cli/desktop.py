"""`pupild desktop`: use this computer by eye."""

import argparse
import logging
import signal
import sys

from edge.cli import settings
from edge.client import Client
from edge.client.bridges import library
from edge.client.bridges.mouse import refuse_wayland


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, "broker", "device_id")
    parser.add_argument(
        "--monitor", metavar="NAME", help="the one that was calibrated (default: the main one)"
    )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    config = settings.load(args)
    refuse_wayland()
    # Without a screen pynput raises an error that can be told, where Qt would abort the process.
    library("pynput", "desktop")
    library("PySide6.QtWidgets", "desktop")
    from edge.desktop import computer, loop

    monitor = computer.Monitor(args.monitor)
    with Client(config.mqtt, settings.device_id(args, config), patient=True) as client:
        for _ in loop.run(client, monitor):
            pass
    return 0
