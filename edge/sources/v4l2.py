"""USB and other V4L2 cameras on Linux, through OpenCV."""

import fcntl
import math
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import cv2
import numpy as np
from cv2.typing import MatLike

from edge.errors import PupildError
from edge.sources import mjpeg
from edge.sources.camera import Camera
from edge.sources.frame import CameraError, Frame, capture_time_s
from edge.sources.settings import CameraSettings
from edge.sources.video import from_bgr, from_video_range, silence_opencv
from edge.sources.webcam import MJPG, describe, negotiate

_YUYV, _GREY = (cv2.VideoWriter.fourcc(*tag) for tag in ("YUYV", "GREY"))
_MANUAL_EXPOSURE, _AUTOMATIC_EXPOSURE = 1, 3
_BUFFERS = 2
"""One is being filled while the other is read, so none can hold an old frame."""

# From linux/videodev2.h: VIDIOC_QUERYCAP, the device_caps field of its answer, and two bits of that field.
_QUERYCAP = 0x80685600
_CAPABILITY = struct.Struct("88xI12x")
_CAN_CAPTURE, _NEEDS_LIBCAMERA = 0x1, 0x20000000
# VIDIOC_S_CTRL, and from linux/v4l2-controls.h the controls that OpenCV has no name for.
_SET_CONTROL = 0xC008561C
_CONTROL = struct.Struct("Ii")
_DYNAMIC_FRAME_RATE, _POWER_LINE_FREQUENCY = 0x009A0903, 0x00980918


class UsbCamera(Camera):
    """The source may be a link under /dev/v4l/by-id, which is followed afresh at each opening."""

    reopens_when_frozen = True

    def __init__(self, settings: CameraSettings) -> None:
        self._path = f"/dev/video{int(settings.source)}" if settings.source.isdecimal() else settings.source
        self._settings = settings

    def frames(self) -> Iterator[Frame]:
        self._check_device()
        silence_opencv()
        capture = cv2.VideoCapture(self._path, cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise CameraError("busy", f"{self._path}: another program is using the camera")
            pixel_format = self._configure(capture)
            size_hw = int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(capture.get(cv2.CAP_PROP_FRAME_WIDTH))
            for seq in count():
                found, data = capture.read()
                if not found:
                    raise PupildError(f"{self._path}: the camera gives no frames; is it still plugged in?")
                time_s = capture_time_s(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
                if (image := _to_grey(data, pixel_format, size_hw)) is not None:
                    yield Frame(np.asarray(image, np.uint8), seq, time_s)
        finally:
            capture.release()

    def _check_device(self) -> None:
        """OpenCV gives no reason for a failure, so the kernel is asked first."""
        (abilities,) = _CAPABILITY.unpack(self._ask(_QUERYCAP, bytes(_CAPABILITY.size)))
        if not abilities & _CAN_CAPTURE:
            raise PupildError(f"{self._path}: not a camera; look in /dev/v4l/by-id for one ending in index0")
        if abilities & _NEEDS_LIBCAMERA:
            raise PupildError(f'{self._path}: a bare sensor; for a Pi camera, set the source to "picamera"')

    def _ask(self, request: int, argument: bytes) -> bytes:
        """The kernel's answer, or the argument as it was if the device does not know the request."""
        try:
            device = os.open(self._path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
        except OSError as error:
            raise PupildError(f"{self._path}: {error.strerror}") from error
        with suppress(OSError):
            argument = fcntl.ioctl(device, request, argument)
        os.close(device)
        return argument

    def _configure(self, capture: cv2.VideoCapture) -> int:
        """Ask for the settings, of which the driver takes the nearest, and return the pixel format."""
        settings = self._settings
        negotiate(capture, settings)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, _BUFFERS)
        if settings.exposure_ms is None:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _AUTOMATIC_EXPOSURE)
        else:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE)
            capture.set(cv2.CAP_PROP_EXPOSURE, round(settings.exposure_ms * 10))  # In units of 100 µs.
        # Left on, this lets the camera slow down in dim light, until it misses blinks.
        self._ask(_SET_CONTROL, _CONTROL.pack(_DYNAMIC_FRAME_RATE, 0))
        self._ask(_SET_CONTROL, _CONTROL.pack(_POWER_LINE_FREQUENCY, 1 if settings.mains_hz == 50 else 2))
        pixel_format = int(capture.get(cv2.CAP_PROP_FOURCC))
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(pixel_format not in (MJPG, _YUYV, _GREY)))
        self.mode = describe(capture)
        return pixel_format


def _to_grey(data: MatLike, pixel_format: int, size_hw: tuple[int, int]) -> MatLike | None:
    """None for a JPEG that was damaged on the cable."""
    if pixel_format == MJPG:
        return mjpeg.decode(data.tobytes())
    # OpenCV 4.11, the last that runs beside Bookworm's NumPy, gives the driver's buffer as one row.
    shape = (*size_hw, {_GREY: 1, _YUYV: 2}.get(pixel_format, 3))
    pixels = data.ravel()[: math.prod(shape)].reshape(shape)
    if pixel_format == _YUYV:
        return from_video_range(cv2.extractChannel(pixels, 0))
    return pixels[..., 0] if pixel_format == _GREY else from_bgr(pixels)
