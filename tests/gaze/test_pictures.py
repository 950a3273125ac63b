"""The demo's photograph, through the real tracker."""

from dataclasses import replace
from itertools import count

import pytest

from edge import Calibration, Tracker
from edge.demo import face
from edge.gaze.pointer import Pointer
from edge.gaze.quality import assess
from edge.gaze.settings import GazeSettings
from tests.gaze.stage import GRID, MIDDLE

SETTINGS = GazeSettings()
SHORT = pytest.mark.xfail(strict=True, reason="the eyes then measure just as in a look down")


@pytest.fixture
def see():
    tracker, frames = Tracker(), count()

    def see(target, length=4, change=lambda picture: None):
        picture = face.render(face.Pose(scale=1.15, look=face.facing(target)))
        change(picture)
        samples = [
            tracker.process(face.with_noise(picture.image, at := next(frames)), at / 8)
            for _ in range(length + 2)
        ]
        return [replace(it, alive=True) for it in samples[2:]]

    return see


def fitted(see, targets):
    return Calibration.fit(
        [it for target in targets for it in see(target)], [it for it in targets for _ in range(4)]
    )


def test_two_targets_are_usable(see):
    assert assess(fitted(see, [(0.2, 0.3), (0.8, 0.7)]), SETTINGS).quality == "usable"


def dusk(picture):
    picture.image[:] //= 3


def a_shadow_on_one_side(picture):
    picture.image[:, round(picture.left[0]) :] //= 3


def a_shadow_down_to_the_pupils(picture):
    picture.image[: round(picture.left[1]) + 2] //= 4


def a_cloth(picture):
    picture.image[round(picture.left[1]) + 3 :, round(picture.left[0]) - 40 :] = 220


@pytest.mark.parametrize(
    "change", [dusk, a_cloth, a_shadow_on_one_side, pytest.param(a_shadow_down_to_the_pupils, marks=SHORT)]
)
def test_what_moves_the_point_by_changing_how_the_eyes_look_stops_dwells_or_asks_for_a_check(see, change):
    pointer = Pointer(SETTINGS, SETTINGS.preferences, fitted(see, GRID))
    for sample in see(MIDDLE, 36):
        before = pointer.update(sample, blinking=False)
    assert (before.sure, pointer.changed) == (True, False)
    for sample in see(MIDDLE, 36, change):
        after = pointer.update(sample, blinking=False)
    assert pointer.changed or not after.sure or abs(after.point - before.point) < 0.1
