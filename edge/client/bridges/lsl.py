"""Two Lab Streaming Layer outlets: gaze, with XDF's metadata, and the events as markers."""

import logging
import math
import socket
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from edge.client import Client
from edge.client.bridges import library
from edge.client.bridges.frames import Frame, timed
from edge.client.freshness import now_s
from edge.errors import PupildError
from edge.protocol import encode
from edge.protocol.events import Heartbeat
from edge.protocol.messages import Pupil

log = logging.getLogger(__name__)

_EYE = (
    ("x", "PupilX", "pixels"),
    ("y", "PupilY", "pixels"),
    ("confidence", "Confidence", "normalized"),
    ("openness", "Openness", "normalized"),
)
CHANNELS = (
    ("gaze_x", "both", "ScreenX", "normalized"),
    ("gaze_y", "both", "ScreenY", "normalized"),
    ("raw_gaze_x", "both", "ScreenX", "normalized"),
    ("raw_gaze_y", "both", "ScreenY", "normalized"),
    ("calibrated", "both", "Confidence", "normalized"),
    *((f"{eye}_{name}", eye, kind, unit) for eye in ("left", "right") for name, kind, unit in _EYE),
    *((f"head_{axis}", "both", f"Head{axis.title()}", "degrees") for axis in ("yaw", "pitch", "roll")),
    ("frame", "both", "FrameNumber", "count"),
)
"""Each one's label, eye, type and unit."""
_QUIET = "[log]\nlevel = -1\n"


def load_pylsl() -> ModuleType:
    try:
        return library("pylsl", "lsl")
    except PupildError as error:
        if "LSL binary library file was not found" not in str(error):
            raise
        raise PupildError(
            "liblsl is missing: pylsl comes without it on a Raspberry Pi and some other computers. "
            "Run this bridge on the recording computer, or install liblsl and put its path in PYLSL_LIB"
        ) from None


def values(frame: Frame) -> list[float]:
    """In the order of `CHANNELS`. LSL has no null, so what is not known is NaN."""
    gaze, pupils = frame
    head = pupils.head if pupils else None
    row = (
        *(gaze.x, gaze.y, gaze.raw_x, gaze.raw_y, gaze.calibrated),
        *(value for eye in frame.eyes for value in _eye(eye)),
        *((head.yaw_deg, head.pitch_deg, head.roll_deg) if head else (None,) * 3),
        gaze.seq,
    )
    return [math.nan if value is None else value for value in row]


def _eye(eye: Pupil | None) -> tuple[float | None, ...]:
    return (eye.x, eye.y, eye.confidence, eye.openness) if eye else (None,) * len(_EYE)


class Outlets:
    def __init__(self, lsl: ModuleType, device_id: str, *, network: bool) -> None:
        """`lsl` is pylsl. No other thread may be opening sockets meanwhile."""
        self._lsl = lsl
        if not network:
            if sys.platform != "linux":
                raise PupildError("only on Linux can LSL be kept off the network: allow it with --network")
            lsl.set_config_content(_QUIET)
        name = f"pupild {device_id}"
        gaze = lsl.StreamInfo(name, "Gaze", len(CHANNELS), lsl.IRREGULAR_RATE, "double64", f"{name} gaze")
        channels = gaze.desc().append_child("channels")
        for channel in CHANNELS:
            _describe(
                channels, "channel", **dict(zip(("label", "eye", "type", "unit"), channel, strict=True))
            )
        _describe(gaze.desc(), "acquisition", manufacturer="pupild", model="pupild", serial_number=device_id)
        events = lsl.StreamInfo(
            f"{name} events", "Markers", 1, lsl.IRREGULAR_RATE, "string", f"{name} events"
        )
        before = set() if network else _sockets()
        self._gaze, self._events = lsl.StreamOutlet(gaze), lsl.StreamOutlet(events)
        if not network:
            _keep_to_loopback(_sockets() - before)
        log.info("LSL has the stream %r, for %s", name, "the network" if network else "this computer")

    def run(self, client: Client) -> None:
        """Until it is interrupted."""
        # Read once, since a pause between the two readings would put a sample's stamp out of order.
        ahead_s = max(self._lsl.local_clock() - now_s() for _ in range(5))
        for capture_s, message in timed(client, events=True):
            stamp = capture_s + ahead_s
            if isinstance(message, Frame):
                self._gaze.push_sample(values(message), stamp)
            elif not isinstance(message, Heartbeat):
                self._events.push_sample([encode(message).decode()], stamp)


def _describe(parent: Any, name: str, **texts: str) -> None:
    element = parent.append_child(name)
    for key, text in texts.items():
        element.append_child_value(key, text)


def _sockets() -> set[int]:
    return {int(file.name) for file in Path("/proc/self/fd").iterdir() if file.is_socket()}


def _keep_to_loopback(sockets: set[int]) -> None:
    """liblsl binds its ports to every address, and has no setting to the contrary."""
    for number in sockets:
        with socket.socket(fileno=socket.dup(number)) as theirs:
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
