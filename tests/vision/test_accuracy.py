"""Fails if accuracy drops on the measuring sets."""

import numpy as np
import pytest

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import still
from bench.accuracy.score import e_max, pupils_of, shares
from bench.robustness.stills import found_by_group
from edge import Tracker
from edge.sources.files import list_folder, read_image, read_video


@pytest.mark.parametrize(
    ("options", "floors"),
    [
        ({}, (80, 98, 99.6, 99.6)),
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


def test_no_group_of_faces_is_found_less_often_than_it_was(shared_data):
    for group, (every, facing) in found_by_group(shared_data).items():
        assert np.mean(every) >= 0.94, group
        assert np.mean(facing) >= 0.97, group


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
