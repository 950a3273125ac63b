"""`pupild run`: the daemon."""

import argparse
import logging
import os

from edge.cli import settings
from edge.config import FLAGS
from edge.daemon import serve
from edge.daemon.loop import HungError
from edge.daemon.systemd import start_logging

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, *FLAGS)


def run(args: argparse.Namespace) -> int:
    config = settings.load(args)
    start_logging(config.device_id)
    try:
        serve(config)
    except HungError as error:
        log.critical("%s", error)
        # An ordinary exit would run picamera2's clean-up, which waits for the hung camera.
        os._exit(error.exit_code)
    return 0
