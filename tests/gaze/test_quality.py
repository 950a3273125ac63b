from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as replace_field

from bench.gaze.simulator import Person, Posture, error_deg
from edge.gaze.calibration import Calibration
from edge.gaze.quality import assess, grid_for, refusal
from edge.gaze.settings import GazeSettings
from edge.protocol.state import Grid
from tests.gaze.stage import FRESH, GRID, MIDDLE, look_at, sitting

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
    assert "did not follow" in refusal(stared)
    assert assess(stared, STATED).quality == "poor"
    assert refusal(Calibration([sitting(person, targets=targets)], STATED)) is None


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


def test_fresh_checks_count_toward_the_verdict():
    five, nine = (Calibration([sitting(Person(), targets=it)], STATED) for it in (GRID[::2], GRID))
    assert assess(five, STATED, sitting(Person(), targets=FRESH)).quality == "good"
    assert assess(nine, STATED).quality == "good"
    assert assess(nine, STATED, careless(0.2, FRESH)).quality != "good"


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
