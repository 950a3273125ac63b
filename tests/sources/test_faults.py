"""The real daemon and broker, with sources that vanish, change size, flash or freeze."""

import math
from itertools import chain, repeat

import cv2
import pytest

from bench.rig.service import Service
from edge.demo.face import Pose, render, with_noise
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

BY_BLINK = {"gaze.select_by": "blink"}


def save_faces(folder, *sizes):
    folder.mkdir(exist_ok=True)
    pictures = {width: render(Pose(), (width, height)) for width, height in sizes}
    for number, picture in enumerate(picture for picture in pictures.values() for _ in range(5)):
        cv2.imwrite(str(folder / f"{number}.pgm"), picture.image ^ number % 2)
    return pictures


def test_a_source_that_ends_is_missing_until_it_returns(tmp_path, broker, subscriber, start_daemon):
    save_faces(tmp_path / "faces", (320, 240))
    start_daemon(broker.url, tmp_path / "faces")
    before = subscriber.wait("pupils")["seq"]
    (tmp_path / "faces").rename(tmp_path / "away")
    assert "No such file" in subscriber.wait("state", camera="missing")["camera_detail"]
    subscriber.clear()
    subscriber.wait("event", event_type="heartbeat")
    (tmp_path / "away").rename(tmp_path / "faces")
    subscriber.wait("state", camera="ok")
    assert subscriber.wait("pupils", status="tracking")["seq"] > before


def test_pupils_are_right_in_each_size_that_a_source_gives(tmp_path, broker, subscriber, start_daemon):
    pictures = save_faces(tmp_path / "faces", (640, 480), (400, 300))
    start_daemon(broker.url, tmp_path / "faces")
    for width in pictures:
        subscriber.wait("pupils", lambda value, width=width: value["frame"]["width"] == width, count=10)
        subscriber.wait("info", frame={"width": width, "height": width * 3 // 4})
    for message in subscriber.values("pupils"):
        picture = pictures[message["frame"]["width"]]
        error = math.dist((message["left"]["x"], message["left"]["y"]), picture.left)
        assert error < 0.1 * math.dist(picture.left, picture.right)


class Scripted:
    """The demo's face at 20 FPS. `story` is a letter a frame: open, shut, or repeated; then it stays open."""

    def __init__(self, story, unlit=None):
        self.story, self.unlit = story, unlit

    def frames(self):
        return in_real_time(self._unpaced())

    def _unpaced(self):
        faces = {letter: render(Pose(closed=letter == "s")).image for letter in "os"}
        for seq, letter in enumerate(chain(self.story, repeat("o"))):
            if letter != "r":
                image = with_noise(faces[letter], seq)
            dark = self.unlit is not None and seq % 2
            yield Frame(cv2.convertScaleAbs(image, alpha=self.unlit) if dark else image, seq, seq / 20)


def long_blinks(subscriber, count):
    subscriber.wait("event", event_type="long_blink", count=count)
    return [event for event in subscriber.values("event") if event["event_type"] == "long_blink"]


def test_a_webcam_that_lights_every_other_frame_gives_each_long_blink(tmp_path, broker, subscriber):
    with Service(tmp_path, broker.url, Scripted(("o" * 30 + "s" * 20) * 2, unlit=0.01), BY_BLINK):
        assert [event["duration_ms"] for event in long_blinks(subscriber, 2)] == pytest.approx(
            [1000] * 2, abs=150
        )
    assert {state["camera"] for state in subscriber.values("state")} <= {"starting", "ok"}


def test_a_camera_that_freezes_in_a_blink_is_named_and_selects_nothing(tmp_path, broker, subscriber):
    with Service(
        tmp_path, broker.url, Scripted("o" * 30 + "ss" + "r" * 20 + "s" + "o" * 30 + "s" * 36), BY_BLINK
    ):
        assert "same picture" in subscriber.wait("state", camera="frozen")["camera_detail"]
        assert long_blinks(subscriber, 1)[0]["duration_ms"] == pytest.approx(1800, abs=150)
