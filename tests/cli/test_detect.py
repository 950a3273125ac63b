import csv
import io
import json
import math
import os
import pty
import signal
import subprocess
import termios
from pathlib import Path

import cv2
import msgspec
import numpy as np
import pytest

from bench.rig.daemon import PUPILD, ROOT
from edge import Calibration, Sample, Tracker
from edge.batch import workers
from edge.cli import main
from edge.demo.face import Pose, facing, pose_at, render
from edge.gaze.records import Look
from edge.gaze.settings import GazeSettings

FACE = render(Pose())


@pytest.fixture
def detect(capfd):
    def run(*arguments):
        code = main(["detect", *map(str, arguments)])
        out, err = capfd.readouterr()
        rows = csv.DictReader(io.StringIO(out)) if "--csv" in arguments else map(json.loads, out.splitlines())
        return code, list(rows), err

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


def test_a_file_that_cannot_be_tracked_or_followed_fails_alone(tmp_path, detect):
    save(tmp_path / "1.png", np.zeros((100, 40_000), np.uint8))
    (tmp_path / "2.png").symlink_to("2.png")
    (tmp_path / "loop").symlink_to("loop")
    good = save(tmp_path / "3.png")
    code, lines, err = detect(tmp_path)
    assert (code, [line["source"] for line in lines]) == (1, [str(good)])
    assert "1.png: over the limit" in err and "2.png: Too many levels" in err and len(err.splitlines()) == 2


def test_csv_has_the_same_values_as_json_and_empty_cells_for_the_unknown(tmp_path, detect):
    paths = save(tmp_path / "a.png"), save(tmp_path / "b.png", np.full((9, 9), 128, np.uint8))
    (line, _), (row, empty) = detect(*paths)[1], detect("--csv", *paths)[1]
    for part in ("left", "right", "head"):
        assert {name: row[f"{part}_{name}"] for name in line[part]} == {
            k: str(v) for k, v in line[part].items()
        }
        assert {empty[f"{part}_{name}"] for name in line[part]} == {""}
    assert (row["source"], row["width"], empty["status"]) == (str(paths[0]), "640", "no_face")


def test_file_names_stay_text_in_a_spreadsheet_and_still_open(tmp_path, detect, monkeypatch):
    monkeypatch.chdir(tmp_path)
    risky = ["=1+1.png", "+a.png", "-a.png", "@a.png", "\t=a.png", "007", "1.5", "1-2"]
    plain = ['a,"b";=c\n.png', "1.png", "顔.png"]
    for name in risky + plain:
        Path(name).write_bytes(cv2.imencode(".png", FACE.image[:9, :9])[1].tobytes())
    rows = detect("--csv", "--", *risky, *plain)[1]
    assert [row["source"] for row in rows] == [f"./{name}" for name in risky] + plain


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_rotation_gives_results_and_drawings_upright(tmp_path, detect, rotation):
    path = save(tmp_path / "a.png", np.rot90(FACE.image, rotation // 90))
    (line,) = detect("--rotation", rotation, "--draw", tmp_path, path)[1]
    assert error(line, FACE) < 0.05
    assert np.abs(cv2.imread(str(tmp_path / "a.jpg"), 0).astype(int) - FACE.image).mean() < 3


def test_a_profile_adds_gaze_to_frames_of_its_own_shape(tmp_path, detect):
    targets = [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]
    images = [render(Pose(look=facing(target))).image for target in targets]
    samples = [Tracker().process(image, 0) for image in images]
    Calibration.fit(samples, targets).save(profile := tmp_path / "me.json")
    paths = [
        save(tmp_path / f"{n}.png", image)
        for n, image in enumerate([*images[3::3], images[0] * 0, images[0][:400]])
    ]
    code, lines, err = detect("--profile", profile, *paths)
    for line, target in zip(lines, targets[3::3], strict=False):
        assert math.dist(line["gaze"].values(), target) < 0.15
    assert (code, [line["gaze"] for line in lines[2:]]) == (1, [None, None])
    assert err == f"pupild: {paths[3]}: no gaze: it is 640×400, and the profile's frames were 640×480\n"
    rows = detect("--csv", "--profile", profile, *paths)[1]
    assert [row["gaze_x"] for row in rows] == [str(line["gaze"]["x"]) for line in lines[:2]] + ["", ""]


@pytest.mark.parametrize(
    "bar", [0.05, pytest.param(0.01, marks=pytest.mark.xfail(strict=True, reason="this face moves by 0.04"))]
)
def test_a_profile_of_the_first_release_is_said_to_need_a_check_which_mends_it(tmp_path, detect, bar):
    """The file has that release's samples of these pictures."""
    targets = [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]
    samples = msgspec.json.decode((ROOT / "tests/cli/samples_v1.json").read_bytes(), type=list[Sample])
    sitting = [Look(*target, (sample,), 0) for sample, target in zip(samples, targets, strict=True)]
    (fitted := Calibration([tuple(sitting)], GazeSettings())).save(profile := tmp_path / "me.json")
    images = [render(Pose(look=facing(it))).image for it in targets]
    paths = [save(tmp_path / f"{index}.png", image) for index, image in enumerate(images)]
    code, _, err = detect("--profile", profile, *paths)
    assert code == 0 and err.count("needs a check") == 1

    check = [Tracker().process(images[index], 0) for index in (0, 8, 4)]
    fitted.checked(check, [targets[index] for index in (0, 8, 4)]).save(profile)
    _, lines, err = detect("--profile", profile, *paths)
    points = [list(line["gaze"].values()) for line in lines]
    assert np.hypot(*np.mean(np.subtract(points, list(map(fitted.point, samples))), axis=0)) < bar
    assert not err


def test_a_profile_of_the_first_release_opens(tmp_path, detect):
    code, (line,), _ = detect(
        "--profile", ROOT / "tests/control/state_v1/profiles/anna.json", save(tmp_path / "a.png")
    )
    assert code == 0 and all(map(math.isfinite, line["gaze"].values()))


@pytest.mark.parametrize(("content", "reason"), [(None, "No such file"), ("{}", "no usable calibration")])
def test_a_bad_profile_stops_it_before_any_output(tmp_path, detect, content, reason):
    if content:
        (tmp_path / "me.json").write_text(content)
    code, lines, err = detect("--csv", "--profile", tmp_path / "me.json", save(tmp_path / "a.png"))
    assert (code, lines) == (2, []) and reason in err and "me.json" in err


def test_several_processes_give_what_one_gives_in_the_same_order(tmp_path, detect, monkeypatch):
    monkeypatch.setattr(workers, "AHEAD_LINES", 2)
    for number in range(7):
        save(tmp_path / f"{number}.png", render(Pose(x=0.45 + number / 70)).image)
    save_video(tmp_path / "0a.mp4", [FACE] * 9)
    (tmp_path / "3.jpg").write_text("broken")
    one, three = (detect("--csv", "--jobs", jobs, tmp_path) for jobs in (1, 3))
    for row in one[1] + three[1]:
        del row["inference_ms"]
    assert one == three and (one[0], len(one[1])) == (1, 16)


def test_more_processes_are_started_only_for_enough_work(tmp_path, monkeypatch):
    monkeypatch.setattr(cv2, "getNumberOfCPUs", lambda: 4)
    image, video = str(save(tmp_path / "a.jpg", FACE.image[:9, :9])), tmp_path / "a.mp4"
    video.write_bytes(bytes(5_000_000))
    cases = [[], [image] * 9, [image] * 250, [image] * 9000, [str(video)], [str(video)] * 3]
    assert list(map(workers.worthwhile, cases)) == [1, 1, 2, 4, 1, 3]


@pytest.mark.parametrize("victim", ["parent", "worker"])
def test_when_one_process_is_killed_the_others_end(tmp_path, victim):
    command = [*PUPILD, "detect", "--jobs", "2", *[save(tmp_path / "a.jpg")] * 5000]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=ROOT) as parent:
        parent.stdout.readline()
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        os.kill(parent.pid if victim == "parent" else int(children[-1]), signal.SIGKILL)
        _, err = parent.communicate(timeout=60)  # It returns once every process has let go of the pipes.
    assert err == b"" if victim == "parent" else (parent.returncode, b"a worker has died" in err) == (1, True)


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


def test_a_full_disk_is_one_line(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [*PUPILD, "detect", save(tmp_path / "a.png")]
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    assert done.returncode == 1
    assert done.stderr.endswith("pupild: cannot write the results: No space left on device\n")
