"""Frozen, covered and flashing cameras, as the feed's reader meets them."""

import threading
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from bench.rig.waiting import until
from edge.demo.face import Pose, pose_at, render
from edge.sources.feed import Feed
from edge.sources.files import read_video
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time
from edge.sources.screening import Screening, is_repeat
from edge.sources.settings import CameraSettings
from tests.sources.test_video import ffmpeg

FACE = render(Pose(), (320, 240)).image
RANDOM = np.random.default_rng(0)


def noisy(image, sigma=2):
    return (image + RANDOM.normal(0, sigma, FACE.shape)).clip(0, 255).astype(np.uint8)


def play(images, **fields):
    """Whether each image passes, and the state after it, at 10 FPS."""
    screening = Screening(frozen_after_s=0.5)
    frames = (Frame(image, seq, seq / 10 * 1.001, **fields) for seq, image in enumerate(images))
    return [(screening.passes(frame), screening.state) for frame in frames]


def test_a_repeat_is_withheld_and_a_run_of_them_is_a_fault_until_the_picture_changes():
    changed = FACE.copy()
    changed[101, 7] ^= 1
    assert play([FACE.copy() for _ in range(8)] + [changed]) == (
        [(True, "ok")] + [(False, "ok")] * 4 + [(False, "frozen")] * 3 + [(True, "ok")]
    )


def through_h264(folder, images):
    (folder / "raw").write_bytes(np.array(images).tobytes())
    raw = ("-f", "rawvideo", "-pix_fmt", "gray", "-s", "320x240", "-r", 30, "-i", folder / "raw")
    ffmpeg(*raw, "-pix_fmt", "yuv420p", folder / "a.mp4")
    return read_video(folder / "a.mp4")


def test_a_freeze_shows_through_a_video_encoder(tmp_path):
    live = [noisy(render(pose_at(seq / 30), (320, 240)).image, 4) for seq in range(40)]
    screening = Screening(frozen_after_s=0.5)
    passed, states = [], []
    for frame in through_h264(tmp_path, live[:20] + live[19:20] * 45 + live[20:]):
        passed.append(screening.passes(frame))
        states.append(screening.state)
        if passed[-1]:
            screening.saw_face(frame.time_s)
    assert all(passed[:20] + passed[65:]) and "frozen" in states
    # The encoder sharpens the frozen picture at first. With a natural blink, that must make no long one.
    assert 0.3 + sum(passed[20:65]) / 30 < 0.6


def test_a_still_room_on_an_encoded_stream_is_no_frozen_camera_whoever_walks_through_it(tmp_path):
    room = [FACE.T.reshape(FACE.shape)] * 45
    frames = list(through_h264(tmp_path, room + [noisy(FACE) for _ in range(20)] + room))
    assert is_repeat(frames[40].image, frames[39].image)
    screening = Screening(frozen_after_s=0.5)
    assert [(screening.passes(frame), screening.state) for frame in frames] == [(True, "ok")] * 110


def test_a_face_that_is_found_in_a_repeated_picture_stops_it_from_passing():
    screening = Screening(frozen_after_s=0.5)
    assert all(screening.passes(Frame(FACE, seq, seq, lossy=True)) for seq in range(9))
    screening.saw_face(8, may_select=False)
    assert screening.passes(Frame(FACE, 9, 9, lossy=True))
    screening.saw_face(9)
    assert (screening.passes(Frame(FACE, 10, 10, lossy=True)), screening.state) == (False, "frozen")


def test_an_encoded_stream_that_has_not_changed_a_pixel_in_minutes_is_frozen():
    states = [state for _, state in play([FACE] * 3100, lossy=True)]
    assert (states[2900], states[-1]) == ("ok", "frozen")


def test_one_repeat_after_frames_were_passed_over_is_no_fault():
    screening = Screening(frozen_after_s=0.5)
    assert [screening.passes(Frame(FACE, seq, seq)) for seq in range(2)] == [True, False]
    assert screening.state == "ok"


def test_a_still_is_no_fault():
    assert play([FACE] * 50, may_repeat=True) == [(True, "ok")] * 50


@pytest.mark.parametrize(("level", "sigma"), [(0, 0), (12, 8), (110, 5), (255, 0)])
def test_a_blank_picture_is_a_covered_lens_but_a_passing_hand_is_not(level, sigma):
    results = play(
        [noisy(level, sigma) for _ in range(25)]
        + [noisy(FACE) for _ in range(5)]
        + [noisy(level, sigma) for _ in range(40)]
        + [FACE]
    )
    assert [state for _, state in results] == ["ok"] * 60 + ["covered"] * 10 + ["ok"]
    assert all(passed for passed, _ in results)


def test_a_dim_room_is_not_a_covered_lens():
    assert play(noisy(FACE * 0.1) for _ in range(50)) == [(True, "ok")] * 50


def test_a_faint_picture_with_a_face_in_it_is_not_blank():
    screening = Screening(frozen_after_s=0.5)
    for seq in range(50):
        assert screening.passes(Frame(noisy(FACE * 0.02), seq, seq / 10)) and screening.state == "ok"
        screening.saw_face(seq / 10)


@pytest.mark.parametrize("ambient", [0, 0.01, 0.4])
@pytest.mark.parametrize("lamp", ["10" * 30, "01" * 30, "1010100101011010", "100" * 9])
def test_the_unlit_frames_of_a_flashing_lamp_are_withheld(lamp, ambient):
    results = play(noisy(FACE * (1 if lit == "1" else ambient)) for lit in lamp)
    assert results[3:] == [(lit == "1", "ok") for lit in lamp[3:]]


def test_a_lamp_that_is_put_out_or_lit_loses_no_frame():
    assert all(passed for passed, _ in play(noisy(FACE * light) for light in ([1] * 9 + [0.2] * 9) * 2))


def test_the_feed_names_files_of_one_picture_frozen_and_keeps_giving_it(tmp_path):
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), FACE)
    with closing(Feed(CameraSettings(source=str(tmp_path), timeout_s=2))) as feed:
        assert feed.next(60)
        until(lambda: feed.next(0.1) and feed.state != "ok")
        assert all(feed.next(60).repeated for _ in range(9))
        assert (feed.state, feed.detail) == ("frozen", f"{tmp_path} keeps giving the same picture")
        cv2.imwrite(str(tmp_path / ".b.png"), FACE ^ 1)
        (tmp_path / ".b.png").replace(tmp_path / "b.png")
        until(lambda: feed.next(60) and feed.state == "ok")


def test_a_frozen_camera_gives_no_frames_and_is_not_taken_for_a_hung_one():
    camera = SimpleNamespace(frames=lambda: in_real_time(Frame(FACE, seq, seq / 30) for seq in count()))
    with closing(Feed(CameraSettings(timeout_s=2), camera)) as feed:
        assert feed.next(60)
        assert [feed.next(0.25) for _ in range(11)] == [None] * 11
        assert feed.state == "frozen"


def test_one_image_as_the_source_keeps_coming(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), FACE)
    with closing(Feed(CameraSettings(source=str(tmp_path / "a.png"), fps=100))) as feed:
        start_s = feed.next(60).time_s
        until(lambda: feed.next(60).time_s > start_s + 0.7)
        assert feed.state == "ok" and feed.next(60).repeated


def test_withheld_frames_are_not_counted_as_dropped():
    end = threading.Event()

    class Doubled:
        def frames(self):
            yield from (Frame(FACE ^ (seq // 2 % 2), seq, seq / 30) for seq in range(20))
            end.wait(60)

    with closing(Feed(CameraSettings(timeout_s=60), Doubled())) as feed:
        assert until(lambda: (frame := feed.next(0.1)) and frame.time_s == 18 / 30 and frame).seq == 9
        end.set()
