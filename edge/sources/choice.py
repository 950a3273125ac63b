"""Which source the settings name, and which camera to use when they name none."""

import sys
from pathlib import Path

from msgspec.structs import replace

from edge.sources import picamera
from edge.sources.frame import Source
from edge.sources.playback import Playback
from edge.sources.settings import ANY_WEBCAM, AUTO, CameraSettings
from edge.sources.webcam import Webcam


def find_camera(settings: CameraSettings) -> CameraSettings:
    """With `auto` made into a Pi camera if there is one, and else into the first webcam."""
    if settings.source != AUTO:
        return settings
    if picamera.is_attached():
        return replace(settings, source="picamera")
    return replace(settings, source=ANY_WEBCAM if sys.platform == "linux" else "0")


def open_source(settings: CameraSettings) -> Source:
    """The source that `settings.source` names. Cameras are not opened yet; files are checked."""
    settings = find_camera(settings)
    if settings.kind == "webcam" and sys.platform == "linux":
        from edge.sources.v4l2 import UsbCamera

        return UsbCamera(settings)
    if settings.kind == "file":
        return Playback(Path(settings.source), settings)
    if settings.kind == "picamera":
        return picamera.PiCamera(settings)
    if settings.kind == "webcam":
        return Webcam(settings)
    from edge.sources.stream import Stream

    return Stream(settings)
