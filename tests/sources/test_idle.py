"""With nobody there, a feed gives a few frames a second, and its source spends little on the rest."""

from contextlib import closing
from itertools import count, pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from bench.rig.waiting import until
from edge.sources import playback
from edge.sources.feed import Feed
from edge.sources.frame import Frame
from edge.sources.pace import IDLE_GAP_S
from edge.sources.settings import CameraSettings

FRAMES = 100


def picture(number):
    """Its number is the level of its corner."""
    image = np.tile(np.arange(64, dtype=np.uint8) * 3, (48, 1))
    image[:16, :16] = 2 * (number % FRAMES)
    return image


def folder(tmp_path):
    for number in range(FRAMES):
        cv2.imwrite(str(tmp_path / f"{number}.pgm"), picture(number))
    return Feed(CameraSettings(source=str(tmp_path)))


def video(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 30, (64, 48), False)
    for number in range(FRAMES):
        writer.write(picture(number))
    writer.release()
    return Feed(CameraSettings(source=str(tmp_path / "a.avi")))


def scripted(_, light=lambda seq: 1):
    frames = (Frame(picture(seq) // light(seq), seq, seq / 30) for seq in count())
    return Feed(CameraSettings(), SimpleNamespace(frames=lambda: playback.in_real_time(frames)))


@pytest.mark.parametrize("make", [folder, video, scripted])
def test_idle_frames_are_few_current_and_not_counted_as_dropped(tmp_path, make):
    with closing(make(tmp_path)) as feed:
        feed.idle = True
        until(lambda: feed.next(60).seq >= 8)
        frames = [feed.next(60) for _ in range(4)]
        for before, after in pairwise(frames):
            played_s = (int(after.image[0, 0]) - int(before.image[0, 0])) / 2 % FRAMES / 30
            assert after.time_s - before.time_s >= played_s - 0.01 > IDLE_GAP_S - 0.05
        assert frames[-1].seq - frames[0].seq < 6
        feed.idle = False
        until(lambda: -feed.next(60).time_s + feed.next(60).time_s == pytest.approx(1 / 30, abs=0.001))


def test_the_images_between_are_not_read(tmp_path, monkeypatch):
    read, read_image = [], playback.read_image
    monkeypatch.setattr(playback, "read_image", lambda path: read.append(path) or read_image(path))
    with closing(folder(tmp_path)) as feed:
        feed.idle = True
        until(lambda: feed.next(60).image[0, 0] >= 2 * 40)
    assert len(read) < 20


def test_an_idle_feed_never_settles_on_the_unlit_frames_of_a_flashing_camera():
    with closing(scripted(None, light=lambda seq: 1 + 9 * (seq % 2))) as feed:
        feed.idle = True
        until(lambda: feed.next(60).seq >= 3)
        assert all(feed.next(60).image.max() > 100 for _ in range(10))


def test_a_loop_as_long_as_the_idle_gap_is_not_taken_for_a_frozen_camera():
    frames = (Frame(picture(seq % 7), seq, seq / 30) for seq in count())
    source = SimpleNamespace(frames=lambda: playback.in_real_time(frames))
    with closing(Feed(CameraSettings(), source)) as feed:
        feed.idle = True
        until(lambda: feed.next(0.1) and feed.next(2).seq >= 14, timeout_s=10)
        assert feed.state == "ok"
