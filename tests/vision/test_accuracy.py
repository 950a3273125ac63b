"""Fails if accuracy drops on the measuring sets."""

import cv2
import numpy as np
import pytest

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import still
from bench.accuracy.score import e_max, pupils_of, shares
from bench.robustness.stills import found_by_group, read_as_closed, read_in_infrared
from edge import Tracker
from edge.sources.files import list_folder, read_image, read_video

SHORT = pytest.mark.xfail(strict=True, reason="see docs/background/accuracy.md")
"""Marks a bar that is not yet met. A floor stands beside it."""


@pytest.mark.parametrize(
    ("options", "floors"),
    [
        ({}, (80, 98, 99.6, 99.6)),
        pytest.param({}, (83, 98.5, 99.6, 99.6), marks=SHORT),
        ({"refine": False}, (0, 85, 98, 99.3)),
        ({"model": "paper"}, (0, 0, 95, 95)),
    ],
)
def test_bioid(shared_data, options, floors):
    tracker, labels = Tracker(**options), read_labels(shared_data / "bioid")
    found = np.array([pupils_of(still(tracker, read_image(label.path))) for label in labels])
    reached = shares(e_max(found, np.array([label.pupils for label in labels]), remove_offset=True))
    assert all(share >= floor for share, floor in zip(reached, floors, strict=True)), reached


def test_empty_rooms_have_no_eyes(shared_data):
    tracker = Tracker()
    samples = [still(tracker, read_image(path)) for path in list_folder(shared_data / "backgrounds/val")]
    assert sum(sample.status == "tracking" for sample in samples) <= 1


@pytest.fixture(scope="module")
def groups(shared_data):
    return found_by_group(shared_data)


def test_no_group_of_faces_is_found_less_often_than_it_was(groups):
    for group, (every, facing) in groups.items():
        assert np.mean(every) >= 0.97, group
        assert np.mean(facing) >= 0.98, group


def test_the_groups_are_found_within_two_points_of_each_other(groups):
    assert np.ptp([np.mean(every) for every, _ in groups.values()]) <= 0.02 + 1e-9


@pytest.fixture(scope="module")
def closed(shared_data):
    return read_as_closed(shared_data)[1]


@pytest.mark.parametrize("most_open", [0.013, pytest.param(0.01, marks=SHORT)])
def test_shut_eyes_are_read_as_closed_and_open_ones_are_not(closed, most_open):
    assert np.mean(closed[False]) <= most_open
    assert np.mean(closed[True]) >= 0.95


def test_the_open_eyes_of_a_face_that_is_not_turned_far_are_seldom_read_as_closed(shared_data):
    assert np.mean(read_as_closed(shared_data, 30)[1][False]) <= 0.01


def test_eyes_behind_glare_are_tracked_as_guesses_and_never_closed(shared_data):
    tracker = Tracker()
    for label in read_labels(shared_data / "london/pupils.csv")[::3]:
        image, apart = read_image(label.path), abs(label.pupils[1] - label.pupils[0])
        glare, axes = image.copy(), (round(0.2 * apart), round(0.12 * apart))
        for pupil in label.pupils:
            cv2.ellipse(glare, (round(pupil.real), round(pupil.imag)), axes, 0, 0, 360, 255, -1)
        still(tracker, image)
        sample = tracker.process(cv2.addWeighted(glare, 0.85, image, 0.15, 0), 0.03)
        assert [(eye.state, eye.confidence < 0.5) for eye in (sample.left, sample.right)] == [
            ("open", True)
        ] * 2


@pytest.mark.parametrize("clip", ["two_people.gif", "three_people.gif"])
def test_two_people_s_eyes_are_never_paired(shared_data, clip):
    tracker = Tracker()
    samples = [
        tracker.process(frame.image, frame.time_s) for frame in read_video(shared_data / "video" / clip)
    ]
    pairs = [
        (sample.left.outline, sample.right.outline) for sample in samples if sample.left and sample.right
    ]
    assert pairs or "too_far" in {sample.status for sample in samples}
    for left, right in pairs:
        widths = [np.linalg.norm(np.subtract(eye.outer, eye.inner)) for eye in (left, right)]
        assert np.linalg.norm(np.subtract(left.inner, right.inner)) < 2.5 * max(widths)


def test_shut_eyes_are_read_as_closed_in_infrared(shared_data):
    if not (shared_data / "mrl").is_dir():
        pytest.skip("needs mrl")
    _, closed = read_in_infrared(shared_data / "mrl", every=20)
    assert np.mean(closed[True]) >= 0.9
    assert np.mean(closed[False]) <= 0.02
