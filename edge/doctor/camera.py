"""Whether the camera can see, by the daemon's word or by opening it."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from edge.doctor.finding import Finding
from edge.errors import PupildError
from edge.sources import screening
from edge.sources.feed import OPENING_TIMEOUTS, Feed
from edge.sources.settings import AUTO, CameraSettings

STEADY_S = screening.LIMITS.covered_after_s + 0.5
"""A camera must stay `ok` for this long, since a covered one starts so."""
POLL_S = 0.1
_REMEDIES = {
    "busy": "Stop the other program; `sudo fuser -v /dev/video* /dev/media*` names it.",
    "covered": "Take off the lens cap or film, open the privacy shutter, or light the room.",
    "frozen": "Unplug or restart the camera, and check its cable and its supply.",
    AUTO: "Check a USB camera's plug. For a Pi camera, reseat both ends of the cable with the power off.",
    "picamera": "With the power off, reseat both ends of the cable; then try `rpicam-hello --list-cameras`.",
    "webcam": "Check camera.source and the plug; on Linux, `ls /dev/v4l/by-id` lists USB cameras.",
    "stream": "Check camera.source, and that the same URL plays in VLC or ffplay from this machine.",
    "file": "Check camera.source, and that the service may read it.",
}


class Reading(NamedTuple):
    """A `CameraState`, and the reason or the picture's size."""

    state: str
    detail: str


def judge(read: Callable[[], Reading], settings: CameraSettings) -> Finding:
    """Watch `read`, which takes `POLL_S`, through the first frame and until a fault has had time to show."""
    patience_s = (OPENING_TIMEOUTS + 1) * settings.timeout_s
    give_up_s, steady_s = time.monotonic() + patience_s, math.inf
    while (reading := read()).state in ("starting", "ok"):
        now_s = time.monotonic()
        if reading.state == "ok":
            steady_s = min(steady_s, now_s + STEADY_S)
            if now_s >= steady_s:
                return Finding("ok", "camera", reading.detail)
        elif now_s >= give_up_s:
            reading = Reading("starting", f"no frame in {patience_s:g} s")
            break
    remedy = _REMEDIES.get(reading.state, _REMEDIES[AUTO if settings.source == AUTO else settings.kind])
    if "deploy/install.sh" in reading.detail:
        remedy = "The camera's software is missing or broken. On a Pi, run `sudo deploy/install.sh`."
    return Finding("FAIL", "camera", f"{reading.state}: {reading.detail}", remedy)


def try_opening(settings: CameraSettings) -> Finding:
    size = ""

    def read() -> Reading:
        nonlocal size
        if frame := feed.next(POLL_S):
            size = "{} gives {}×{}".format(feed.settings.name, *frame.image.shape[1::-1])
        return Reading(feed.state, feed.detail or size)

    try:
        feed = Feed(settings)
    except PupildError as error:
        missing = Reading("missing", str(error))
        return judge(lambda: missing, settings)
    with closing(feed):
        return judge(read, settings)
