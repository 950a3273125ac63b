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
from edge.vision.looks import plan
from edge.vision.orientation import Area
from edge.vision.thresholds import Thresholds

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
        for area, view, *_ in plan(Area(0, 0, width, height), 1, (320, 256), Thresholds())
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


def test_no_frame_of_a_live_video_runs_the_detector_twice_or_beside_more_than_one_face():
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (24, 32), np.uint8), (640, 480))
    for frames in (cost.crowd([demo_portrait()] * 8, wall(), 4), cost.panning(texture, 4)):
        runs = cost.measure(frames, settle_s=0.01).runs
        detector, last = np.add(runs["default"], runs["glimpse"]), np.array(runs["gaze"])
        assert detector.max() == 1
        assert last[detector == 1].max() <= 1
        assert detector.mean() < 0.4


def test_beside_a_face_that_is_followed_a_frame_runs_half_of_the_detector_at_most():
    runs = cost.measure(cost.crowd([demo_portrait()] * 2, wall(), 4), settle_s=0.5).runs
    assert sum(runs["default-rest"]) > 2
    assert np.sum([runs[name] for name in ("default", "default-rest", "glimpse")], axis=0).max() == 1


def test_a_badge_that_looks_like_an_eye_is_not_tried_over_and_over_beside_the_user():
    runs = cost.measure(zip(swaying_face((640, 480)), np.arange(0, 12, 1 / 30), strict=False)).runs
    assert sum(runs["default-rest"]) > 4
    assert np.mean(runs["refiner"]) < 1.03
    assert max(runs["refiner"]) <= 3


def test_eight_faces_run_the_networks_less_than_twice_as_often_as_one():
    one, eight = (cost.measure(cost.crowd([demo_portrait()] * count, wall(), 7)).runs for count in (1, 8))
    assert np.mean(eight["refiner"]) < 2 * np.mean(one["refiner"])
    assert np.mean(eight["default"]) < 0.06


def test_real_faces_that_are_small_or_turned_are_found(shared_data):
    assert np.mean(search.found_in_stills(shared_data, 28, search.HD, every=5)) >= 0.9
    assert np.mean(search.found_when_turned(shared_data, 90, every=5)) >= 0.9
    assert np.mean(np.array(search.delays_s(shared_data, 28, 0, every=10)) <= 2) >= 0.9


def test_a_close_up_is_right_or_absent(shared_data):
    results = search.close_ups(shared_data)
    assert False not in results
    assert results.count(True) > 0.8 * len(results)
