import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.vision.fusion import fuse
from edge.vision.regions import Box, Region
from models.detector.labels import region_boxes
from models.examples import Example
from models.faces import OPEN, SHUT, Face, similarity
from models.mesh import head_angles

LIDS = np.array([(80, 50), (100, 42), (120, 50), (100, 58)], float)


def test_alpha_and_beta_set_p_and_the_outer_box():
    boxes = region_boxes(np.array([100.0, 50]), LIDS, alpha=3, beta=1.8125, extent=416)
    assert boxes[Region.P] == pytest.approx([96.88, 46.88, 103.12, 53.12])
    assert [*boxes[Region.UL][:2], *boxes[Region.LR][2:]] == pytest.approx([63.75, 35.5, 136.25, 64.5])


@given(st.floats(60, 140), st.floats(30, 70), st.floats(1, 5), st.floats(1, 2))
def test_every_cell_has_an_area_and_fusion_gives_the_pupil_back(x, y, alpha, beta):
    boxes = region_boxes(np.array([x, y]), LIDS, alpha=alpha, beta=beta, extent=416)
    assert (boxes[:, 2:] > boxes[:, :2]).all()
    fused = fuse([Box(region, *boxes[region]) for region in Region if region is not Region.P])
    assert ((fused.left + fused.right) / 2, (fused.top + fused.bottom) / 2) == pytest.approx((x, y))


def test_a_mirrored_face_swaps_its_eyes_and_turns_the_other_way():
    points = np.random.default_rng(0).normal(size=(40, 2))
    face = Face(points, np.array([10.0, 5, 3]), np.zeros(2), 60, (SHUT, OPEN))
    mirrored = face.warped(similarity(np.zeros(2), np.zeros(2), 2, 0, mirror=True))
    assert mirrored.lids[0] == pytest.approx(face.lids[1] * (-2, 2))
    assert (*mirrored.shut, *mirrored.head_deg, mirrored.size) == (OPEN, SHUT, -10, 5, -3, 120)


@given(st.floats(-3, 3), st.booleans())
def test_a_levelled_example_s_labels_stay_on_its_picture(roll, mirror):
    matrix = similarity(np.zeros(2), np.array([100, 100]), 1, roll, mirror=False)
    points = np.array([[(x, 0)] * 5 for x in (-30, 30)]) @ matrix[:, :2].T + matrix[:, 2]
    image = cv2.circle(np.zeros((200, 200), np.uint8), np.rint(points[0, 0]).astype(int).tolist(), 4, 255, -1)
    states = np.array([SHUT, OPEN]), np.zeros(2), np.zeros(2, bool)
    example = Example(image, points, np.array([10, 5]), *states, np.array([0.2, 0.1]))
    level = example.levelled(0, apart_px=40, size_wh=(80, 40), mirror=mirror)
    assert level.eyes == pytest.approx((20 + 20j, 60 + 20j))
    assert level.image[20, [20, 60]].tolist() == ([0, 255] if mirror else [255, 0])
    assert (level.shut[int(mirror)], level.gaze[0]) == (SHUT, -0.2 if mirror else 0.2)


def test_a_mesh_that_turns_its_nose_to_the_right_has_positive_yaw():
    mesh = np.random.default_rng(0).normal(size=(478, 3))
    mesh[1] = 0, 0, -3
    turns = [
        np.array([[np.cos(a), 0, np.sin(a)], [0, 1, 0], [-np.sin(a), 0, np.cos(a)]])
        for a in np.radians([20, -20])
    ]
    meshes = np.array([mesh @ turn for turn in turns])
    assert meshes[0, 1, 0] > 0
    assert head_angles(meshes) == pytest.approx(np.array([[20, 0, 0], [-20, 0, 0]]), abs=0.5)
