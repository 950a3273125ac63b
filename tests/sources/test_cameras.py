"""What the VM's cameras cannot show: padded rows, a busy Pi camera, MJPEG, and other systems' webcams."""

import os
import re
import struct
import sys
import time
from contextlib import closing, nullcontext
from itertools import count, cycle
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from bench.rig.waiting import until
from edge import Tracker
from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.protocol.messages import Exposure
from edge.sources import picamera, v4l2
from edge.sources.choice import open_source
from edge.sources.feed import Feed
from edge.sources.frame import CameraError, Frame
from edge.sources.settings import CameraSettings
from tests.sources.test_sensor import V3, V3_LIMITS

FACE = render(Pose(), (300, 240)).image
REAL_CAPTURE = cv2.VideoCapture
MODULE_3 = {"Num": 0, "Model": "imx708_wide", "Id": "/base/soc/i2c0mux/i2c@1/imx708@1a"}
C920 = {
    "Num": 0,
    "Model": "HD Pro Webcam C920",
    "Id": "/base/scb/pcie@7d500000/pci@0,0/usb@0,0-1.3:1.0-046d:082d",
}
EXPOSURE_AUTO_PRIORITY, POWER_LINE_FREQUENCY = 0x009A0900 + 3, 0x00980900 + 24


def frames(source):
    return open_source(CameraSettings(source=source)).frames()


@pytest.fixture
def pi(monkeypatch):
    """A Camera Module 3 that changes the size asked of it, pads its rows and reuses its buffer."""
    stream = {"format": "YUV420", "size": (300, 240), "stride": 320}
    buffer = np.full((360, 320), 128, np.uint8)
    buffer[:240, :300] = FACE
    picamera2, libcamera, sensor_s = MagicMock(), MagicMock(), time.monotonic() - 0.02
    picamera2.Picamera2.global_camera_info.return_value = [MODULE_3]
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


def test_the_lens_is_known_before_the_camera_is_opened(pi):
    feed = Feed(CameraSettings())
    assert (feed.fov_deg, feed.state, pi.opener.called) == (pytest.approx(102), "starting", False)


def test_a_wide_lens_that_appears_after_the_start_asks_for_a_restart(pi):
    listed, pi.opener.global_camera_info.return_value = pi.opener.global_camera_info(), []
    source = open_source(CameraSettings(source="picamera"))
    pi.opener.global_camera_info.return_value = listed
    with pytest.raises(CameraError, match="another lens") as caught:
        next(source.frames())
    assert caught.value.state == "hung"


def test_a_pi_camera_tells_its_exposure(pi):
    pi.camera.capture_request().get_metadata.return_value |= {"ExposureTime": 20_000, "AnalogueGain": 2.04}
    next((source := open_source(CameraSettings())).frames())
    assert source.exposure == Exposure(20, 2, 0)


def test_a_pi_camera_is_told_to_expose_less_for_a_burnt_out_face(pi):
    request, sample = pi.camera.capture_request.return_value, Tracker().process(FACE, 0)
    pi.camera.capture_request.side_effect = lambda: time.sleep(0.01) or request
    with closing(Feed(CameraSettings())) as feed:
        assert feed.next(60)
        feed.expose_for(Frame(FACE // 4 + 190, 0, 0), sample)
        until(lambda: pi.camera.set_controls.call_args.args[0].get("ExposureValue", 0) < 0)
        assert feed.mode == "imx708_wide: 2304×1296, 10 bits, to 300×240 YUV420"


def test_a_missing_or_busy_pi_camera_is_never_opened(pi):
    with pytest.raises(PupildError, match=r"picamera:1: no such camera \(1 found\)"):
        next(frames("picamera:1"))
    pi.device.acquire.side_effect = RuntimeError("Device or resource busy")
    with pytest.raises(CameraError) as caught:
        next(frames("picamera"))
    assert caught.value.state == "busy"
    assert not pi.opener.called


def test_a_pi_camera_that_cannot_start_is_missing_for_a_while_before_it_asks_for_a_new_process(
    pi, monkeypatch
):
    pi.camera.start.side_effect = OSError("Cannot allocate memory")
    source, start_s = open_source(CameraSettings()), time.monotonic()
    for later_s, state in ((0, "missing"), (30, "missing"), (61, "hung")):
        monkeypatch.setattr(
            picamera, "time", SimpleNamespace(monotonic=lambda now_s=start_s + later_s: now_s)
        )
        with pytest.raises(CameraError, match="Cannot allocate memory") as caught:
            next(source.frames())
        assert caught.value.state == state
    assert pi.opener.call_count == 1


def test_a_pi_camera_that_fails_after_its_first_frame_asks_for_a_new_process_at_once(pi):
    next(camera := frames("picamera"))
    pi.camera.capture_request.side_effect = OSError("No such device")
    with pytest.raises(CameraError, match="No such device") as caught:
        next(camera)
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
    ("source", "reason"),
    [("/dev/v4l/by-id/absent", "No such file"), ("/dev/null", "not a camera"), ("997", "No such file")],
)
def test_a_device_that_is_no_camera_is_named(source, reason):
    with pytest.raises(PupildError, match=f"{source}: {reason}"):
        next(frames(source))


def capabilities(driver, bus, abilities=1):
    return struct.pack("16s32x32s8xI12x", driver.encode(), bus.encode(), abilities)


class Capture:
    """OpenCV's capture on a driver that has one pixel format, and `rates` for its sizes."""

    def __init__(self, tag, rates, pictures):
        self.rates, self.pictures, self.asked, self.controls, self.released = rates, iter(pictures), {}, {}, 0
        self.retrieved, self.fourcc = 0, cv2.VideoWriter.fourcc(*tag)

    def set(self, key, value):
        self.asked[key] = value
        return REAL_CAPTURE().set(key, value)  # It is strict about types.

    def get(self, key):
        size = min(self.rates, key=lambda size: abs(size[0] - self.asked[cv2.CAP_PROP_FRAME_WIDTH]))
        return {
            cv2.CAP_PROP_FOURCC: self.fourcc,
            cv2.CAP_PROP_FRAME_WIDTH: size[0],
            cv2.CAP_PROP_FRAME_HEIGHT: size[1],
            cv2.CAP_PROP_FPS: min(self.rates[size], self.asked[cv2.CAP_PROP_FPS]),
        }.get(key, 0)

    def read(self):
        picture = next(self.pictures, None)
        return picture is not None, picture

    def grab(self):
        found, self.grabbed = self.read()
        return found

    def retrieve(self):
        self.retrieved += 1
        return True, self.grabbed

    def isOpened(self):
        return True

    def release(self):
        self.released += 1

    def ioctl(self, device, request, argument):
        if request == 0xC008561C:
            self.controls.update([struct.unpack("Ii", argument)])
        return os.read(device, 104) or capabilities("uvcvideo", "usb-1.3")


@pytest.fixture
def plug_in(monkeypatch):
    def plug_in(tag, pictures, rates=None):
        capture = Capture(tag, rates or {FACE.shape[::-1]: 30}, pictures)
        monkeypatch.setattr(cv2, "VideoCapture", MagicMock(return_value=capture))
        monkeypatch.setattr("fcntl.ioctl", capture.ioctl)
        return capture

    return plug_in


def jpeg(restart_interval, padding):
    options = (cv2.IMWRITE_JPEG_RST_INTERVAL, restart_interval)
    data = cv2.imencode(".jpg", cv2.cvtColor(FACE, cv2.COLOR_GRAY2BGR), options)[1].tobytes()
    return re.sub(rb"(?=\xff[\xd0-\xd7\xd9])", bytes(padding), data)


@pytest.mark.parametrize(("restart_interval", "padding"), [(0, 0), (19, 0), (19, 3), (19, 9)])
def test_mjpeg_is_decoded_quietly_and_a_damaged_frame_is_a_gap(plug_in, capfd, restart_interval, padding):
    whole = jpeg(restart_interval, padding)
    holed = [whole[:start] + whole[start + 3060 :] for start in range(1000, len(whole) - 4000, 997)]
    sent = [whole[5:], whole[:-3000], *holed, whole]
    capture = plug_in("MJPG", [np.frombuffer(data, np.uint8)[None] for data in sent])
    camera = frames("/dev/null")
    frame = next(camera)
    assert frame.seq == len(sent) - 1 and np.abs(frame.image.astype(int) - FACE).mean() < 2
    with pytest.raises(PupildError, match="plugged in"):
        next(camera)
    assert capture.released and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("rates", "settings", "mode"),
    [
        ({(1280, 720): 60, (640, 480): 60}, {}, "1280×720 YUYV at 30 FPS"),
        ({(1280, 720): 10, (960, 540): 15, (640, 480): 30}, {}, "640×480 YUYV at 30 FPS"),
        ({(1280, 720): 10, (960, 540): 15, (640, 480): 15}, {}, "960×540 YUYV at 15 FPS"),
        ({(1280, 720): 10, (640, 480): 30}, {"fps": 10}, "1280×720 YUYV at 10 FPS"),
        ({(1280, 720): 10, (640, 480): 30}, {"size": (1280, 720)}, "1280×720 YUYV at 10 FPS"),
    ],
)
def test_a_webcam_gets_the_largest_size_that_is_fast_enough_and_holds_steady(plug_in, rates, settings, mode):
    capture = plug_in("YUYV", [np.zeros((720, 1280, 2), np.uint8)], rates)
    camera = open_source(CameraSettings(source="/dev/null", **settings))
    next(camera.frames())
    assert (camera.mode, capture.asked[cv2.CAP_PROP_AUTOFOCUS]) == (mode, 0)
    assert capture.controls == {EXPOSURE_AUTO_PRIORITY: 0, POWER_LINE_FREQUENCY: 1}


@pytest.mark.parametrize(("system", "backend"), [("darwin", cv2.CAP_ANY), ("win32", cv2.CAP_DSHOW)])
def test_a_laptops_webcam_opens_by_its_index(plug_in, monkeypatch, system, backend):
    plug_in("MJPG", [np.dstack([FACE] * 3)] * 20)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        image = next(frames("1")).image
        with pytest.raises(PupildError, match="by its index"):
            frames("/dev/video0")
    assert np.array_equal(image, FACE) and cv2.VideoCapture.call_args.args == (1, backend)


def test_a_webcam_that_stays_frozen_is_opened_afresh(plug_in):
    def pictures():
        for other in cycle([FACE, FACE ^ 1]):
            yield other if capture.released else FACE
            time.sleep(0.01)

    capture = plug_in("GREY", pictures())
    with closing(Feed(CameraSettings(source="/dev/null", timeout_s=1))) as feed:
        assert feed.next(60)
        until(lambda: feed.state == "frozen")
        assert feed.next(60) and feed.state == "ok"


@pytest.mark.parametrize("as_one_row", [False, True], ids=["shaped", "as OpenCV 4.11 gives it"])
@pytest.mark.parametrize(
    ("tag", "pixels"),
    [
        ("GREY", FACE),
        ("YUYV", np.dstack([(FACE * (219 / 255) + 16.5).astype(np.uint8), np.full_like(FACE, 128)])),
        ("BGR3", np.dstack([FACE] * 3)),
    ],
)
def test_uncompressed_frames_become_grey(plug_in, tag, pixels, as_one_row):
    plug_in(tag, [np.append(pixels, np.zeros(64, np.uint8))[None] if as_one_row else pixels])
    assert np.abs(next(frames("/dev/null")).image.astype(int) - FACE).max() <= 1


@pytest.fixture
def devices(tmp_path, monkeypatch):
    """A Pi 4's /dev with no webcam. Each file holds its answer to the kernel's query."""
    (tmp_path / "video0").write_bytes(capabilities("unicam", "platform:fe801000.csi", 0x20000001))
    (tmp_path / "video10").write_bytes(capabilities("bcm2835-codec", "platform:bcm2835-codec", 0x4000))
    (tmp_path / "video14").write_bytes(capabilities("bcm2835-isp", "platform:bcm2835-isp"))
    monkeypatch.setattr(v4l2, "DEVICES", tmp_path)
    monkeypatch.setattr("edge.sources.feed.RETRY_S", 0.01)
    return tmp_path


def add_webcam(devices):
    (devices / "video20").write_bytes(capabilities("uvcvideo", "usb-0000:01:00.0-1.3", 0x800000))
    (devices / "video21").write_bytes(capabilities("uvcvideo", "usb-0000:01:00.0-1.3"))


def live(pictures):
    for picture in cycle(pictures):
        time.sleep(0.01)
        yield picture


def test_with_no_setting_a_lone_usb_webcam_is_used_whenever_it_is_plugged_in(pi, devices, plug_in):
    pi.opener.global_camera_info.return_value = [C920]
    plug_in("GREY", live([FACE, FACE ^ 1]))
    with closing(Feed(CameraSettings())) as feed:
        until(lambda: feed.next(0.05) is None and feed.state == "missing")
        assert feed.detail == "no camera was found: plug in a USB camera, or check a Pi camera's ribbon cable"
        add_webcam(devices)
        assert np.abs(feed.next(60).image.astype(int) - FACE).max() <= 1
    assert cv2.VideoCapture.call_args.args[0] == str(devices / "video21") and not pi.opener.called
    assert Feed(CameraSettings()).settings.key == feed.settings.key != CameraSettings(source="picamera").key


def test_with_no_setting_a_pi_camera_comes_first_and_keeps_its_calibrations(pi, devices):
    pi.opener.global_camera_info.return_value = [MODULE_3, C920 | {"Num": 1}]
    add_webcam(devices)
    assert Feed(CameraSettings()).settings.key == "picamera:0 size=auto zoom=1"
    assert np.array_equal(next(frames("auto")).image, FACE)


def test_a_pi_camera_that_is_found_late_asks_for_a_restart(pi, devices, plug_in):
    plug_in("GREY", [])
    pi.opener.global_camera_info.return_value = []
    source = open_source(CameraSettings())
    pi.opener.global_camera_info.return_value = [MODULE_3]
    with pytest.raises(CameraError, match="has appeared") as caught:
        next(source.frames())
    assert caught.value.state == "hung"


def test_a_webcam_that_is_named_as_a_pi_camera_is_a_state_with_a_cause(pi):
    pi.opener.global_camera_info.return_value = [C920]
    with closing(Feed(CameraSettings(source="picamera"))) as feed:
        until(lambda: feed.next(0.05) is None and feed.state != "starting")
        assert feed.state == "missing" and "is a USB camera" in feed.detail


def test_a_broken_picamera2_is_named_only_if_there_is_no_webcam(devices, plug_in, monkeypatch):
    (devices / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(devices)
    plug_in("GREY", [FACE])
    with pytest.raises(PupildError, match=r"no camera was found.*apt's NumPy"):
        next(frames("auto"))
    add_webcam(devices)
    assert np.array_equal(next(frames("auto")).image, FACE)


def test_a_windows_webcam_is_timed_because_it_states_any_rate_that_it_is_asked_for(plug_in, monkeypatch):
    clock = SimpleNamespace(now_s=0.0, perf_counter=lambda: clock.now_s, monotonic=time.monotonic)

    def pictures():
        while True:
            clock.now_s += 1 / (10 if capture.asked[cv2.CAP_PROP_FRAME_WIDTH] > 640 else 30)
            yield np.dstack([FACE] * 3)

    capture = plug_in("YUY2", pictures(), {(1280, 720): 30, (640, 480): 30})
    with monkeypatch.context() as patch:
        patch.setattr("edge.sources.webcam.time", clock)
        patch.setattr(sys, "platform", "win32")
        next((camera := open_source(CameraSettings())).frames())
    assert camera.mode == "640×480 YUY2 at 30 FPS"


def test_an_idle_webcam_is_drained_but_only_a_few_frames_are_converted(plug_in):
    taken = count()
    capture = plug_in(
        "GREY", (picture for picture, _ in zip(live([FACE ^ n for n in range(64)]), taken, strict=True))
    )
    with closing(Feed(CameraSettings(source="/dev/null"))) as feed:
        feed.idle = True
        until(lambda: feed.next(60).seq >= 11)
    assert next(taken) > 2 * capture.retrieved
