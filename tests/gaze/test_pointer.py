from dataclasses import astuple, replace
from statistics import median

import numpy as np
import pytest

from bench.gaze.simulator import Person, Posture
from bench.player import grid
from edge.gaze.calibration import Calibration
from edge.gaze.one_euro import OneEuro
from edge.gaze.settings import GazeSettings
from edge.sample import Outline
from tests.gaze.stage import FRESH, GRID, HIDDEN, MIDDLE, NO, SHUT, YES, Stage, calibration


def points(aims):
    return np.array([aim.point for aim in aims])


@pytest.mark.parametrize("fps", [6, 30, 60])
@pytest.mark.parametrize("jump", [0.2, 0.8j])
def test_the_filter_is_still_at_rest_and_follows_a_jump_within_100_ms(fps, jump):
    smooth, noise = OneEuro(), np.random.default_rng(0).normal(0, 0.01, (5 * fps, 2)) @ (1, 1j)
    rest = [smooth(point, index / fps) for index, point in enumerate(noise)]
    after = [smooth(jump, 5 + index / fps) for index in range(max(fps // 10, 1))]
    assert np.std(rest[fps:]) < 1.5 / fps**0.5 * noise.std()
    assert abs(after[-1] - jump) < 0.1 * abs(jump)


def test_more_smoothing_steadies_the_point_and_leaves_the_raw_one_alone():
    runs = [Stage(smoothing=smoothing).look(MIDDLE, 3) for smoothing in (0, 0.5, 1)]
    quick, usual, steady = (np.abs(np.diff(points(aims))).mean() for aims in runs)
    assert quick > 2 * usual > 4 * steady
    assert [aim.raw for aim in runs[0]] == [aim.raw for aim in runs[2]]


def test_the_pointer_does_not_jump_as_the_user_slows_to_click(seat):
    stage = seat()
    stage.look((0.3, 0.5), 1)
    approach = [aim for x in 0.6 - 0.3 * 0.5 ** np.arange(1, 8) for aim in stage.look((x, 0.5), 1 / 6)]
    rest = points(stage.look((0.6, 0.5), 2)).real
    assert np.diff(points(approach).real).min() > -0.02
    assert rest.std() < 0.01
    assert abs(rest - 0.6).max() < 0.04


@pytest.mark.parametrize(
    "head",
    [{"x_mm": 50}, {"y_mm": 10}, {"z_mm": 500}, {"yaw_deg": -10}, {"pitch_deg": 10}],
    ids=lambda head: next(iter(head)),
)
def test_the_point_does_not_drift_as_the_head_moves(seat, head):
    stage = seat()
    # Uncorrected, each of the shifts moves it by up to 0.19, and each turn by up to 0.36.
    assert median(stage.miss(target, head=head) for target in GRID[::2]) < 0.09


@pytest.mark.parametrize("lids", [(1, None), (None, 1), (0, 1)])
def test_the_point_does_not_jump_when_an_eye_drops_out_or_returns(seat, lids):
    stage = seat()
    # Since the calibration, the eyes have come to disagree: alone, each would be 0.1 out.
    stage.person.anatomy = replace(stage.person.anatomy, kappa_deg=(9, 1))
    before = stage.look(MIDDLE, 2)[-1].point
    aims = stage.look(MIDDLE, 1, lids=lids) + stage.look(MIDDLE, 1)
    assert np.abs((points(aims) - before).real).max() < 0.05


def test_a_wandering_eye_is_left_out_by_itself():
    person = Person()
    wander = person.rng.uniform(0, 1, (len(GRID), 2))
    looks = [(target, tuple(astray)) for target, astray in zip(GRID, wander, strict=True) for _ in range(6)]
    samples = [person.sample(target, left_target=astray) for target, astray in looks]
    stage = Stage(fitted=Calibration.fit(samples, [target for target, _ in looks]), zones=grid(3, 1))
    assert stage.miss(YES, 2, left_target=NO) < 0.06
    stage.look(NO, 3, lids=(1, None))
    assert stage.selected == ["0,0"]


@pytest.mark.parametrize("lids", [(0.5, 1), (1, 0.5), (0.7, 1)])
@pytest.mark.parametrize("onset_s", [0, 5])
def test_the_good_eye_carries_on_alone_when_a_lid_droops(seat, lids, onset_s):
    stage = seat(zones=grid(1, 2))
    stage.look((0.5, 0.75), 1)
    for share in np.linspace(0, 1, 2 * onset_s):
        stage.look((0.5, 0.75), 0.5, lids=tuple(1 + share * (np.array(lids) - 1)))
    stage.selected.clear()
    assert stage.miss((0.5, 0.25), 3, lids=lids) < 0.05
    assert stage.selected == ["0,0"]


def test_one_sample_with_a_half_shut_lid_goes_by_the_good_eye_too():
    assert calibration().point(Person(noise_px=0).sample((0.5, 0.25), lids=(0.5, 1))) == pytest.approx(
        (0.5, 0.25), abs=0.04
    )


@pytest.mark.parametrize("lids", [SHUT, HIDDEN])
def test_an_unknown_point_is_null_and_never_the_last_one(lids):
    assert {(aim.point, aim.raw, aim.sure) for aim in Stage().look(YES, 0.5, lids=lids)} == {
        (None, None, False)
    }


def test_a_face_that_appears_far_from_the_calibrated_place_gets_a_guess():
    stage = Stage()
    aim = stage.look(YES, 0.5, head={"z_mm": 380})[-1]
    assert (aim.calibrated, aim.in_place) == (False, False)
    assert stage.look(YES, 0.5)[-1].calibrated
    assert not stage.look(YES, 0.5, marks={"stranger": True})[-1].calibrated


def test_someone_who_leans_back_keeps_their_calibration_and_is_asked_for_a_check():
    stage = Stage()
    for z_mm in range(550, 800, 10):
        stage.look(MIDDLE, 0.1, head={"z_mm": z_mm})
    assert stage.miss(YES, 4, head={"z_mm": 800}) < 0.08
    assert (stage.aim.calibrated, stage.aim.in_place, stage.pointer.changed) == (True, True, True)


def test_a_place_from_which_they_have_selected_is_still_theirs_after_a_gap():
    stage = Stage(zones=grid(3, 2))
    for z_mm in range(550, 800, 10):
        stage.look(MIDDLE, 0.1, head={"z_mm": z_mm})
    stage.look((0.17, 0.25), 2, head={"z_mm": 800})
    stage.pointer.reset()
    assert stage.look(NO, 0.5, head={"z_mm": 800})[-1].in_place


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    "head",
    [{}, {"roll_deg": 45}, {"roll_deg": -90}, {"x_mm": 200, "yaw_deg": -15}, {"z_mm": 800, "yaw_deg": 10}],
)
def test_with_no_calibration_the_third_of_the_screen_is_right(head, mirrored):
    stage = Stage(mirrored=mirrored, fitted=None)
    aims = [stage.look((x, 0.5), 1, head=head)[-1] for x in (1 / 6, 3 / 6, 5 / 6)]
    assert [int(np.clip(3 * aim.point.real, 0, 2)) for aim in aims] == [0, 1, 2]
    assert not any(aim.calibrated for aim in aims)


def test_the_guess_follows_the_configured_camera_place():
    above, below = (Stage(fitted=None, camera_y=y).aim.point for y in (-0.05, 1.05))
    assert (below - above).imag == pytest.approx(1.1, abs=0.001)


def test_the_guess_counts_the_lens_unless_the_field_of_view_is_stated():
    # A lens of 102° shows at 550 mm what the simulated one of 60° shows at 1170 mm.
    far, stated = {"z_mm": 1170}, GazeSettings().through(102).camera_fov_deg
    usual, wide = (Stage(fitted=None, camera_fov_deg=fov).look(NO, 2, head=far)[-1] for fov in (None, stated))
    assert (usual.point.real - 0.5) / (wide.point.real - 0.5) == pytest.approx(2.05, abs=0.1)
    assert GazeSettings(camera_fov_deg=50).through(102).screen.fov_deg == 50


def test_a_dwell_waits_while_one_eye_is_rubbed_and_then_goes_by_the_other():
    stage = Stage(zones=grid(3, 1))
    stage.look(YES, 2, lids=(None, 1))
    assert (stage.selected, stage.selector.blocked) == ([], "eyes_hidden")
    stage.look(YES, 2.5, lids=(None, 1))
    assert (stage.selected, stage.selector.blocked) == (["0,0"], "look_away")


def test_an_eye_that_is_only_a_guess_neither_moves_the_point_nor_stops_the_other():
    stage = Stage(zones=grid(3, 1))
    seen = stage.person.sample(YES, stage.posture).left
    corners = [(x + 9, y - 7) for x, y in astuple(seen.outline)]
    patch = replace(seen, x=seen.x - 5, confidence=0.3, outline=Outline(*corners))
    assert stage.miss(YES, 6, marks={"left": patch}) < 0.05
    assert stage.selected == ["0,0"]


def test_what_covers_an_eye_misleads_the_network_and_the_roll_but_not_the_point():
    person, fitted = Person(), calibration()
    for target in FRESH:
        sample = person.sample(target, Posture())
        covered = replace(sample, left=None)
        misled = replace(covered, gaze=(0.3, 0.3), head=replace(sample.head, roll_deg=6))
        assert fitted.point(misled) == fitted.point(covered) == pytest.approx(target, abs=0.08)


def test_lids_that_sink_take_no_dwell_until_they_have_stayed_so_and_the_eyes_have_moved():
    stage, low = Stage(10, zones=grid(3, 1)), {"lids": (0.7, 0.7)}
    stage.look(YES, 3, **low)
    assert (stage.selected, stage.selector.blocked) == ([], "unsure")
    stage.look(YES, 120, **low)
    assert (stage.selected, stage.selector.blocked) == ([], "look_away")
    stage.look(MIDDLE, 0.7, **low)
    stage.look(YES, 2, **low)
    assert stage.selected == ["0,0"]
