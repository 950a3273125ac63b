"""Streams from a real RTSP server and an MJPEG server, both on loopback and behind a password."""

import base64
import math
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from unittest.mock import MagicMock
from urllib.parse import quote

import cv2
import numpy as np
import pytest

from bench.rig.broker import free_port
from bench.rig.waiting import until
from edge import Tracker
from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.sources import mjpeg
from edge.sources.choice import open_source
from edge.sources.feed import Feed
from edge.sources.settings import CameraSettings
from tests.sources.test_video import ffmpeg

FACE = render(Pose(), (320, 240))
PASSWORD = "hunter2@/#"
LOGIN = f"admin:{quote(PASSWORD, safe='')}@"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    cv2.imwrite(str(folder / "face.png"), FACE.image)
    options = "-t 4 -vf noise=c0s=6:c0f=t -pix_fmt yuv420p -g 15 -preset ultrafast -tune zerolatency"
    ffmpeg("-loop", 1, "-r", 15, "-i", folder / "face.png", *options.split(), folder / "short.mkv")
    ffmpeg("-stream_loop", 30, "-i", folder / "short.mkv", "-c", "copy", "-live", 1, folder / "long.mkv")
    return folder / "long.mkv"


@pytest.fixture
def rtsp(clip):
    """Starts a server, again on the same port if asked twice, and gives it with its URL."""
    port = free_port()
    command = ["/usr/bin/python3", Path(__file__).with_name("rtsp_server.py"), clip, str(port), PASSWORD]
    with ExitStack() as stack:

        def start():
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(server.kill)
            assert server.stdout.readline() == b"listening\n"
            return server, f"rtsp://{LOGIN}127.0.0.1:{port}/live"

        yield start


class Mjpeg(BaseHTTPRequestHandler):
    """Ten frames a second, each with its number as the level of its corner."""

    def do_GET(self):
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        ):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            for number in count():
                image = FACE.image.copy()
                image[:16, :16] = self.server.newest = number % 256
                data = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data)
                self.wfile.write(head + data + b"\r\n")
                time.sleep(0.1)

    def log_message(self, *_):
        pass


def assert_is_the_face(frame):
    left = Tracker().process(frame.image, 0).left
    assert math.dist((left.x, left.y), FACE.left) < 0.1 * math.dist(FACE.left, FACE.right)


def test_an_rtsp_stream_comes_back_after_a_stall_and_after_a_restart(rtsp, capfd):
    server, url = rtsp()
    with closing(Feed(CameraSettings(source=url, timeout_s=2))) as feed:
        assert_is_the_face(first := until(lambda: feed.next(0.1)))
        server.send_signal(signal.SIGSTOP)
        until(lambda: feed.next(0.1) is None and feed.state != "ok")
        assert feed.state == "missing" and feed.detail.startswith("rtsp://127.0.0.1:")
        server.send_signal(signal.SIGCONT)
        assert until(lambda: feed.next(0.1)).seq > first.seq
        server.kill()
        until(lambda: feed.next(0.1) is None and "no video" in feed.detail)
        rtsp()
        assert_is_the_face(until(lambda: feed.next(0.1)))
    assert capfd.readouterr() == ("", "")


def test_the_daemon_tracks_a_stream_and_never_tells_its_password(rtsp, broker, subscriber, start_daemon):
    server, url = rtsp()
    daemon = start_daemon(broker.url, url)
    subscriber.wait("pupils", status="tracking")
    server.kill()
    subscriber.wait("state", lambda state: "no video" in (state["camera_detail"] or ""))
    until(lambda: "no video" in daemon.log)
    assert "hunter2" not in daemon.log + repr([subscriber.values(topic) for topic in ("state", "info")])


def test_a_wrong_password_is_explained_and_not_shown(rtsp, capfd):
    url = rtsp()[1].replace("hunter2", "hunter3")
    with pytest.raises(PupildError, match=r"^rtsp://127.0.0.1:\d+: no video; check .* the login$"):
        next(open_source(CameraSettings(source=url)).frames())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("decoding_s", [0, 0.3])
def test_a_slow_reader_or_decoder_of_an_http_stream_gets_the_newest_frame(monkeypatch, decoding_s):
    decode = mjpeg.Decoder.decode
    monkeypatch.setattr(mjpeg.Decoder, "decode", lambda *jpeg: time.sleep(decoding_s) or decode(*jpeg))
    with ThreadingHTTPServer(("127.0.0.1", 0), Mjpeg) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = CameraSettings(source=f"http://{LOGIN}127.0.0.1:{server.server_port}/video")
        with closing(Feed(settings)) as feed:
            assert_is_the_face(until(lambda: feed.next(0.1)))
            start = server.newest
            until(lambda: server.newest > start + 20)
            assert feed.next(60).image[4, 4] > start + 10
        server.shutdown()


@pytest.fixture
def arrivals(monkeypatch):
    """Plays (time in the stream, time of arrival) pairs, and yields each frame's time and its age."""

    def play(pairs):
        pairs, now = iter(pairs), [0.0, 0.0]

        def grab():
            now[:] = next(pairs, ())
            return bool(now)

        capture = MagicMock(grab=grab, get=lambda key: now[0] * 1000 if key == cv2.CAP_PROP_POS_MSEC else 0)
        capture.retrieve.return_value = True, np.zeros((8, 8, 3), np.uint8)
        monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
        monkeypatch.setattr("edge.sources.stream.time", MagicMock(monotonic=lambda: now[1]))
        for frame in open_source(CameraSettings(source="rtsp://127.0.0.1/")).frames():
            yield frame.time_s, now[1] - frame.time_s

    return play


def test_frames_held_up_by_the_network_keep_their_times_and_the_stale_ones_are_dropped(arrivals):
    times_s = [time_s for time_s, _ in arrivals((n / 4, 100 + max(n / 4, 3 * (n > 4))) for n in range(14))]
    assert times_s == pytest.approx([100, 100.25, 100.5, 100.75, 101, 102.5, 102.75, 103, 103.25], abs=0.01)


def test_a_stream_that_cannot_be_kept_up_with_is_opened_afresh(arrivals):
    with pytest.raises(PupildError, match="the stream is late"):
        assert all(age_s <= 0.5 for _, age_s in arrivals((n / 30, n / 20) for n in range(1000)))


def test_a_stream_with_no_times_goes_by_arrival(arrivals):
    assert list(arrivals((0, n) for n in range(9))) == [(n, 0) for n in range(9)]


def test_a_camera_whose_clock_runs_slow_never_seems_late(arrivals):
    assert max(age_s for _, age_s in arrivals((n * 10, n * 10.002) for n in range(1000))) < 0.01


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@camera:554/live",
        "RTSP://admin:a@hunter2@camera:554/live",
        "rtsp://camera:554/user=admin&password=hunter2&channel=1",
        "http://camera:554/video.cgi?user=admin&pwd=hunter2",
    ],
)
def test_a_streams_name_and_key_hold_no_password(url):
    settings = CameraSettings(source=url)
    assert settings.name.endswith("://camera:554") and "hunter2" not in settings.key
    assert settings.key != CameraSettings(source=url + "2").key


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2/x@camera/live",
        "rtsp://admin:123#hunter2@camera",
        "rtsp://admin:hunter2",
        "rtsp://admin:[hunter2]@camera",
        "http://camera/?pwd=x@hunter2",
        " rtsp://admin:hunter2@camera",
        "rtps://admin:hunter2@camera",
        "rtsp:/admin:hunter2@camera",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_without_being_quoted(url):
    with pytest.raises(ValueError, match="rtsp://") as caught:
        CameraSettings(source=url)
    assert "hunter2" not in str(caught.value)
