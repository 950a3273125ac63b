from dataclasses import replace

import pytest
from msgspec.structs import replace as replace_field

from bench.gaze.simulator import Person, Posture
from edge.gaze.calibration import Calibration
from edge.gaze.recentre import RecentreRefusedError
from edge.gaze.settings import GazeSettings
from edge.gaze.thresholds import THRESHOLDS
from tests.gaze.stage import MIDDLE, YES, Stage, calibration, drifted, error, look_at, sitting

ELSEWHERE = {"x_mm": 220, "yaw_deg": -15}


def test_one_look_corrects_what_drift_remains(seat):
    stage = seat()
    stage.person = drifted(stage.person, 3)
    assert stage.miss(YES) > 0.05
    stage.pointer.recentre(look_at(stage.person, MIDDLE, stage.posture))
    assert stage.miss(YES) < 0.04


@pytest.mark.parametrize("really", [(0.9, 0.5), (0.1, 0.5), (0.5, 0.9), (0.5, 0.1)])
@pytest.mark.parametrize("head", [{}, {"yaw_deg": 10}, {"y_mm": 100}])
def test_a_shift_that_the_pose_does_not_explain_is_refused_and_changes_nothing(really, head):
    stage = Stage()
    before = stage.pointer.calibration
    with pytest.raises(RecentreRefusedError, match="look at the target"):
        stage.pointer.recentre(look_at(stage.person, MIDDLE, Posture(**head), really=really))
    assert stage.pointer.calibration is before


def test_another_face_is_refused_even_when_it_asks_itself():
    look = look_at(Person())
    look = replace_field(look, samples=tuple(replace(sample, stranger=True) for sample in look.samples))
    with pytest.raises(RecentreRefusedError, match="user's face"):
        Stage().pointer.recentre(look, "gesture")


def test_there_is_nothing_to_recentre_with_no_calibration():
    with pytest.raises(RecentreRefusedError, match="no calibration"):
        Stage(fitted=None).pointer.recentre(look_at(Person()))


def test_the_person_can_recentre_alone_when_far_off():
    stage = Stage()
    stage.person = drifted(stage.person, 9)
    assert stage.miss(YES) > 0.35
    stage.pointer.recentre(look_at(stage.person), "gesture")
    assert stage.miss(YES) < 0.06


def test_a_sitting_by_the_first_models_shifts_nothing_once_there_is_a_newer_one():
    old = sitting(drifted(Person(network=False), 5), posture=Posture(**ELSEWHERE))
    assert Calibration([old], GazeSettings()).first_models
    fitted = Calibration([old, sitting(Person())], GazeSettings())
    assert not fitted.first_models
    assert list(map(fitted.shift, fitted.homes)) == [0, 0]


def test_every_place_where_they_have_worked_counts_with_its_own_shift():
    stage = Stage()
    at_home, stage.person = stage.person, drifted(stage.person, 4)
    assert stage.look(YES, 1, head=ELSEWHERE)[-1].in_place is False
    stage.pointer.recentre(look_at(stage.person, MIDDLE, Posture(**ELSEWHERE)))
    assert stage.miss(YES, head=ELSEWHERE) < 0.07
    stage.person = at_home
    stage.pointer.reset()
    assert stage.miss(YES) < 0.04
    assert stage.aim.in_place


def test_recentres_are_bounded_and_give_the_same_points_when_fitted_afresh():
    fitted, person = calibration(), Person()
    for x_mm in range(90, 390, 30):
        fitted = fitted.recentred(look_at(drifted(person, 2), MIDDLE, Posture(x_mm=x_mm)).samples, MIDDLE)
    sample = person.sample(YES, Posture(x_mm=100))
    assert len(fitted.sittings) == 1 + THRESHOLDS.most_recentres
    assert Calibration(fitted.sittings, fitted.screen).point(sample) == fitted.point(sample)
    assert error(fitted) < 0.04
