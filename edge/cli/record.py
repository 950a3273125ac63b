"""`pupild record`: write a device's gaze and events as a BIDS data set."""

import argparse
import logging
import re
import signal
import threading
from contextlib import closing
from pathlib import Path

from edge.cli import settings
from edge.client import Client
from edge.client.freshness import now_s
from edge.errors import PupildError
from edge.record.dataset import Dataset
from edge.record.recorder import Recorder

log = logging.getLogger(__name__)

FLUSH_S = 0.5
_WAIT_S = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the data set; each recording adds a run")
    settings.add_flags(parser, "broker", "device_id")
    parser.add_argument(
        "--subject", default=Dataset.subject, help="letters and digits (default: %(default)s)"
    )
    parser.add_argument("--task", default=Dataset.task, help="letters and digits (default: %(default)s)")
    parser.add_argument(
        "--resolution", type=_size, metavar="WxH", help="the screen's, in pixels (default: 1920 wide)"
    )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    dataset = Dataset(args.folder, args.subject.removeprefix("sub-"), args.task, args.resolution)
    config = settings.load(args)
    with Client(config.mqtt, settings.device_id(args, config)) as client:
        try:
            with closing(Recorder(dataset)) as recorder:
                _record(client, recorder, stop)
        except OSError as error:
            reason = f"cannot write to {args.folder}: {error.strerror}; what was saved before is whole"
            raise PupildError(reason) from None
    if not recorder.runs:
        raise PupildError(f"nothing was recorded: the device {client.device_id!r} was not heard")
    return 0


def _record(client: Client, recorder: Recorder, stop: threading.Event) -> None:
    inbox = client.messages("info", "state", "gaze", "event", keep_late=True)
    flushed_s, online = now_s(), False
    while not stop.is_set():
        if message := inbox.get(_WAIT_S):
            recorder.hear(message)
        if now_s() - flushed_s >= FLUSH_S:
            flushed_s = now_s()
            recorder.flush()
            was_online, online = online, client.online
            if was_online and not online:
                log.warning("The device is not heard. The recording goes on when it is back.")
    while message := inbox.get(0):
        recorder.hear(message)


def _size(text: str) -> tuple[int, int]:
    if parts := re.fullmatch(r"\s*([1-9]\d{0,4})\s*[x×]\s*([1-9]\d{0,4})\s*", text.lower()):
        return int(parts[1]), int(parts[2])
    raise argparse.ArgumentTypeError(f"{text!r} is not like 1920x1080")
