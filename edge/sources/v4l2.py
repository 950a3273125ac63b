"""USB and other V4L2 cameras on Linux, through OpenCV."""

import fcntl
import math
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from edge.errors import PupildError
from edge.sources import mjpeg, picamera
from edge.sources.camera import Camera
from edge.sources.frame import CameraError, Frame, capture_time_s
from edge.sources.settings import ANY_WEBCAM, CameraSettings
from edge.sources.video import from_bgr, from_video_range, silence_opencv, size_of
from edge.sources.webcam import MJPG, describe, negotiate, stated_rate

DEVICES = Path("/dev")
_YUYV, _GREY = (cv2.VideoWriter.fourcc(*tag) for tag in ("YUYV", "GREY"))
_MANUAL_EXPOSURE, _AUTOMATIC_EXPOSURE = 1, 3
_BUFFERS = 2
"""One is being filled while the other is read, so none can hold an old frame."""

# From linux/videodev2.h: VIDIOC_QUERYCAP, its answer's driver, bus_info and device_caps, and two caps.
_QUERYCAP = 0x80685600
_CAPABILITY = struct.Struct("16s32x32s8xI12x")
_CAN_CAPTURE, _NEEDS_LIBCAMERA = 0x1, 0x20000000
_PI_DRIVERS = (b"bcm2835-isp", b"unicam")
"""Every Pi 4 has devices of the first, which can capture but are no cameras."""
# VIDIOC_S_CTRL, and from linux/v4l2-controls.h the controls that OpenCV has no name for.
_SET_CONTROL = 0xC008561C
_CONTROL = struct.Struct("Ii")
_DYNAMIC_FRAME_RATE, _POWER_LINE_FREQUENCY = 0x009A0903, 0x00980918


def find_webcam() -> str:
    """The first camera's path, with those on USB before any others."""
    found, refusal = list[str](), None
    for path in sorted(map(str, DEVICES.glob("video*")), key=lambda path: (len(path), path)):
        try:
            if _bus_of(path).startswith(b"usb"):
                return path
            found.append(path)
        except PupildError as error:
            refusal = error if isinstance(error.__cause__, PermissionError) else refusal
    if found:
        return found[0]
    if picamera.is_attached():
        raise CameraError("hung", "a Pi camera has appeared since the start")
    raise refusal or PupildError(
        f"no camera was found: plug in a USB camera, or check a Pi camera's ribbon cable{picamera.fault()}"
    )


def _bus_of(path: str) -> bytes:
    """Raises PupildError for a device that is no camera. OpenCV would give no reason."""
    driver, bus, abilities = _CAPABILITY.unpack(_ask(path, _QUERYCAP, bytes(_CAPABILITY.size)))
    if not abilities & _CAN_CAPTURE:
        raise PupildError(f"{path}: not a camera; look in /dev/v4l/by-id for one ending in index0")
    if abilities & _NEEDS_LIBCAMERA or driver.startswith(_PI_DRIVERS):
        raise PupildError(f'{path}: part of the Pi itself; for a Pi camera, set the source to "picamera"')
    return bytes(bus)


def _ask(path: str, request: int, argument: bytes) -> bytes:
    """The kernel's answer, or the argument as it was if the device does not know the request."""
    try:
        device = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
    except OSError as error:
        raise PupildError(f"{path}: {error.strerror}") from error
    with suppress(OSError):
        argument = fcntl.ioctl(device, request, argument)
    os.close(device)
    return argument


class UsbCamera(Camera):
    """A link under /dev/v4l/by-id is followed, and `ANY_WEBCAM` is looked for, afresh at each opening."""

    reopens_when_frozen = True

    def __init__(self, settings: CameraSettings) -> None:
        self._path = f"/dev/video{int(settings.source)}" if settings.source.isdecimal() else settings.source
        self._settings = settings
        self._decoder = mjpeg.Decoder(self._path)

    def frames(self) -> Iterator[Frame]:
        if self._settings.source == ANY_WEBCAM:
            self._path = find_webcam()
        _bus_of(self._path)
        silence_opencv()
        capture = cv2.VideoCapture(self._path, cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise CameraError("busy", f"{self._path}: another program is using the camera")
            pixel_format, size_hw = self._configure(capture), size_of(capture)[::-1]
            # A frame that is not wanted is taken from the driver too, or it would grow old in its buffer.
            for seq, _ in enumerate(iter(capture.grab, False)):
                time_s = capture_time_s(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
                if not self.pace.wants(time_s) or (data := capture.retrieve()[1]) is None:
                    continue
                if pixel_format != MJPG:
                    yield Frame(np.asarray(_to_grey(data, pixel_format, size_hw), np.uint8), seq, time_s)
                elif (image := self._decoder.decode(data.tobytes())) is not None:
                    yield Frame(image, seq, time_s)
            raise PupildError(f"{self._path}: the camera gives no frames; is it still plugged in?")
        finally:
            capture.release()

    def _configure(self, capture: cv2.VideoCapture) -> int:
        """Ask for the settings, of which the driver takes the nearest, and return the pixel format."""
        settings = self._settings
        negotiate(capture, settings, stated_rate)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, _BUFFERS)
        if settings.exposure_ms is None:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _AUTOMATIC_EXPOSURE)
        else:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE)
            capture.set(cv2.CAP_PROP_EXPOSURE, round(settings.exposure_ms * 10))  # In units of 100 µs.
        # Left on, this lets the camera slow down in dim light, until it misses blinks.
        _ask(self._path, _SET_CONTROL, _CONTROL.pack(_DYNAMIC_FRAME_RATE, 0))
        mains = 1 if settings.mains_hz == 50 else 2
        _ask(self._path, _SET_CONTROL, _CONTROL.pack(_POWER_LINE_FREQUENCY, mains))
        pixel_format = int(capture.get(cv2.CAP_PROP_FOURCC))
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(pixel_format not in (MJPG, _YUYV, _GREY)))
        self.mode = describe(capture, stated_rate(capture))
        return pixel_format


def _to_grey(data: MatLike, pixel_format: int, size_hw: tuple[int, int]) -> MatLike:
    # OpenCV 4.11, the last that runs beside Bookworm's NumPy, gives the driver's buffer as one row.
    shape = (*size_hw, {_GREY: 1, _YUYV: 2}.get(pixel_format, 3))
    pixels = data.ravel()[: math.prod(shape)].reshape(shape)
    if pixel_format == _YUYV:
        return from_video_range(cv2.extractChannel(pixels, 0))
    return pixels[..., 0] if pixel_format == _GREY else from_bgr(pixels)
