from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as replace_field

from bench.gaze.simulator import Person, Posture, error_deg
from edge.gaze.calibration import Calibration
from edge.gaze.grid import grid_for
from edge.gaze.quality import assess, followed
from edge.gaze.settings import GazeSettings
from edge.protocol.state import Grid
from tests.gaze.stage import GRID, MIDDLE, look_at, sitting

STATED = GazeSettings(screen_width_mm=477, screen_height_mm=268)


def report(looks, settings=STATED):
    return assess(Calibration([looks], settings), settings)


def careless(spread, targets=GRID):
    """Each look is this far from its target."""
    person = Person()
    ways = np.exp(2.4j * np.arange(len(targets))) * spread
    return tuple(
        look_at(person, (x, y), really=(x + way.real, y + way.imag))
        for (x, y), way in zip(targets, ways, strict=True)
    )


@pytest.mark.parametrize(("errors", "grid"), [(0j, (16, 16)), (0.03 + 0.05j, (5, 3)), (0.5 + 0.1j, (1, 1))])
def test_a_button_is_six_errors_across(errors, grid):
    assert grid_for(errors) == Grid(*grid)


@pytest.mark.parametrize(("spread", "quality"), [(0, "good"), (0.09, "usable"), (0.22, "poor")])
def test_the_verdict_follows_the_error(spread, quality):
    assert report(careless(spread)).quality == quality


@pytest.mark.parametrize("targets", [GRID, GRID[::2], GRID[::8]], ids=len)
def test_a_stare_at_the_middle_is_refused(targets):
    person = Person()
    stared = Calibration([tuple(look_at(person, it, really=MIDDLE) for it in targets)], STATED)
    assert not followed(stared)
    assert assess(stared, STATED).quality == "poor"
    assert followed(Calibration([sitting(person, targets=targets)], STATED))


@pytest.mark.parametrize(
    ("looks", "advice"),
    [
        (sitting(Person()), "move_head"),
        ((look_at(Person(), GRID[0], really=(0.8, 0.7)), *sitting(Person())[1:]), "redo_targets"),
        (tuple(replace_field(look, lost=0.5) for look in careless(0.09)), "clear_view"),
        (sitting(Person(), Posture(yaw_deg=35), [MIDDLE]), "face_camera"),
        (sitting(Person(), targets=[MIDDLE]), "more_targets"),
        (careless(0.09), "move_closer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_advice_is_the_likeliest_cure(looks, advice):
    assert report(looks).advice == advice


@pytest.mark.parametrize(
    "sittings",
    [
        [sitting(Person())],
        [sitting(Person(), targets=GRID[:8:2])],
        [careless(0.09), careless(0.15, GRID[::8])],
        [tuple(look_at(Person(), (x, y), really=(max(x, 0.5), y)) for x, y in GRID)],
    ],
    ids=["good", "one of five skipped", "two poor targets added", "never left of the middle"],
)
def test_the_verdict_the_grid_and_the_stated_miss_agree(sittings):
    calibration = Calibration(sittings, STATED)
    said = assess(calibration, STATED)
    columns, rows = said.grid.columns, said.grid.rows
    assert said.grid == calibration.grid == Calibration(sittings[:1], STATED).grid
    assert columns == 1 or 1 / columns > 4 * said.error_x
    assert rows == 1 or 1 / rows > 4 * said.error_y
    assert (said.quality == "good") == (said.error < 0.05)
    assert said.quality == "poor" or said.error <= 0.2


def test_two_targets_are_usable_for_a_few_buttons():
    said = report(sitting(Person(), targets=[(0.2, 0.3), (0.8, 0.7)]))
    assert (said.quality, said.grid) == ("usable", Grid(2, 1))


def test_degrees_are_true_and_given_only_for_a_stated_screen():
    looks = careless(0.04)
    stated, unstated = report(looks), report(looks, GazeSettings())
    true_deg = np.median([error_deg(it.point, (it.x, it.y), Posture()) for it in stated.targets])
    assert stated.accuracy_deg == pytest.approx(true_deg, rel=0.2)
    assert report(sitting(Person(noise_px=0.24))).precision_deg > 2 * report(sitting(Person())).precision_deg
    assert (unstated.accuracy_deg, unstated.precision_deg) == (None, None)


def test_data_loss_counts_the_samples_with_no_usable_eye():
    samples = [Person().sample(target) for target in GRID]
    lost = [replace(sample, left=None, right=None) for sample in samples]
    assert assess(Calibration.fit(samples * 3 + lost, GRID * 4), STATED).data_loss == 0.25
