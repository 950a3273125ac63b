"""The camera's settings, as the config file gives them."""

import re
import zlib
from typing import Annotated, Literal, TypeAlias
from urllib.parse import urlsplit

from msgspec import Meta, Struct

AUTO = "auto"
ANY_WEBCAM = "/dev/video*"
PICAMERA = re.compile(r"picamera(?::([0-9]{1,3}))?")
DEFAULT_FPS = 30.0
"""Faster frames are darker and noisier, and tell little more about a gaze."""
SourceKind: TypeAlias = Literal["picamera", "webcam", "stream", "file"]
_WEBCAM = re.compile(r"[0-9]{1,3}|/dev/(?!shm/).*")
_URL = re.compile(r"\s*([a-z][a-z0-9+]+://|(rtsp|http)s?:)", re.IGNORECASE)
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_Side: TypeAlias = Annotated[int, Meta(ge=64, le=8192)]


class CameraSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """None leaves the choice to the source."""

    source: Annotated[str, Meta(min_length=1)] = AUTO
    """`auto`, `picamera[:N]`, a webcam's index or path, a camera's URL, a video, an image or a folder.

    It may hold a password, so show `name` and store `key`.
    """
    size: tuple[_Side, _Side] | None = None
    """Width and height to ask of a camera."""
    fps: Annotated[float, Meta(ge=5, le=1000)] | None = None
    """By default a video's or a stream's own rate, and otherwise 30. Fewer than 5 cannot time a blink."""
    focus_m: Annotated[float, Meta(ge=0.05, le=100)] = 0.6
    """Distance to the eyes, for a Pi camera whose lens can move."""
    exposure_ms: Annotated[float, Meta(ge=0.1, le=200)] | None = None
    """A fixed exposure time, in place of the automatic one. A longer one would leave too few frames."""
    zoom: Annotated[float, Meta(ge=1, le=8)] = 1.0
    """Keep the middle 1/zoom of a Pi camera's view."""
    mains_hz: Literal[50, 60] = 50
    """Exposures are fitted to the flicker of lamps. At 30 FPS only that of 50 Hz rolls, hence the default."""
    timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 5.0
    """A source that gives no frame for this long has hung."""

    def __post_init__(self) -> None:
        if self.source.startswith("picamera:") and not PICAMERA.fullmatch(self.source):
            raise ValueError(f"source needs a camera number, such as picamera:0, not {self.source!r}")
        if self.kind == "stream":
            _check_url(self.source)

    @property
    def kind(self) -> SourceKind:
        """`auto` counts as the Pi camera, its first choice, until `find_camera` has looked."""
        if self.source == AUTO or PICAMERA.fullmatch(self.source):
            return "picamera"
        if _WEBCAM.fullmatch(self.source):
            return "webcam"
        return "stream" if _URL.match(self.source) else "file"

    @property
    def name(self) -> str:
        """The source, fit to show. Cameras take passwords in a URL's path and query too, so those go."""
        if self.kind != "stream":
            return "picamera:0" if self.source in (AUTO, "picamera") else self.source
        url = urlsplit(self.source)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"

    @property
    def key(self) -> str:
        """The settings that change where a face appears in the frame, and so spoil a calibration."""
        name = self.name
        if self.kind == "stream":
            # Enough to tell a recorder's channels apart, and too little to give back a password.
            url = urlsplit(self.source)
            name += f"#{zlib.crc32(ascii((url.path, url.query)).encode()) % 4096:03x}"
        size = "auto" if self.size is None else "{}x{}".format(*self.size)
        return f"{name} size={size} zoom={self.zoom:g}"


def _check_url(source: str) -> None:
    """Its errors quote nothing, since a URL that cannot be parsed may have its password anywhere."""
    try:
        url = urlsplit(source)
        sound = url.hostname and url.port != 0 and source.count("@") == url.netloc.count("@")
    except ValueError:
        sound = False
    if not sound or not source.isprintable() or " " in source:
        raise ValueError(
            "source must be like rtsp://USER:PASSWORD@HOST:PORT/PATH; "
            "in a password, write @ as %40, / as %2F, ? as %3F, # as %23 and a space as %20"
        )
    if url.scheme not in _SCHEMES:
        raise ValueError("a source's URL must start with rtsp://, rtsps://, http:// or https://")
