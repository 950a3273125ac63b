from itertools import islice

import cv2
import numpy as np
import pytest

from edge.errors import PupildError
from edge.sources.choice import open_source
from edge.sources.feed import Feed
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time
from edge.sources.settings import CameraSettings


class Clock:
    def __init__(self):
        self.now_s = 100.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("edge.sources.playback.time", fake := Clock())
    return fake


def play(path, count, **settings):
    return list(islice(open_source(CameraSettings(source=str(path), **settings)).frames(), count))


def test_a_folder_loops_and_a_broken_image_is_a_gap_that_is_logged_once(tmp_path, clock, caplog):
    for shade in (1, 3):
        cv2.imwrite(str(tmp_path / f"{shade}.png"), np.full((8, 8), shade, np.uint8))
    (tmp_path / "2.png").write_text("broken")
    frames = play(tmp_path, 6, fps=10)
    assert [frame.seq for frame in frames] == [0, 2, 3, 5, 6, 8]
    assert [frame.image[0, 0] for frame in frames] == [1, 3] * 3
    assert [frame.time_s for frame in frames] == pytest.approx([100 + frame.seq / 10 for frame in frames])
    assert caplog.text.count("2.png") == 1


@pytest.mark.parametrize(("fps", "step_s"), [(None, 0.2), (50, 0.02)])
def test_a_video_loops_at_its_own_rate_or_the_one_set(tmp_path, clock, fps, step_s):
    writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (16, 16))
    for _ in range(3):
        writer.write(np.zeros((16, 16, 3), np.uint8))
    writer.release()
    frames = play(tmp_path / "a.avi", 7, fps=fps)
    assert [frame.seq for frame in frames] == list(range(7))
    assert np.diff([frame.time_s for frame in frames]) == pytest.approx(step_s)


def test_a_stall_builds_no_backlog_and_a_long_pause_is_cut(clock):
    frames = in_real_time(Frame(None, seq, time_s) for seq, time_s in enumerate([0, 0.1, 0.2, 60]))
    assert next(frames).time_s == 100
    clock.sleep(10)
    assert [frame.time_s for frame in frames] == pytest.approx([110, 110.1, 112.1])


@pytest.mark.parametrize("name", ["absent.mp4", "absent", "broken.jpg", "broken.mp4", "."])
def test_an_unreadable_source_is_an_error_at_once(tmp_path, name):
    (tmp_path / "broken.jpg").write_text("text")
    (tmp_path / "broken.mp4").write_text("text")
    with pytest.raises(PupildError, match=str(tmp_path / name)):
        Feed(CameraSettings(source=str(tmp_path / name)))
