"""The bars on real faces. A strict xfail is a bar that is not yet met, and has a floor beside it."""

from functools import cache

import pytest

from bench.gaze.checks import harm, later_sittings
from bench.gaze.error import covered_later, held_out, later, median_error
from bench.gaze.releases import RELEASES, errors, stored_by
from bench.gaze.sets import Sets
from bench.gaze.stories import days
from bench.player import grid
from edge import Calibration
from edge.errors import PupildError

SHORT = pytest.mark.xfail(strict=True, reason="see docs/background/gaze.md")


@pytest.fixture(scope="module")
def sets(shared_data):
    return Sets(shared_data, shared_data / "targets36", shared_data, None)


@pytest.fixture(scope="module")
def sittings(sets):
    def named(name):
        try:
            return getattr(sets, name)
        except PupildError as missing:
            pytest.skip(str(missing))

    return named


@pytest.fixture(scope="module")
def measured(sittings):
    """A floor and its bar share one measurement."""
    return cache(lambda measure, name, *how: measure(sittings(name), *how))


@pytest.mark.parametrize(
    ("name", "bar"),
    [
        ("free_head", 0.08),
        pytest.param("free_head", 0.075, marks=SHORT),
        ("tablet", 0.026),
        pytest.param("tablet", 0.020, marks=SHORT),
        ("targets36", 0.033),
        pytest.param("targets36", 0.029, marks=SHORT),
    ],
)
def test_the_error_within_a_sitting(measured, name, bar):
    assert median_error(measured(held_out, name, Calibration.fit)) <= bar


@pytest.mark.parametrize("bar", [0.155, pytest.param(0.125, marks=SHORT)])
def test_the_error_in_a_later_sitting_on_a_phone(measured, bar):
    assert median_error(measured(later, "phone", Calibration.fit)) <= bar


@pytest.mark.parametrize(
    ("name", "inside"), [("phone", 0.845), pytest.param("phone", 0.85, marks=SHORT), ("free_head", 0.85)]
)
def test_after_a_check_a_later_sitting_keeps_the_promise(measured, name, inside):
    after = measured(later_sittings, name)
    assert after.inside >= inside
    assert after.checked <= 0.115
    assert after.buttons >= 6
    assert after.refused <= 0.1


@pytest.mark.parametrize("bar", [0.001, pytest.param(0, marks=SHORT)])
@pytest.mark.parametrize("name", ["phone", "free_head"])
def test_stares_and_wrong_steps_are_not_believed(measured, name, bar):
    assert measured(later_sittings, name).believed <= bar


@pytest.mark.parametrize("name", ["phone", "tablet"])
def test_a_look_or_a_check_does_no_harm_in_a_sitting_that_was_right(sittings, name):
    assert max(harm(sittings(name))) <= 0.005


@pytest.fixture(scope="module")
def phone_days(sittings):
    return days(sittings("phone"), grid(3, 3))


@pytest.mark.parametrize(("right", "wrong"), [(0.85, 0.03), pytest.param(0.92, 0.01, marks=SHORT)])
def test_one_calibration_lasts_for_days_on_a_phone(phone_days, right, wrong):
    assert phone_days["Right"] >= right * phone_days.total()
    assert phone_days["Wrong"] <= wrong * phone_days.total()


@pytest.fixture(scope="module", params=RELEASES)
def behind(request, sets, sittings):
    """By how much a release's profiles of a set trail new ones, after one recentre."""

    @cache
    def of(name):
        new = [Calibration.fit(it.samples, it.targets) for it in sittings(name)]
        try:
            stored = stored_by(RELEASES[request.param], sets, name)
        except PupildError as missing:
            pytest.skip(str(missing))
        return errors(stored, sittings(name))[1] - errors(new, sittings(name))[1]

    return of


@pytest.mark.parametrize(
    ("name", "bar"), [("phone", 0.02), ("targets36", 0.045), pytest.param("targets36", 0.02, marks=SHORT)]
)
def test_after_one_recentre_a_profile_of_an_earlier_release_is_nearly_as_good_as_new(behind, name, bar):
    assert behind(name) <= bar


@pytest.mark.parametrize(("name", "bar"), [("tablet", 0.05), ("phone", 0.13)])
def test_one_eye_carries_on_when_the_other_is_covered_in_mid_sitting(sets, sittings, name, bar):
    sittings(name)
    assert median_error(covered_later(sets, name)) <= bar
