"""The bars on real faces. A strict xfail is a bar that is not yet met, and has a floor beside it."""

import pytest

from bench.gaze.error import covered_later, held_out, later, median_error
from bench.gaze.sets import Sets
from bench.gaze.stories import days
from bench.player import grid
from edge import Calibration
from edge.errors import PupildError

SHORT = pytest.mark.xfail(strict=True, reason="see docs/background/benchmarks.md")


@pytest.fixture(scope="module")
def sittings(shared_data):
    sets = Sets(shared_data, shared_data / "targets36", shared_data, None)

    def named(name):
        try:
            return getattr(sets, name)
        except PupildError as missing:
            pytest.skip(str(missing))

    return named


@pytest.mark.parametrize(
    ("name", "bar"),
    [
        ("free_head", 0.075),
        ("tablet", 0.020),
        ("targets36", 0.031),
        pytest.param("targets36", 0.029, marks=SHORT),
    ],
)
def test_the_error_within_a_sitting(sittings, name, bar):
    assert median_error(held_out(sittings(name), Calibration.fit)) <= bar


@pytest.mark.parametrize("bar", [0.135, pytest.param(0.125, marks=SHORT)])
def test_the_error_in_a_later_sitting_on_a_phone(sittings, bar):
    assert median_error(later(sittings("phone"), Calibration.fit)) <= bar


@pytest.mark.parametrize(("right", "wrong"), [(0.8, 0.06), pytest.param(0.9, 0.01, marks=SHORT)])
def test_one_calibration_lasts_for_days_on_a_phone(sittings, right, wrong):
    results = days(sittings("phone"), grid(3, 3), learn=True)
    assert results["Right"] >= right * results.total()
    assert results["Wrong"] <= wrong * results.total()


@pytest.mark.parametrize(("name", "bar"), [("tablet", 0.05), ("phone", 0.13)])
def test_one_eye_carries_on_when_the_other_is_covered_in_mid_sitting(sittings, shared_data, name, bar):
    sittings(name)
    sets = Sets(shared_data, shared_data / "targets36", shared_data, None)
    assert median_error(covered_later(sets, name)) <= bar
