"""Network cameras that send JPEGs, each in its own way, from a server on loopback."""

import hashlib
import threading
import time
from contextlib import ExitStack, closing, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.request import parse_http_list, parse_keqv_list

import numpy as np
import pytest

from bench.rig.waiting import until
from edge.demo.face import Pose, render, with_noise
from edge.sources import mjpeg
from edge.sources.feed import Feed
from edge.sources.settings import CameraSettings
from tests.sources.jpegs import DAMAGE, HARMLESS, encoded
from tests.sources.test_video import ffmpeg

FACE = render(Pose(), (320, 240)).image
MULTIPART = "multipart/x-mixed-replace;boundary=frame"
HEAD = b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
STREAMS = {
    "usual": (MULTIPART, lambda jpeg: [b"--frame\r\n" + HEAD % len(jpeg) + jpeg + b"\r\n"]),
    "ESP32": (MULTIPART, lambda jpeg: [HEAD % len(jpeg), jpeg, b"\r\n--frame\r\n"]),
    "no length": (MULTIPART, lambda jpeg: [b"--frame\n\n" + jpeg[:99], jpeg[99:-1], jpeg[-1:]]),
    "another boundary": (MULTIPART, lambda jpeg: [b"other\r\n" + HEAD % len(jpeg) + jpeg]),
    "FFmpeg's server": ("application/octet-stream", lambda jpeg: [b"--ffmpeg\r\n" + HEAD % len(jpeg) + jpeg]),
    "bare": ("video/x-motion-jpeg", lambda jpeg: [jpeg]),
}


@cache
def face(number):
    return encoded(with_noise(FACE, number))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        with suppress(ConnectionError):
            self.server.answer(self)

    def reply(self, body, kind="image/jpeg", status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def stream(self, style, picture):
        kind, pieces = STREAMS[style]
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for number in count():
            for piece in pieces(picture(number)):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            time.sleep(0.02)

    def log_message(self, *_):
        pass


@pytest.fixture
def camera():
    """Starts a server that answers as it is told, and gives a feed of it."""
    with ExitStack() as stack:

        def start(answer, login=""):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.answer = answer
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            source = f"http://{login}127.0.0.1:{server.server_port}/cgi-bin/vidéo?pwd=hunter2"
            return stack.enter_context(closing(Feed(CameraSettings(source=source))))

        yield start


def assert_sees_the_face(feed):
    for _ in range(4):
        frame = feed.next(20)
        assert frame and feed.state == "ok", feed.detail
        assert np.abs(frame.image.astype(int) - FACE).mean() < 4


def fault(feed):
    until(lambda: feed.next(0.05) is None and feed.state not in ("starting", "ok"))
    assert "hunter2" not in feed.detail
    return feed.state, feed.detail.partition(": ")[2]


@pytest.mark.parametrize("flaw", ["none", "a thumbnail"])
@pytest.mark.parametrize("style", STREAMS)
def test_a_stream_is_read_however_its_parts_are_marked(camera, style, flaw):
    assert_sees_the_face(camera(lambda it: it.stream(style, lambda n: HARMLESS[flaw](face(n % 8)))))


@pytest.mark.parametrize("flaw", HARMLESS)
def test_a_stream_with_a_harmless_flaw_is_read(camera, flaw):
    assert_sees_the_face(camera(lambda it: it.stream("usual", lambda n: HARMLESS[flaw](face(n % 8)))))


@pytest.mark.parametrize("style", ["usual", "no length"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_pictures_never_come_through(camera, style, damage):
    other = encoded(FACE[::-1])

    def picture(number):
        return DAMAGE[damage](other, 2000) if number % 4 == 3 else face(number % 8)

    feed = camera(lambda it: it.stream(style, picture))
    for _ in range(3):
        assert_sees_the_face(feed)


def test_an_idle_stream_is_read_but_hardly_decoded(camera, monkeypatch):
    decode, decoded, sent = mjpeg.Decoder.decode, count(), count()
    monkeypatch.setattr(mjpeg.Decoder, "decode", lambda *jpeg: (next(decoded), decode(*jpeg))[1])
    feed = camera(lambda it: it.stream("usual", lambda _: face(next(sent) % 64)))
    feed.idle = True
    until(lambda: feed.next(20).seq >= 12)
    assert next(sent) > 2 * next(decoded)


def test_a_snapshot_url_is_polled(camera):
    asked = count()
    feed = camera(lambda it: it.reply(face(next(asked) % 8)))
    assert_sees_the_face(feed)
    until(lambda: -feed.next(20).time_s + feed.next(20).time_s < 0.1)
    assert (feed.state, feed.mode) == ("ok", "JPEG snapshots")


@pytest.mark.parametrize("password", ["hunter2%40", "hunter2"])
def test_a_digest_login_is_answered(camera, password):
    asked = count()

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def answer(it):
        scheme, _, fields = it.headers.get("Authorization", "").partition(" ")
        said = parse_keqv_list(parse_http_list(fields)) if scheme == "Digest" else {}
        secret = md5("admin:cam:hunter2@")
        if said and said["response"] == md5(
            secret, "n", said["nc"], said["cnonce"], "auth", md5("GET", it.path)
        ):
            it.reply(face(next(asked) % 8))
        else:
            it.reply(b"", status=401, **{"WWW-Authenticate": 'Digest realm="cam", nonce="n", qop="auth"'})

    feed = camera(answer, f"admin:{password}@")
    if password == "hunter2":
        assert fault(feed) == ("missing", "no video (HTTP 401); check the login")
    else:
        for _ in range(2):
            assert_sees_the_face(feed)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((b"", "text/html", 404), "no video (HTTP 404); check the path"),
        ((face(0)[:2000],), "its answer holds no whole JPEG"),
        ((b"<html>Log in</html>", "text/html"), "no video; check the address, the path and the login"),
    ],
    ids=["absent", "cut short", "a page"],
)
def test_a_url_with_no_pictures_is_a_state_with_a_cause(camera, reply, cause):
    assert fault(camera(lambda it: it.reply(*reply))) == ("missing", cause)


def test_any_other_video_goes_to_ffmpeg(camera, tmp_path):
    (tmp_path / "raw").write_bytes(b"".join(with_noise(FACE, n).tobytes() for n in range(60)))
    raw = ("-f", "rawvideo", "-pix_fmt", "gray", "-s", "320x240", "-i", tmp_path / "raw")
    ffmpeg(*raw, "-pix_fmt", "yuv420p", "-preset", "ultrafast", tmp_path / "a.mkv")
    assert_sees_the_face(camera(lambda it: it.reply((tmp_path / "a.mkv").read_bytes(), "video/x-matroska")))
