"""The renderer's parts, and with the mesh its labels. Needs numba, which `make lint` installs."""

import numpy as np
import pytest

pytest.importorskip("numba")

from edge import Tracker
from models.render.camera import Camera, head_axes, pixels_of
from models.render.eyeball import Eyeball, draw_eye, random_eyes
from models.render.glasses import draw_glasses, random_glasses, through_lens
from models.render.light import random_light
from models.render.maths import MISS, unit
from models.render.person import Person, Shot
from models.render.raster import rasterise

CAMERA = Camera((0.0, 0.0, 500.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), 2000 + 0j, 200 + 100j)
FLAT_LIGHT = random_light(np.random.default_rng(0))._replace(
    key_gain=0.0, fill_gain=0.0, sky=0.0, ambient=1.0
)
ROOM = np.zeros((128, 128), np.float32)


def centroid(weights):
    return np.array([(weights * axis).sum() for axis in np.indices(weights.shape)[::-1]]) / weights.sum()


def test_the_nearest_triangle_gives_a_pixel_its_values():
    corners = np.array([(0, 0), (8, 0), (0, 8)], float)
    points = np.vstack([np.column_stack([corners, [depth] * 3, corners[:, 0] * depth]) for depth in (1, 2)])
    pixels = rasterise(points, np.array([(0, 1, 2), (3, 4, 5)]), 9, 9)
    assert pixels[2, 3].tolist() == pytest.approx([1, 3])
    assert pixels[8, 8, 0] == MISS


def test_a_nose_turned_right_and_up_points_that_way_in_the_picture():
    right, up, _ = head_axes(0.3, 0.2) @ (0, 0, 1)
    assert (right, up) == pytest.approx((np.sin(0.3) * np.cos(0.2), np.sin(0.2)))


@pytest.mark.parametrize("axis", [(0, 0, 1), (0.4, 0, 1), (-0.2, -0.3, 1)])
def test_an_iris_is_drawn_where_its_label_says(axis):
    look = random_eyes(np.random.default_rng(0), 0.3, 0.6, 0.02)
    look = look._replace(wetness=0.0, lid_shade=0.0, corner_shade=0.0, iris_tone=0.0, pupil_tone=0.0)
    axis, origin = unit(tuple(map(float, axis))), (0.0, 0.0, 0.0)
    picture, depths = np.ones((200, 400), np.float32), np.full((200, 400), MISS / 2)
    ball, shadows = Eyeball(origin, axis, (0.0, 0.0, -9.0)), np.zeros((128, 128, 1), np.float32)
    draw_eye(
        picture, depths, (140, 40, 260, 160), ball, np.zeros((16, 3)), look, CAMERA, FLAT_LIGHT, shadows, ROOM
    )
    label = pixels_of(CAMERA, np.multiply(axis, look.radius - 1.6))
    assert centroid(picture < 0.15 * look.white_tone) == pytest.approx(label, abs=1)


def test_a_lens_moves_a_label_as_it_moves_the_picture():
    glasses = random_glasses(np.random.default_rng(0), np.array([(-31.0, 0, -25), (31, 0, -25)]))
    glasses = glasses._replace(power=0.15, glare=0.0, frame_opacity=0.0)
    picture = np.zeros((200, 400), np.float32)
    picture[99:102, 279:282] = 1
    draw_glasses(picture, np.zeros_like(picture), glasses, 0.3, CAMERA, FLAT_LIGHT, ROOM)
    label = through_lens(glasses, CAMERA, 280 + 100j)
    assert abs(label - (280 + 100j)) > 4
    assert centroid(picture) == pytest.approx((label.real, label.imag), abs=0.3)


@pytest.fixture(scope="module")
def person(render_data):
    return Person(render_data)


@pytest.mark.parametrize(
    "shot", [Shot(), Shot((0, 1), (60, -40, 450), 20, 5, 15), Shot(glare=0.05, roll_deg=-20)]
)
def test_the_tracker_finds_the_person_s_pupils_and_pose_where_they_were_drawn(person, shot):
    image, points = person.take(shot)
    sample = Tracker().process(image, 0)
    assert np.array([(eye.x, eye.y) for eye in (sample.right, sample.left)]) == pytest.approx(
        points[:, 0], abs=1.5
    )
    assert (sample.head.yaw_deg, sample.head.roll_deg) == pytest.approx((shot.yaw_deg, shot.roll_deg), abs=6)


def test_the_same_seed_gives_the_same_frame(person):
    first, again, other = (person.take(Shot(), seed=seed).image for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
