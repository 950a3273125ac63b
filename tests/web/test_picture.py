from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.demo.face import Pose, render
from edge.sample import Eye, Head, Outline, Sample
from edge.web.advice import advice, has_few_pixels
from edge.web.picture import picture


def face(x=320, y=240, distance=100, size_wh=(640, 480), **more):
    def eye(at):
        outline = Outline((at - 22, y), (at + 18, y), (at, y - 6), (at, y + 6))
        return Eye(at, y, 0.9, "refined", "open", 0.8, 0.0, outline)

    return Sample(0, *size_wh, "tracking", eye(x + distance / 2), eye(x - distance / 2), **more)


def brightest(jpeg):
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    rows, columns = np.nonzero(image > 128)
    return (columns.mean() + 0.5) / image.shape[1], (rows.mean() + 0.5) / image.shape[0]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_marks_fall_on_the_pupil_in_a_mirrored_picture(rotation, mirrored):
    image = np.zeros((1080, 1920), np.uint8)
    cv2.circle(image, (550, 300), 7, 255, -1)
    source = np.ascontiguousarray(np.rot90(image, rotation // 90))
    shown = picture(source, face(500, 300, size_wh=(1920, 1080)), rotation, mirrored)
    assert shown.left.place == pytest.approx(brightest(shown.jpeg), abs=0.002)
    assert shown.left.pupil == pytest.approx(brightest(shown.left.jpeg), abs=0.005)
    assert (shown.left.place[0] < 0.5) == mirrored


@given(
    size_wh=st.sampled_from([(1, 1), (2000, 1), (320, 240)]),
    x=st.floats(-500, 2500),
    y=st.floats(-500, 2500),
    colour=st.booleans(),
)
def test_a_lone_unrefined_eye_anywhere_gives_a_picture(size_wh, x, y, colour):
    image = np.zeros(size_wh[::-1] + (3,) * colour, np.uint8)
    shown = picture(image, Sample(0, *size_wh, "tracking", Eye(x, y, 0.5, "detected")), 0, False)
    assert shown.jpeg.startswith(b"\xff\xd8") and shown.right is None
    assert shown.left.pupil == (0.5, 0.5)


def changed(sample, side, **fields):
    return replace(sample, **{side: replace(getattr(sample, side), **fields)})


@pytest.mark.parametrize(
    ("level", "sample", "expected"),
    [
        (128, face(), []),
        (128, Sample(0, 640, 480, "no_face"), ["no_face"]),
        (5, Sample(0, 640, 480, "too_dark"), ["too_dark"]),
        (128, Sample(0, 640, 480, "too_far"), ["too_far"]),
        (30, face(), ["too_dark"]),
        (240, face(), ["too_bright"]),
        (128, face(distance=30), ["too_far"]),
        (128, face(distance=250), ["too_close"]),
        (128, face(y=60), ["aim_up"]),
        (128, face(y=420), ["aim_down"]),
        (128, face(x=540), ["aim_left"]),
        (128, face(x=540, mirrored=True), ["aim_right"]),
        (128, face(head=Head(40, 0, 0)), ["turned_away"]),
        (128, face(head=Head(0, 0, 40)), []),
        (128, face(head=Head(0, 0, -90)), ["on_its_side"]),
        (128, face(y=60, head=Head(0, 0, 177)), ["upside_down"]),
        (128, replace(face(), left=None), ["left_unseen"]),
        (128, changed(face(), "right", confidence=0.3), ["right_unseen"]),
        (128, changed(face(), "right", state="closed"), ["right_unseen"]),
        (128, changed(changed(face(), "left", state="closed"), "right", state="closed"), ["eyes_shut"]),
        (128, changed(changed(face(), "left", confidence=0.3), "right", confidence=0.3), ["eyes_unseen"]),
        (30, face(x=80, distance=30), ["too_dark", "too_far", "aim_right"]),
    ],
)
def test_advice(level, sample, expected):
    assert advice(np.full((480, 640), level, np.uint8), sample) == expected


def test_a_bright_window_does_not_hide_a_dark_face():
    image = np.full((480, 640), 255, np.uint8)
    image[140:380, 220:420] = 25
    assert advice(image, face()) == ["too_dark"]


@pytest.mark.parametrize(("x", "direction"), [(0.0, "aim_right"), (1.0, "aim_left")])
def test_half_a_face_is_told_from_none(x, direction):
    assert advice(render(Pose(x=x)).image, Sample(0, 640, 480, "no_face")) == ["cut_off", direction]


def test_a_closer_camera_is_advised_for_few_pixels():
    samples = Sample(0, 640, 480, "no_face"), face(distance=120), face(distance=60)
    assert list(map(has_few_pixels, samples)) == [False, False, True]
