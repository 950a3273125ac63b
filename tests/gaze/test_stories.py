"""What goes wrong for people who use gaze software, and must not here."""

import math
from dataclasses import replace
from statistics import median

import numpy as np
import pytest

from edge.gaze.calibration import Calibration
from tests.gaze.stage import GRID, HIDDEN, MIDDLE, NO, YES, measurements


def points(gazes):
    return np.array([(gaze.x, gaze.y) for gaze in gazes if gaze.x is not None])


def miss(gazes, target):
    return math.dist(np.median(points(gazes), axis=0), target)


def test_the_pointer_does_not_jump_as_the_user_slows_to_click(seat):
    stage = seat()
    stage.look((0.3, 0.5), 1)
    approach = [gaze for x in 0.6 - 0.3 * 0.5 ** np.arange(1, 8) for gaze in stage.look((x, 0.5), 1 / 6)]
    rest = points(stage.look((0.6, 0.5), 2))
    assert np.diff(points(approach)[:, 0]).min() > -0.02
    assert rest[:, 0].std() < 0.01
    assert abs(rest[:, 0] - 0.6).max() < 0.04


@pytest.mark.parametrize(
    "head",
    [{"x_mm": 50}, {"y_mm": 10}, {"z_mm": 500}, {"yaw_deg": -10}, {"pitch_deg": 10}],
    ids=lambda head: next(iter(head)),
)
def test_the_point_does_not_drift_as_the_head_moves(seat, head):
    stage = seat()
    # Uncorrected, each of the shifts moves it by up to 0.19, and each turn by up to 0.36.
    assert median(miss(stage.look(target, 0.7, head=head)[2:], target) for target in GRID[::2]) < 0.09


def test_one_look_corrects_what_drift_remains(seat):
    stage = seat()
    stage.person.anatomy = replace(stage.person.anatomy, kappa_deg=(4, 5))
    assert miss(stage.look(YES, 1), YES) > 0.05
    samples, _ = measurements(stage.person, stage.posture, [MIDDLE], 12)
    stage.engine.use(stage.engine.calibration.recentred(samples, MIDDLE), stage.engine.preferences)
    assert miss(stage.look(YES, 1), YES) < 0.05


def test_a_wandering_eye_is_left_out_by_itself(seat):
    stage = seat()
    wander = stage.person.rng.uniform(0, 1, (len(GRID), 2))
    looks = [(target, tuple(astray)) for target, astray in zip(GRID, wander, strict=True) for _ in range(6)]
    samples = [stage.person.sample(target, stage.posture, left_target=astray) for target, astray in looks]
    stage.engine.use(Calibration.fit(samples, [target for target, _ in looks]), stage.engine.preferences)
    stage.look(MIDDLE, 1)
    stage.look(YES, 2, left_target=NO)
    assert stage.selected() == [("dwell", "yes")]
    stage.look(NO, 3, left_target=NO, lids=(1, None))
    assert stage.selected() == []


@pytest.mark.parametrize("eye", ["auto", "right"])
def test_a_drooping_eye_does_not_spoil_selecting(seat, eye):
    stage = seat(eye=eye)
    stage.look(YES, 2, lids=(0, 1))
    stage.look(NO, 0.5, lids=(0, 1))
    stage.shut(1)
    stage.look(NO, 0.5, lids=(0, 1))
    assert stage.selected() == [("dwell", "yes"), ("long_blink", "no")]


def test_a_drooping_eye_does_not_click_while_the_good_one_is_hidden(seat):
    stage = seat()
    stage.look(MIDDLE, 1, lids=(0, 1))
    stage.look(MIDDLE, 1, lids=(0, None))
    stage.look(MIDDLE, 1, lids=(0, 1))
    assert stage.take("blink", "switch_armed", "long_blink") == []


@pytest.mark.parametrize(
    "away",
    [
        {"lids": HIDDEN},
        {"lids": (0, 0), "head": {"pitch_deg": -25}},
        {"lids": (0, None), "head": {"yaw_deg": 50}},
    ],
    ids=["unseen", "dropped", "turned"],
)
def test_a_dropped_or_turned_head_does_not_click(seat, away):
    stage = seat()
    stage.look(MIDDLE, 1.2, **away)
    stage.look(MIDDLE, 1)
    assert stage.take("switch_armed", "long_blink") == []


def test_someone_who_is_found_asleep_selects_nothing_by_stirring(seat):
    stage = seat()
    stage.leave(1)
    for shut_s in (3, 1, 1):
        stage.shut(shut_s)
        stage.look(MIDDLE, 0.7)
    assert stage.take("switch_armed", "long_blink") == []


def test_sleep_selects_nothing(seat):
    stage = seat()
    stage.look(YES, 0.6)
    stage.shut(10)
    for _ in range(4):
        stage.look(YES, 0.7)
        stage.shut(1.2)
    stage.shut(5)
    assert [event.event_type for event in stage.take("switch_armed", "long_blink", "dwell")] == [
        "switch_armed"
    ]
    stage.look(YES, 3)
    assert stage.selected() == []
    stage.shut(1)
    stage.look(YES, 0.5)
    assert stage.selected() == [("long_blink", "yes")]


@pytest.mark.parametrize(("threshold", "clicks"), [(None, 0), (0.6, 1)])
def test_someone_who_can_only_half_close_the_eyes_has_a_threshold_of_their_own(seat, threshold, clicks):
    stage = seat(closure_threshold=threshold)
    stage.look(MIDDLE, 1, lids=(0.45, 0.45))
    stage.look(MIDDLE, 1)
    assert len(stage.take("long_blink")) == clicks


@pytest.mark.parametrize("lapse", [{"target": NO}, {"target": YES, "lids": (0, 0)}], ids=["jerk", "blink"])
def test_an_involuntary_movement_does_not_break_a_dwell(seat, lapse):
    stage = seat()
    stage.look(YES, 0.85)
    stage.look(seconds=0.3, **lapse)
    assert stage.selected() == []
    stage.look(YES, 0.7)
    assert stage.selected() == [("dwell", "yes")]


def test_a_carer_can_pause_and_resume(seat):
    stage = seat()
    stage.look(YES, 0.8)
    stage.take()
    stage.engine.set_mode("paused")
    gazes = stage.look(NO, 2)
    stage.shut(1)
    gazes += stage.look(YES, 2)
    assert stage.events == []
    assert {(gaze.x, gaze.y) for gaze in gazes} == {(None, None)}
    stage.engine.set_mode("active")
    stage.look(YES, 2)
    assert stage.selected() == []
    stage.look(NO, 2)
    assert stage.selected() == [("dwell", "no")]
