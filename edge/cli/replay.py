"""`pupild replay`: a trace's events again, and why each near miss did not select."""

import argparse
import gzip
import sys
import zlib
from functools import partial
from pathlib import Path

import msgspec

from edge.control.replay import Miss, Moment, Replay, read
from edge.control.trace import Asked
from edge.errors import PupildError
from edge.protocol import UNREADABLE, encode
from edge.protocol.events import Event
from edge.protocol.responses import RequestError

_MOST_LINE_BYTES = 32 << 20
"""The longest line holds a profile, which takes a few megabytes."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what pupild trace saved")


def run(args: argparse.Namespace) -> int:
    try:
        with gzip.open(args.file) as file:
            scene, entries = read(iter(partial(file.readline, _MOST_LINE_BYTES), b""))
            replay = Replay(scene)
            for moment in replay.play(entries):
                print(encode(_line(moment)).decode())
    except BrokenPipeError:
        raise
    except (OSError, EOFError, zlib.error, RequestError, *UNREADABLE) as error:
        reason = getattr(error, "strerror", None) or f"it is not a whole trace ({error})"
        raise PupildError(f"cannot replay {args.file}: {reason}") from error
    if not replay.agrees:
        print(
            "pupild: the device gave other events: another release may have made this trace",
            file=sys.stderr,
        )
    return 0


def _line(moment: Moment) -> dict[str, object]:
    line: dict[str, object] = {"time_s": round(moment.time_s, 3)}
    match moment.what:
        case Miss(what, why):
            return line | {"near_miss": what, "reason": why}
        case Asked(name):
            return line | {"request": name}
    fields = msgspec.to_builtins(moment.what).items()
    return line | {key: value for key, value in fields if key not in Event.__struct_fields__}
