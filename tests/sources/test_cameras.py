"""What the VM's cameras cannot show: padded rows, a busy Pi camera, and MJPEG."""

import sys
import time
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.sources.feed import open_source
from edge.sources.frame import CameraError
from edge.sources.settings import CameraSettings
from edge.sources.v4l2 import UsbCamera
from tests.sources.test_sensor import V3, V3_LIMITS

FACE = render(Pose(), (300, 240)).image


def frames(source):
    return open_source(CameraSettings(source=source)).frames()


@pytest.fixture
def pi(monkeypatch):
    """A Camera Module 3 that changes the size asked of it, pads its rows and reuses its buffer."""
    stream = {"format": "YUV420", "size": (300, 240), "stride": 320}
    buffer = np.full((360, 320), 128, np.uint8)
    buffer[:240, :300] = FACE
    picamera2, libcamera, sensor_s = MagicMock(), MagicMock(), time.monotonic() - 0.02
    picamera2.Picamera2.global_camera_info.return_value = [{"Num": 0}]
    picamera2.MappedArray.return_value = nullcontext(SimpleNamespace(array=buffer.ravel()))
    camera = picamera2.Picamera2.return_value
    camera.__enter__.return_value = camera
    camera.sensor_modes, camera.camera_controls = V3, V3_LIMITS
    request = camera.capture_request.return_value
    request.config = camera.camera_configuration.return_value = {"main": stream}
    request.get_metadata.return_value = {"SensorTimestamp": sensor_s * 1e9}
    request.release.side_effect = lambda: buffer.fill(0)
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    monkeypatch.setitem(sys.modules, "libcamera", libcamera)
    device = libcamera.CameraManager.singleton().cameras[0]
    return SimpleNamespace(opener=picamera2.Picamera2, camera=camera, device=device, sensor_s=sensor_s)


def test_a_pi_frame_is_a_copy_of_the_y_plane_with_the_sensors_time(pi):
    frame = next(frames("picamera"))
    assert np.array_equal(frame.image, FACE)
    assert frame.time_s == pytest.approx(pi.sensor_s, abs=1e-6)
    assert pi.camera.create_video_configuration.call_args.kwargs["sensor"]["output_size"] == (2304, 1296)
    assert pi.camera.__exit__.called


def test_a_missing_or_busy_pi_camera_is_never_opened(pi):
    with pytest.raises(PupildError, match=r"picamera:1: no such camera \(1 found\)"):
        next(frames("picamera:1"))
    pi.device.acquire.side_effect = RuntimeError("Device or resource busy")
    with pytest.raises(CameraError) as caught:
        next(frames("picamera"))
    assert caught.value.state == "busy"
    assert not pi.opener.called


def test_a_pi_camera_that_fails_once_open_calls_for_a_new_process(pi):
    pi.camera.start.side_effect = OSError("Cannot allocate memory")
    with pytest.raises(CameraError, match="Cannot allocate memory") as caught:
        next(frames("picamera"))
    assert caught.value.state == "hung"


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        ("ImportError('libcamera')", "another source"),
        ("ValueError('numpy.dtype size changed')", "apt's NumPy"),
    ],
)
def test_a_picamera2_that_cannot_be_imported_is_explained(tmp_path, monkeypatch, failure, advice):
    (tmp_path / "picamera2.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(PupildError, match=advice):
        next(frames("picamera"))


@pytest.mark.parametrize(
    ("source", "reason"), [("/dev/v4l/by-id/absent", "No such file"), ("/dev/null", "not a camera")]
)
def test_a_device_that_is_no_camera_is_named(source, reason):
    with pytest.raises(PupildError, match=f"{source}: {reason}"):
        next(frames(source))


def test_mjpeg_is_decoded_to_grey_and_a_damaged_frame_is_a_gap(monkeypatch):
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(FACE, cv2.COLOR_GRAY2BGR))[1].reshape(1, -1)
    capture = MagicMock()
    capture.set.side_effect = cv2.VideoCapture().set  # The real one is strict about types.
    capture.get.side_effect = lambda key: cv2.VideoWriter.fourcc(*"MJPG") if key == cv2.CAP_PROP_FOURCC else 0
    capture.read.side_effect = [(True, jpeg[:, 5:]), (True, jpeg), (False, None)]
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    monkeypatch.setattr(UsbCamera, "_check_device", lambda _: None)
    camera = frames("/dev/v4l/by-id/stand-in")
    frame = next(camera)
    assert frame.seq == 1 and np.abs(frame.image.astype(int) - FACE).mean() < 2
    with pytest.raises(PupildError, match="plugged in"):
        next(camera)
    assert capture.release.called


@pytest.mark.parametrize("as_one_row", [False, True], ids=["shaped", "as OpenCV 4.11 gives it"])
@pytest.mark.parametrize(
    ("tag", "pixels"),
    [
        ("GREY", FACE),
        ("YUYV", np.dstack([(FACE * (219 / 255) + 16.5).astype(np.uint8), np.full_like(FACE, 128)])),
        ("BGR3", np.dstack([FACE] * 3)),
    ],
)
def test_uncompressed_frames_become_grey(monkeypatch, tag, pixels, as_one_row):
    capture = MagicMock()
    capture.get.side_effect = {
        cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*tag),
        cv2.CAP_PROP_FRAME_HEIGHT: FACE.shape[0],
        cv2.CAP_PROP_FRAME_WIDTH: FACE.shape[1],
        cv2.CAP_PROP_POS_MSEC: 0,
    }.get
    capture.read.return_value = (
        True,
        np.append(pixels, np.zeros(64, np.uint8))[None] if as_one_row else pixels,
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    monkeypatch.setattr(UsbCamera, "_check_device", lambda _: None)
    assert np.abs(next(frames("/dev/v4l/by-id/stand-in")).image.astype(int) - FACE).max() <= 1
