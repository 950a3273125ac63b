import math
import os
import subprocess

import cv2
import numpy as np
import pytest

from edge import Tracker
from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.sources.files import read_video

UPRIGHT = render(Pose(), (322, 240)).image


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


@pytest.fixture
def encode(tmp_path):
    def make(name, options="", image=UPRIGHT, frames=10):
        cv2.imwrite(str(tmp_path / "still.bmp"), cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
        source = ("-loop", 1, "-r", 10, "-i", tmp_path / "still.bmp")
        ffmpeg(*source, "-frames:v", frames, "-pix_fmt", "yuv420p", *options.split(), tmp_path / name)
        return tmp_path / name

    return make


def assert_upright(frames):
    assert frames
    for frame in frames:
        assert frame.image.shape == UPRIGHT.shape
        assert np.abs(frame.image.astype(int) - UPRIGHT).mean() < 4


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("два слова.MP4", ""),
        ("full range.mov", "-pix_fmt yuvj420p"),
        ("ten bits.mkv", "-pix_fmt yuv420p10le"),
        ("mjpeg.avi", "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p"),
        ("grey.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("bare.h264", ""),
        (os.fsdecode(b"latin-1 \xe9.mp4"), ""),
    ],
    ids=ascii,
)
def test_every_kind_of_video_gives_the_same_pixels_quietly(encode, capfd, name, options):
    frames = list(read_video(encode(name, options)))
    assert_upright(frames)
    assert [frame.seq for frame in frames] == list(range(10))
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phones_rotation_is_applied(encode, turns):
    path = encode("a.mp4", image=np.rot90(UPRIGHT, turns).copy())
    cosine, sine = [(0, 1), (-1, 0), (0, -1)][turns - 1]
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = (np.array([cosine, sine, 0, -sine, cosine]) << 16).astype(">i4").tobytes()
    path.write_bytes(data)
    assert_upright(list(read_video(path)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_keeps_each_frames_own_time(encode, name):
    path = encode(name, "-vf setpts=N*N -vsync vfr")
    assert [frame.time_s for frame in read_video(path)] == pytest.approx([n * n / 10 for n in range(10)])


def test_a_video_that_is_cut_short_gives_its_frames_and_then_an_error(encode):
    path = encode("a.avi", "-c:v mjpeg -q:v 2", frames=30)
    os.truncate(path, path.stat().st_size // 2)
    frames = []
    with pytest.raises(PupildError, match=r"damaged video: it ends at [01]\.\d s of 3\.0 s"):
        frames.extend(read_video(path))
    assert 3 < len(frames) < 20


@pytest.mark.parametrize("name", ["a.gif", "a.ts", "a.m2ts", "a.mjpeg"])
def test_a_cut_is_reported_in_formats_that_state_no_length(encode, name):
    path = encode(name, "-vf noise=c0s=9:c0f=t -strict unofficial")
    assert len(list(read_video(path))) >= 10
    os.truncate(path, path.stat().st_size * 3 // 4 | 1)
    frames = []
    with pytest.raises(PupildError, match="damaged video"):
        frames.extend(read_video(path))
    assert frames


@pytest.mark.parametrize("stored", ["161:240,setsar=2", "322:120,setsar=1/2"])
def test_an_anamorphic_video_gets_square_pixels(encode, stored):
    frame = next(read_video(encode("a.mp4", f"-pix_fmt yuv444p -vf scale={stored}")))
    assert frame.image.shape == UPRIGHT.shape
    found, true = (Tracker().process(image, 0).left for image in (frame.image, UPRIGHT))
    assert math.dist((found.x, found.y), (true.x, true.y)) < 1


def test_a_trimmed_clip_is_not_taken_for_a_damaged_one(encode, tmp_path):
    ffmpeg("-ss", 2, "-i", encode("a.mp4", frames=30), "-c", "copy", tmp_path / "b.mp4")
    assert len(list(read_video(tmp_path / "b.mp4"))) == 10


def test_a_video_that_changes_size_is_read_to_its_end(encode, tmp_path):
    parts = [encode("a.h264"), encode("b.h264", image=cv2.resize(UPRIGHT, None, fx=2, fy=2))]
    (tmp_path / "c.h264").write_bytes(b"".join(part.read_bytes() for part in [*parts, parts[0]]))
    frames = list(read_video(tmp_path / "c.h264"))
    assert len(frames) == 30
    for frame in frames:
        assert np.abs(cv2.resize(frame.image, UPRIGHT.shape[::-1]).astype(int) - UPRIGHT).mean() < 4


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [("a.mp4", b"not a video", "not a video"), ("a.y4m", b"YUV4MPEG2 W9000 H9000 F1:1\nFRAME\n", "limit")],
)
def test_a_refusal_names_the_cause(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PupildError, match=reason):
        next(read_video(tmp_path / name))
