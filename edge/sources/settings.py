"""The camera's settings, as the config file gives them."""

import re
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

PICAMERA = re.compile(r"picamera(?::([0-9]{1,3}))?")
BEST_FPS = 60.0
"""Asked of a camera by default. Faster frames are darker and tell little more about a gaze."""
_Side: TypeAlias = Annotated[int, Meta(ge=64, le=8192)]


class CameraSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """None leaves the choice to the source."""

    source: Annotated[str, Meta(min_length=1)] = "picamera"
    """`picamera[:N]`, a V4L2 device under /dev, a video file, an image or a folder of images."""
    size: tuple[_Side, _Side] | None = None
    """Width and height to ask of a camera."""
    fps: Annotated[float, Meta(ge=1, le=1000)] | None = None
    """By default a camera's best rate up to 60, a video's own, and 30 for images."""
    focus_m: Annotated[float, Meta(ge=0.05, le=100)] = 0.6
    """Distance to the eyes, for a Pi camera whose lens can move."""
    exposure_ms: Annotated[float, Meta(ge=0.1, le=1000)] | None = None
    """A fixed exposure time, in place of the automatic one."""
    zoom: Annotated[float, Meta(ge=1, le=8)] = 1.0
    """Keep the middle 1/zoom of a Pi camera's view."""
    timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 5.0
    """A source that gives no frame for this long has hung."""

    def __post_init__(self) -> None:
        if self.source.startswith("picamera:") and not PICAMERA.fullmatch(self.source):
            raise ValueError(f"source needs a camera number, such as picamera:0, not {self.source!r}")
