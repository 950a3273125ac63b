"""Raspberry Pi cameras, through picamera2."""

import atexit
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from edge.errors import PupildError
from edge.protocol.messages import Exposure
from edge.sources import sensor
from edge.sources.camera import Camera
from edge.sources.frame import CameraError, Frame, capture_time_s
from edge.sources.settings import CameraSettings

RESTART_AFTER_S = 60.0
"""A camera that fails before its first frame is `missing` for this long, and then gets a new process."""
_LUMA_FIRST = ("YUV420", "YVU420", "NV12", "NV21")
_BUFFERS = 4
# Otherwise libcamera logs a page at each start, and a line at each try of a busy camera.
_LOG_LEVELS = "Camera:FATAL,MediaDevice:FATAL,*:ERROR"


def is_attached() -> bool:
    """picamera2 lists USB cameras too, after the Pi's own. They are read through V4L2."""
    try:
        return any(not _is_usb(camera) for camera in _import().Picamera2.global_camera_info())
    except Exception:  # `fault` tells it.
        return False


def fault() -> str:
    """An end for a sentence, if picamera2 is installed and does not load."""
    try:
        _import()
    except PupildError as error:
        cause = error.__cause__
        if not (isinstance(cause, ModuleNotFoundError) and cause.name == "picamera2"):
            return f" ({error})"
    return ""


def _is_usb(camera: dict[str, Any]) -> bool:
    return "/usb" in camera["Id"]


def _import() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", _LOG_LEVELS)
    try:
        import picamera2
    except ValueError as error:
        raise PupildError(f"picamera2 needs apt's NumPy, which deploy/install.sh keeps: {error}") from error
    except Exception as error:
        raise PupildError(
            f"picamera2: {error}; on a Pi run deploy/install.sh, and elsewhere choose another source"
        ) from error
    return picamera2


class PiCamera(Camera):
    """Opens its camera once at most, because picamera2 leaks memory at each reopening."""

    def __init__(self, settings: CameraSettings) -> None:
        self._number = int(settings.name.partition(":")[2])
        self._settings = settings
        self._name = settings.name
        self._model = ""
        self._failure: tuple[str, float] | None = None
        """Why the opening failed, and when to ask for a new process."""
        # Loading picamera2 from an SD card holds up every thread, so it is done before any has a deadline.
        with suppress(Exception):  # `frames` meets the same failure, and reports it.
            self._model = _import().Picamera2.global_camera_info()[self._number]["Model"]
        self.fov_deg = sensor.field_of_view_deg(self._model, settings)

    def frames(self) -> Iterator[Frame]:
        if self._failure is None:
            picamera2, wait_s = _import(), RESTART_AFTER_S
            self._check_free(picamera2.Picamera2.global_camera_info())
            try:
                for frame in self._capture(picamera2):
                    wait_s = 0.0
                    yield frame
            except Exception as error:
                self._failure = f"{self._name}: {error.__cause__ or error}", time.monotonic() + wait_s
        if self._failure:
            detail, restart_s = self._failure
            raise CameraError("hung" if time.monotonic() >= restart_s else "missing", detail)

    def _capture(self, picamera2: Any) -> Iterator[Frame]:
        with picamera2.Picamera2(self._number) as camera:
            # Closing a hung camera never returns, and would keep the process from ending.
            atexit.unregister(camera.close)
            self._start(camera)
            exposure_ev, steerable = 0.0, "ExposureValue" in camera.camera_controls
            for seq in count():
                if steerable and self.exposure_ev != exposure_ev:
                    # Here and not on the caller's thread: releasing a request replaces the controls.
                    camera.set_controls({"ExposureValue": (exposure_ev := self.exposure_ev)})
                request = camera.capture_request()
                try:
                    with picamera2.MappedArray(request, "main", reshape=False, write=False) as mapped:
                        image = _luma(mapped.array, request.config["main"])
                    metadata = request.get_metadata()
                finally:
                    request.release()
                if "ExposureTime" in metadata:
                    ms, gain = metadata["ExposureTime"] / 1000, metadata.get("AnalogueGain", 1)
                    self.exposure = Exposure(round(ms, 1), round(gain, 1), round(exposure_ev, 1))
                yield Frame(image, seq, capture_time_s(metadata.get("SensorTimestamp", 0) / 1e9))
                self.pace.wait()

    def _check_free(self, cameras: list[dict[str, Any]]) -> None:
        """Asks libcamera itself: each failed `Picamera2()` leaks a file descriptor, and gives no reason."""
        import libcamera

        if self._number >= len(cameras):
            raise PupildError(f"{self._name}: no such camera ({len(cameras)} found); check its ribbon cable")
        if _is_usb(cameras[self._number]):
            raise PupildError(f"{self._name} is a USB camera: leave camera.source out, and it will be used")
        self._model = cameras[self._number]["Model"]
        if sensor.field_of_view_deg(self._model, self._settings) != self.fov_deg:
            raise CameraError(
                "hung", f"{self._name}: {self._model} has another lens than was known at the start"
            )
        camera = libcamera.CameraManager.singleton().cameras[cameras[self._number]["Num"]]
        try:
            camera.acquire()
        except RuntimeError as error:
            raise CameraError("busy", f"{self._name}: another program is using the camera") from error
        camera.release()

    def _start(self, camera: Any) -> None:
        import libcamera

        mode = sensor.choose_mode(camera.sensor_modes, self._settings)
        size_wh = sensor.output_size(mode["size"] if mode else camera.sensor_resolution, self._settings)
        camera.configure(
            camera.create_video_configuration(
                main={"format": "YUV420", "size": size_wh},
                raw=None,
                sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]} if mode else {},
                colour_space=libcamera.ColorSpace.Sycc(),  # Luma from 0 to 255, not video's 16 to 235.
                buffer_count=_BUFFERS,
            )
        )
        stream = camera.camera_configuration()["main"]  # libcamera may have changed it.
        if stream["format"] not in _LUMA_FIRST:
            raise PupildError(f"it gives only {stream['format']}")
        camera.set_controls(sensor.controls(camera.camera_controls, stream["size"], self._settings))
        camera.start()
        raw = "{}×{}, {} bits, ".format(*mode["size"], mode["bit_depth"]) if mode else ""
        self.mode = "{}: {}to {}×{} {}".format(self._model, raw, *stream["size"], stream["format"])


def _luma(buffer: Any, stream: dict[str, Any]) -> Any:
    """A copy of the Y plane without its padding. The buffer goes back to the camera."""
    (width, height), stride = stream["size"], stream["stride"]
    return buffer[: height * stride].reshape(height, stride)[:, :width].copy()
