import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace as replace_field

from bench.gaze.simulator import Person, Posture
from edge.gaze.calibration import Calibration
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.zones import Zone
from tests.gaze.stage import (
    CHECK,
    GRID,
    MIDDLE,
    SHUT,
    YES,
    Stage,
    calibration,
    drifted,
    error,
    look_at,
    measurements,
    sitting,
)

TOP_LEFT, BOTTOM_RIGHT, _ = CHECK
ELSEWHERE = Posture(x_mm=220, yaw_deg=-15)


def checked(fitted, person, looks=CHECK, posture=None, **how):
    samples, _ = measurements(person, posture, looks, **how)
    return fitted.checked(samples, [target for target in CHECK for _ in range(6)])


def by_older_networks(looks):
    return tuple(replace_field(look, networks=None) for look in looks)


@given(st.floats(1.25, 12) | st.floats(-12, -1.25))
@settings(max_examples=15)
def test_a_check_takes_out_an_offset_of_any_size_above_its_noise(up_deg):
    person = drifted(Person(), up_deg)
    assert error(checked(calibration(), person), person) < 0.04


@pytest.mark.parametrize(
    "bar",
    [0.05, pytest.param(0.04, marks=pytest.mark.xfail(strict=True, reason="a degree passes for noise"))],
)
def test_it_leaves_little_of_a_smaller_one(bar):
    people = [drifted(Person(), quarters / 4) for quarters in range(-4, 5)]
    assert max(error(checked(calibration(), it), it) for it in people) < bar


def test_it_takes_out_some_gain_and_leaves_the_original_alone():
    def wider(point):
        return tuple(0.5 + 1.2 * (it - 0.5) for it in point)

    sample = Person(noise_px=0).sample(wider((0.9, 0.1)))
    assert checked(calibration(), Person(), map(wider, CHECK)).point(sample) == pytest.approx(
        (0.9, 0.1), abs=0.05
    )
    assert calibration().point(sample) == pytest.approx(wider((0.9, 0.1)), abs=0.03)


@pytest.mark.parametrize(
    "looks",
    [
        [MIDDLE] * 3,
        [BOTTOM_RIGHT, TOP_LEFT, MIDDLE],
        [TOP_LEFT, BOTTOM_RIGHT, BOTTOM_RIGHT],
        [TOP_LEFT, BOTTOM_RIGHT, (0.9, 0.5)],
        [MIDDLE, BOTTOM_RIGHT, MIDDLE],
        [(0.1, 0.5), (0.9, 0.5), MIDDLE],
        [(0.1, 0.9), (0.9, 0.1), MIDDLE],
    ],
)
def test_eyes_that_did_not_follow_the_steps_are_not_believed(looks):
    with pytest.raises(ValueError, match="did not follow"):
        checked(calibration(), Person(), looks)


@pytest.mark.parametrize(
    ("samples", "targets", "message"),
    [
        ([], [], "two targets"),
        (*measurements(Person(), targets=[MIDDLE]), "two targets"),
        (*measurements(Person(), targets=CHECK, lids=SHUT), "not seen"),
        (measurements(Person(), targets=CHECK)[0], CHECK, "18 samples for 3 targets"),
    ],
)
def test_bad_input_is_a_value_error(samples, targets, message):
    with pytest.raises(ValueError, match=message):
        calibration().checked(samples, targets)


@pytest.mark.parametrize(
    "held", [lambda x, _: (x, 0.5), lambda _, y: (0.5, y)], ids=["sideways", "up and down"]
)
def test_eyes_that_move_along_one_axis_are_judged_on_that(held):
    person = Person()
    fitted = Calibration([tuple(look_at(person, it, really=held(*it)) for it in GRID)], GazeSettings())
    assert sorted((fitted.grid.columns, fitted.grid.rows))[0] == 1 < fitted.grid.columns * fitted.grid.rows
    assert len(checked(fitted, person, [held(*it) for it in CHECK]).sittings) == 2
    with pytest.raises(ValueError, match="did not follow"):
        checked(fitted, person, [MIDDLE] * 3)


def test_a_look_that_is_within_its_own_noise_moves_next_to_nothing():
    person = Person(noise_px=0.5)
    fitted = Calibration.fit(*measurements(person, each=1))
    sample = person.sample(YES)
    after = fitted.recentred(look_at(Person(), really=(0.5, 0.5 + fitted.error / 2)).samples, MIDDLE)
    assert after.point(sample) == pytest.approx(fitted.point(sample), abs=0.01)


def test_a_recentre_keeps_what_the_check_before_it_found():
    person = drifted(Person(), 6)
    after = checked(calibration(), person).recentred(look_at(person).samples, MIDDLE)
    assert error(after, person) < 0.03


def test_a_calibration_by_other_networks_needs_a_check_and_learns_nothing_until_then():
    old = Calibration([by_older_networks(sitting(drifted(Person(network=False), 5)))], GazeSettings())
    stage = Stage(fitted=old)
    stage.pointer.selected(Zone("b", 0.3, 0.3, 0.5, 0.5))
    assert (old.needs_check, stage.pointer.learnt.hits) == (True, ())
    for mended in (checked(old, Person()), old.recentred(look_at(Person()).samples, MIDDLE)):
        assert not mended.needs_check
        assert error(mended) < 0.04 < 0.15 < error(old)


def test_a_sitting_by_other_networks_shifts_nothing_once_there_is_a_newer_one():
    old = by_older_networks(sitting(drifted(Person(), 5), ELSEWHERE))
    fitted, alone = (
        Calibration(it, GazeSettings()) for it in ([old, sitting(Person())], [sitting(Person())])
    )
    sample = Person().sample(YES, ELSEWHERE)
    assert (fitted.point(sample), len(fitted.homes)) == (alone.point(sample), 2)


def test_every_place_where_they_have_worked_counts_with_its_own_correction():
    moved = drifted(Person(), 4)
    fitted = checked(calibration(), moved, posture=ELSEWHERE)
    assert error(fitted, moved, posture=ELSEWHERE) < 0.05
    assert error(fitted) < 0.04


def test_checks_are_bounded_and_give_the_same_points_when_loaded(tmp_path):
    fitted, person = calibration(), drifted(Person(), 2)
    for x_mm in range(0, 240, 30):
        fitted = checked(fitted, person, posture=Posture(x_mm=x_mm))
    fitted.save(path := tmp_path / "anna.json")
    sample = person.sample(YES, Posture(x_mm=100))
    assert len(fitted.sittings) == 1 + THRESHOLDS.most_sittings
    assert Calibration.load(path).point(sample) == fitted.point(sample)
