import subprocess
import sys

import cv2
import numpy as np
import pytest

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import _using_only
from bench.accuracy.score import MISSED, e_max, shares
from bench.peer import ROOT
from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.vision.regions import Region

HEADER = "image,right_x,right_y,left_x,left_y\n"


def test_the_worse_eye_counts_and_a_miss_fails():
    truth = np.array([(0, 100)] * 3, complex)
    found = np.array([(1, 104), (0, 100), MISSED])
    assert e_max(found, truth, remove_offset=False).tolist() == [0.04, 0, np.inf]
    assert shares(e_max(found, truth, remove_offset=False)) == pytest.approx([100 / 3, *[200 / 3] * 3])
    assert e_max(truth + 3 + 4j, truth, remove_offset=True).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "é 1.png,1.5,2,3,4",
        'Image,Right X,Right Y,Left X,Left Y,Note\né 1.png,１．５,2,3,4,"two\nlines"',
        "\ufeffImage; Right_X ;right_y;left_x;left_y;note\r\né 1.png;1,5;2;3;4;fine\r\n;;;;;\r\n",
        'My labels\n\nleft_x\tleft_y\tright_x\tright_y\timage\n3\t4\t1.5\t2\t"é 1.png"\n\n',
    ],
)
def test_a_csv_file_reads_however_a_spreadsheet_saved_it(text, tmp_path):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    (label,) = read_labels(tmp_path / "labels.csv")
    assert (label.path, label.pupils) == (tmp_path / "é 1.png", (1.5 + 2j, 3 + 4j))


@pytest.mark.parametrize("number", ["1,210.5", "1.210,5", "1\xa0210,5"])
def test_thousands_may_be_set_apart(number, tmp_path):
    (tmp_path / "labels.csv").write_bytes(f'{HEADER}a.png,"{number}",2,3,4'.encode())
    assert read_labels(tmp_path / "labels.csv")[0].pupils[0] == 1210.5 + 2j


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header"),
        (HEADER.encode(), "no labels"),
        (HEADER.encode("utf-16"), "UTF-8"),
        (f"{HEADER}a.png,1,2,x,4".encode(), "line 2.*'x'"),
        (f"{HEADER}a.png,1,5,2,3,4".encode(), "line 2: more fields"),
        (f"{HEADER}a.png,1,2,3,4\nTotal,1,2,3,4".encode(), "line 3: 'Total' is not the name of an image"),
        (f'{HEADER}a.png,"1,210",2,3,4'.encode(), "line 2: '1,210' may be in thousands"),
    ],
)
def test_a_bad_csv_file_is_explained(content, message, tmp_path):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(PupildError, match=message):
        read_labels(tmp_path / "labels.csv")


def test_the_command_scores_a_set_in_gi4e_s_layout(tmp_path):
    picture = render(Pose())
    for folder in ("images", "labels"):
        (tmp_path / folder).mkdir()
    cv2.imwrite(str(tmp_path / "images/001_01.png"), picture.image)
    points = [(x + dx, y) for x, y in (picture.left, picture.right) for dx in (18, 0, -18)]
    (tmp_path / "labels/image_labels.txt").write_text(
        "\t".join(map(str, ["001_01.png", *np.ravel(points), "\n"]))
    )
    command = [sys.executable, "-m", "bench", "accuracy", tmp_path, "--out", tmp_path / "out"]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    for row in ("default", "default, crops from true corners"):
        assert f"| {row} | 100.0 | 100.0 / 100.0 / 100.0 / 100.0 |" in report
    assert len(list((tmp_path / "out").glob("*.png"))) == 2


def test_a_row_that_withholds_boxes_finds_nothing_without_any():
    image = render(Pose()).image
    assert not np.isnan(_using_only("default", set(Region))(image, None)).any()
    assert np.isnan(_using_only("default", set())(image, None)).all()
