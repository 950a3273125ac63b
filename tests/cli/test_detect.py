import json
import math
import os
import pty
import subprocess
import termios

import cv2
import numpy as np
import pytest

from edge.cli import main
from edge.demo.face import Pose, pose_at, render
from tests.rig.daemon import PUPILD, ROOT

FACE = render(Pose())


@pytest.fixture
def detect(capfd):
    def run(*arguments):
        code = main(["detect", *map(str, arguments)])
        out, err = capfd.readouterr()
        return code, [json.loads(line) for line in out.splitlines()], err

    return run


def save(path, image=FACE.image):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path


def save_video(path, pictures):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 25, (640, 480))
    for picture in pictures:
        writer.write(cv2.cvtColor(picture.image, cv2.COLOR_GRAY2BGR))
    writer.release()
    return path


def error(line, picture):
    worst = max(math.dist((line[s]["x"], line[s]["y"]), getattr(picture, s)) for s in ("left", "right"))
    return worst / math.dist(picture.left, picture.right)


def test_each_still_stands_alone_and_gets_a_line_found_or_not(tmp_path, detect):
    shifted = render(Pose(x=0.52))
    images = [FACE.image, shifted.image, FACE.image, np.full((1, 1), 128, np.uint8)]
    paths = [save(tmp_path / f"{number} é.png", image) for number, image in enumerate(images)]
    (tmp_path / "notes.txt").write_text("stray")
    code, lines, _ = detect(tmp_path)
    assert (code, [line["source"] for line in lines]) == (0, list(map(str, paths)))
    assert error(lines[0], FACE) < 0.05 and error(lines[1], shifted) < 0.05
    assert lines[2]["left"] == lines[0]["left"]
    assert (lines[3]["status"], lines[3]["left"]) == ("no_face", None)


def test_a_video_is_tracked_with_its_own_times(tmp_path, detect):
    pictures = [render(pose_at(seq / 25)) for seq in range(20)]
    code, lines, _ = detect(save_video(tmp_path / "a.mp4", pictures))
    assert (code, [(line["seq"], line["time"]) for line in lines]) == (0, [(n, n / 25) for n in range(20)])
    assert max(map(error, lines, pictures)) < 0.05


def test_a_48_megapixel_photo(tmp_path, detect):
    picture = render(Pose(), (8000, 6000))
    assert error(detect(save(tmp_path / "a.jpg", picture.image))[1][0], picture) < 0.05


def test_no_refine_gives_the_detector_alone(tmp_path, detect):
    (line,) = detect("--no-refine", save(tmp_path / "a.png"))[1]
    assert line["left"]["method"] in ("detected", "fused") and line["head"] is None


def test_broken_files_are_reported_and_the_rest_are_done(tmp_path, detect):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.jpg").write_text("text")
    names = ["broken.jpg", "absent.mp4", "empty", "x" * 300 + ".mp4"]
    good = save(tmp_path / os.fsdecode(b"caf\xe9.png"))
    code, lines, err = detect(*(tmp_path / name for name in names), good)
    assert (code, [line["source"] for line in lines]) == (1, [f"{tmp_path}/caf\\xe9.png"])
    assert all(err.count(f"pupild: {tmp_path / name}: ") == 1 for name in names)


def test_drawings_replace_nothing_and_mark_the_pupils(tmp_path, detect):
    inputs = [save(tmp_path / name) for name in ("a.jpg", "a.png", "other/a.jpg")]
    inputs.append(save_video(tmp_path / "other.mp4", [FACE] * 2))
    before = [path.read_bytes() for path in inputs]
    code, lines, _ = detect("--draw", tmp_path, tmp_path, tmp_path / "other")
    assert (code, len(lines), [path.read_bytes() for path in inputs]) == (0, 5, before)
    drawn = sorted(set(tmp_path.rglob("*.jpg")) - set(inputs))
    names = ["a-2.jpg", "a-3.jpg", "a-4.jpg", "other-2/000000.jpg", "other-2/000001.jpg"]
    assert drawn == [tmp_path / name for name in names]
    for path in drawn:
        blue, _, red = cv2.split(cv2.imread(str(path)).astype(np.float32))
        assert math.dist(np.argwhere(red - blue > 60).mean(axis=0)[::-1], FACE.left) < 4
        assert math.dist(np.argwhere(blue - red > 60).mean(axis=0)[::-1], FACE.right) < 4


def test_a_folder_that_cannot_hold_drawings_is_named(tmp_path, detect):
    path = save(tmp_path / "a.png")
    code, lines, err = detect("--draw", path, path)
    assert (code, lines) == (1, []) and f"cannot write drawings in {path}" in err


def test_a_terminal_gets_a_progress_bar_apart_from_the_results(tmp_path):
    inputs = [save(tmp_path / "a.png"), save_video(tmp_path / "b.mp4", [FACE] * 4)]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    results = subprocess.check_output([*PUPILD, "detect", *inputs], stderr=terminal, cwd=ROOT)
    assert b"0/5" in os.read(screen, 4096)
    assert len([json.loads(line) for line in results.splitlines()]) == 5
    os.close(screen)
    os.close(terminal)


def test_a_full_disk_is_one_line(tmp_path):
    command = [*PUPILD, "detect", save(tmp_path / "a.png")]
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    assert done.returncode == 1
    assert done.stderr.endswith("pupild: cannot write the results: No space left on device\n")
