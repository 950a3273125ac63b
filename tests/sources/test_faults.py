"""The real daemon and broker, with files that vanish or change size."""

import math

import cv2

from edge.demo.face import Pose, render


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
