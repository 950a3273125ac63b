"""`pupild bridge`: pass one device on to other software."""

import argparse
import logging
import re
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

from edge.cli import settings
from edge.client import Client
from edge.client.bridges import driver, lsl, mouse, opengaze, pointer, usb


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(metavar="KIND", dest="kind", required=True)

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=summary)
        settings.add_flags(kind, "broker", "device_id")
        return kind

    gadget = add("usb", "be a USB mouse and keyboard to the computer on the Pi's USB-C port")
    desktop = add("mouse", "move this computer's pointer, and click or press a key")
    for kind in (gadget, desktop):
        _add_pointer_flags(kind)
    for flag, default in (("--mouse-file", usb.MOUSE_FILE), ("--keyboard-file", usb.KEYBOARD_FILE)):
        gadget.add_argument(flag, type=Path, default=default, metavar="FILE", help="default: %(default)s")
    desktop.add_argument(
        "--screen", type=_area, metavar="WxH[+X+Y]", help="where the gaze points (default: the main screen)"
    )
    add("opengaze", "serve the Open Gaze API, for PsychoPy, PyGaze and others").add_argument(
        "--listen", type=_address, default="127.0.0.1:4242", metavar="HOST:PORT", help="default: %(default)s"
    )
    add("lsl", "offer gaze and events as Lab Streaming Layer streams").add_argument(
        "--network", action="store_true", help="let other computers read them, with no password"
    )


def _add_pointer_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(**vars(pointer.Options()))
    parser.add_argument(
        "--click",
        choices=get_args(pointer.Click),
        help="click by dwell (the default) or by long blink; none only moves; switch only presses --key",
    )
    parser.add_argument(
        "--repeat", action="store_true", help="a look that stays clicks again after each further dwell"
    )
    parser.add_argument(
        "--key",
        type=str.lower,
        choices=pointer.KEYS,
        metavar="KEY",
        help="what a long blink presses as a switch: space (the default), enter, tab, a-z, 0-9 or f1-f12",
    )
    parser.add_argument(
        "--rest",
        choices=get_args(pointer.Side),
        help="the side of the screen beyond which a look rests and wakes (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    config = settings.load(args)

    def connect() -> Client:
        return Client(config.mqtt, settings.device_id(args, config), patient=True)

    if args.kind == "opengaze":
        server = opengaze.Server(*args.listen)
        with connect() as client:
            server.run(client)
    elif args.kind == "lsl":
        pylsl = lsl.load_pylsl()
        client = connect()
        outlets = lsl.Outlets(pylsl, str(client.device_id), network=args.network)
        with client:
            outlets.run(client)
    elif args.kind == "usb":
        with closing(usb.Gadget(args.mouse_file, args.keyboard_file)) as gadget, connect() as client:
            driver.run(client, gadget, _options(args))
    else:
        desktop = mouse.Mouse(args.screen)
        with connect() as client:
            driver.run(client, desktop, _options(args))
    return 0


def _options(args: argparse.Namespace) -> pointer.Options:
    return pointer.Options(args.click, args.key, args.rest, args.repeat)


def _address(text: str) -> tuple[str, int]:
    if (parts := re.fullmatch(r"\[?([\w.:%-]+)\]?:(\d{1,5})", text.strip(), re.ASCII)) and int(
        parts[2]
    ) < 65536:
        return parts[1], int(parts[2])
    raise argparse.ArgumentTypeError(f"{text!r} is not HOST:PORT")


def _area(text: str) -> mouse.Area:
    if parts := re.fullmatch(
        r"([1-9]\d{0,4})[x×]([1-9]\d{0,4})(?:([+-]\d{1,5})([+-]\d{1,5}))?", text.lower()
    ):
        width, height, x, y = map(int, parts.groups("0"))
        return mouse.Area(x, y, width, height)
    raise argparse.ArgumentTypeError(f"{text!r} is not like 1920x1080 or 1920x1080+1920+0")
