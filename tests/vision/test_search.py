"""Small, turned and very near faces are found, and the search keeps to its budget."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.faces import cost, search
from bench.faces.stage import Figure, demo_portrait, draw, film, track, wall
from bench.time.clips import swaying_face
from edge import Tracker
from edge.demo.face import with_noise
from edge.vision.detector import part_names
from edge.vision.looks import plan
from edge.vision.orientation import Area

FACE = Figure(demo_portrait(), 320, 240, 64)
CORNERS = list(product((50, 1230), (50, 660)))


@settings(max_examples=60)
@given(st.integers(200, 6000), st.integers(200, 6000), st.floats(0, 1), st.floats(0, 1), st.floats(16, 90))
def test_some_upright_look_holds_any_pair_of_eyes_at_a_size_that_the_detector_sees(width, height, x, y, size):
    left, top = x * (width - 1.5 * size), y * (height - size)
    assert any(
        view.roll == view.zoom == 1
        and 13.9 <= size * min(320 / area.width, 256 / area.height, 2) <= 170
        and area.holds(complex(left, top))
        and area.holds(complex(left + 1.5 * size - 1, top + size - 1))
        for area, view, _, glimpse in plan(Area(0, 0, width, height), 1, (320, 256))
        if not glimpse
    )


@pytest.mark.parametrize(("x", "y"), CORNERS)
def test_a_small_face_in_a_corner_is_found_in_a_still_and_on_video_within_two_seconds(x, y):
    face = replace(FACE, x=x, y=y, size=28)
    assert face.is_in(Tracker().process(draw(wall(search.HD), [face]), 0))
    assert face.is_in(track(film(lambda t: [face] * (t >= 0.5), 2.5, wall(search.HD)))[-1])


def test_a_small_face_is_found_in_a_twelve_megapixel_photograph():
    face = replace(FACE, x=3300, y=2400, size=80)
    assert face.is_in(Tracker().process(draw(wall((4000, 3000)), [face]), 0))


@pytest.mark.parametrize("roll_deg", [60, 90, 135, 180, -90])
def test_a_still_is_found_on_its_side(roll_deg):
    face = replace(FACE, roll_deg=roll_deg)
    sample = Tracker().process(draw(wall(), [face]), 0)
    assert face.is_in(sample)
    assert abs((sample.head.roll_deg - roll_deg + 180) % 360 - 180) < 8


def test_a_plain_still_takes_one_glimpse():
    runs = cost.measure([(draw(wall(), [replace(FACE, size=80)]), 0)], settle_s=0, live=False).runs
    assert (runs["glimpse"], runs["default"]) == ([1], [0])


@pytest.mark.parametrize("gap_s", [0, 1 / 30, 1])
@pytest.mark.parametrize("live", [False, True])
def test_a_run_of_photographs_is_tracked_with_no_reset(gap_s, live):
    faces = [
        replace(FACE, x=x, size=size) for x, size in ((150, 70), (480, 95), (160, 64), (470, 80), (200, 110))
    ]
    tracker = Tracker(live=live)
    samples = [tracker.process(draw(wall(), [face]), seq * gap_s) for seq, face in enumerate(faces)]
    assert all(map(Figure.is_in, faces, samples))


@pytest.mark.parametrize("live", [False, True])
def test_a_small_face_that_was_beside_the_user_from_the_start_is_found_within_a_second(live):
    user, small = replace(FACE, x=190, size=80), replace(FACE, x=500, size=30)
    assert small.is_in(track(film(lambda t: [small, user], 1, wall(), 30), Tracker(live=live))[-1].others[0])


def test_beside_a_face_that_is_followed_a_frame_runs_one_part_of_the_detector_at_most():
    parts = np.array(cost.measure(cost.crowd([demo_portrait()] * 2, wall(), 4), settle_s=0.1).detector_parts)
    assert parts.max() == 1


def test_beside_a_user_who_moves_the_detector_runs_seldom_and_a_badge_is_not_tried_over_and_over():
    spent = cost.measure(zip(swaying_face((640, 480)), np.arange(0, 8, 1 / 30), strict=False), 1)
    runs = spent.runs
    assert 0 < np.mean(spent.detector_parts) < 0.07
    assert np.mean(runs["refiner"]) < 1.03
    assert max(runs["refiner"]) <= 3


def test_a_room_in_which_everything_moves_runs_two_parts_a_frame_at_most_and_soon_far_fewer():
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (24, 32), np.uint8), (640, 480))
    parts = np.array(cost.measure(cost.panning(texture, 8), settle_s=0.01).detector_parts)
    assert parts.max() == 2
    assert parts[-60:].mean() < 0.55


@pytest.mark.parametrize("size", [80, 32])
def test_an_empty_room_is_idle_and_at_five_frames_a_second_a_newcomer_is_found_within_half_a_second(size):
    tracker, face, time_s, idle = Tracker(live=True), replace(FACE, x=450, size=size), 0, []
    while not face.is_in(tracker.process(with_noise(draw(wall(), [face] * (time_s > 8)), len(idle)), time_s)):
        idle.append(tracker.idle)
        time_s += 1 / 5 if tracker.idle else 1 / 30
        assert time_s < 8.5
    assert not tracker.idle
    assert len(idle) < 8 * 30 / 2


def test_eight_faces_run_the_networks_less_than_twice_as_often_as_one():
    one, eight = (cost.measure(cost.crowd([demo_portrait()] * count, wall(), 7)) for count in (1, 8))
    assert np.mean(eight.runs["refiner"]) < 2 * np.mean(one.runs["refiner"])
    assert np.mean(eight.detector_parts) < 0.06 * len(part_names("default"))


def test_real_faces_that_are_small_or_turned_are_found(shared_data):
    assert np.mean(search.found_in_stills(shared_data, 28, search.HD, every=5)) >= 0.9
    assert np.mean(search.found_when_turned(shared_data, 90, every=5)) >= 0.9
    assert np.mean(np.array(search.delays_s(shared_data, 28, 0, every=10)) <= 2) >= 0.9


def test_a_close_up_is_right_or_absent(shared_data):
    results = search.close_ups(shared_data)
    assert False not in results
    assert results.count(True) > 0.8 * len(results)
