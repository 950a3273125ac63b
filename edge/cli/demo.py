"""`pupild demo`: the whole service, with its own face, broker and subscriber."""

import argparse
import logging
import sys
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec

from edge.config import Config
from edge.daemon.service import assembled, stop_on_signals
from edge.demo.broker import HOST, embedded_broker
from edge.demo.face import MovingFace
from edge.demo.subscriber import Subscriber
from edge.errors import ConfigError
from edge.gaze.settings import GazeSettings
from edge.mqtt.settings import MqttSettings
from edge.sources.choice import open_source
from edge.sources.settings import CameraSettings
from edge.web.settings import WebSettings

FACES_SCREEN = GazeSettings(screen_width_mm=200, screen_height_mm=200, camera_x=0.5, camera_y=0.6)
"""The photograph looks into the lens, so its screen is taken to be a small one around the lens."""
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source", metavar="SRC", help="a webcam such as 0, a stream or a file, in place of the moving face"
    )


def run(args: argparse.Namespace) -> int:
    """Reads no config and keeps no state, so it cannot disturb an installed service."""
    try:
        camera = CameraSettings(source=args.source or "the demo's face")
    except ValueError as error:
        raise ConfigError(str(error)) from None
    face = None if args.source else MovingFace()
    source = face or open_source(camera)
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    logging.getLogger("edge").setLevel(logging.INFO)  # The daemon logs the page's address.
    stop = stop_on_signals()
    with ExitStack() as stack:
        port = stack.enter_context(embedded_broker())
        config = Config(
            device_id="demo",
            state_dir=Path(stack.enter_context(TemporaryDirectory(prefix="pupild-demo-"))),
            camera=camera,
            gaze=GazeSettings() if args.source else FACES_SCREEN,
            mqtt=MqttSettings(broker=f"mqtt://{HOST}:{port}"),
            web=WebSettings(port=0),
        )
        print("This is the pupild demo. Ctrl-C stops it.", flush=True)
        stack.enter_context(closing(Subscriber(HOST, port, config.root_topic)))
        loop, page = stack.enter_context(assembled(config, source))
        if face:
            page.publish("demo", {}, 0.0)
            page.commands["look"] = partial(_look, face)
        loop.run(stop)
    return 0


def _look(face: MovingFace, point: str) -> None:
    """The page turns the face's eyes to a screen point, or with null lets them go."""
    with suppress(msgspec.DecodeError):
        face.look_at(msgspec.json.decode(point, type=tuple[_Share, _Share] | None))
