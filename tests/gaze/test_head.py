import numpy as np
import pytest

from bench.gaze.wishes import middle_of
from bench.player import grid
from tests.gaze.stage import MIDDLE, NO, SHUT, YES, Stage, drifted


def moved(stage, **head):
    before = stage.look(MIDDLE, 2)[-1].point
    return stage.look(MIDDLE, 2, head=head)[-1].point - before


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("head", "way"),
    [({"yaw_deg": 8}, 1), ({"yaw_deg": -8}, -1), ({"pitch_deg": 6}, -1j), ({"pitch_deg": -6}, 1j)],
)
def test_with_no_calibration_the_point_goes_the_way_that_the_head_turns(mirrored, head, way):
    stage = Stage(mirrored=mirrored, fitted=None, pointer="head")
    assert moved(stage, **head) == pytest.approx(0.26 * way, abs=0.05)
    assert stage.aim.calibrated


def test_the_eyes_do_not_move_a_head_pointer_and_the_gain_scales_it():
    stage = Stage(pointer="head")
    assert abs(stage.look(YES, 1)[-1].point - stage.look(NO, 1)[-1].point) < 0.02
    assert moved(Stage(pointer="head", head_gain=2), yaw_deg=8) == pytest.approx(
        2 * moved(stage, yaw_deg=8), abs=0.03
    )


def test_the_dead_zone_holds_the_point_through_a_tremor():
    def spread(dead_zone_deg):
        stage = Stage(pointer="head", head_dead_zone_deg=dead_zone_deg)
        return np.std([stage.look(MIDDLE, 0.2, head={"yaw_deg": yaw})[-1].point for yaw in (1, -1) * 10])

    assert spread(2) < 0.002 < 0.01 < spread(0)


def test_noisy_angles_leave_the_point_steady():
    stage = Stage(pointer="head")
    stage.person.head_noise_deg = 1.5
    # As measured, they would scatter it by 0.07.
    assert np.std([aim.point for aim in stage.look(MIDDLE, 5)]) < 0.02


def test_the_head_selects_by_dwell_but_not_in_sleep():
    stage = Stage(fitted=None, pointer="head", zones=grid(3, 1))
    stage.look(MIDDLE, 2, head={"yaw_deg": 12})
    stage.look(MIDDLE, 8, head={"yaw_deg": -12}, lids=SHUT)
    assert stage.selected == ["2,0"]


def test_the_eyes_choose_the_place_and_the_head_reaches_small_buttons():
    zones = grid(10, 8)
    stage = Stage(10, pointer="gaze+head", zones=zones, learn_drift=False)
    stage.person, meant = drifted(stage.person, 2.5), [zones[index] for index in (12, 67, 28, 51, 35, 78)]
    for zone in meant:
        target, turn = middle_of(zone), 0j
        stage.look(target, 0.5)
        for _ in range(20):
            miss = complex(*target) - stage.aim.point
            turn += complex(18 * miss.real, -12 * miss.imag)
            stage.look(target, 0.1, head={"yaw_deg": turn.real, "pitch_deg": turn.imag})
    assert stage.selected == [zone.name for zone in meant]


@pytest.mark.parametrize("fps", [10, 30])
def test_eyes_that_move_on_to_the_next_small_button_take_the_point_with_them(fps):
    zones = grid(10, 5)
    stage = Stage(fps, pointer="gaze+head", zones=zones)
    for first in (21, 7, 43, 15):
        stage.look(middle_of(zones[first]), 0.5)
        stage.look(middle_of(zones[first + 1]), 2)
    assert stage.selected == [zones[first + 1].name for first in (21, 7, 43, 15)]


def test_a_head_that_relaxes_after_a_nudge_selects_nothing_more():
    zone = (zones := grid(10, 5))[27]
    stage = Stage(10, pointer="gaze+head", zones=zones)
    stage.person, target, pitch_deg = drifted(stage.person, 4), middle_of(zone), 0
    stage.look(target, 0.5)
    for _ in range(17):
        pitch_deg -= 12 * (target[1] - stage.aim.point.imag)
        stage.look(target, 0.1, head={"pitch_deg": pitch_deg})
    assert pitch_deg < -4
    for share in (0.7, 0.4, 0.2, *[0] * 25):
        stage.look(target, 0.1, head={"pitch_deg": share * pitch_deg})
    assert stage.selected == [zone.name]


@pytest.mark.parametrize("follows_deg", [0, 3])
def test_eyes_that_move_on_as_soon_as_they_have_selected_select_the_next_button(follows_deg):
    zones = grid(12, 6)
    stage = Stage(15, pointer="gaze+head", zones=zones)
    for step, zone in enumerate(zones[25:29]):
        for _ in range(45):
            if len(stage.selected) == step:
                stage.look(middle_of(zone), 1 / 15, head={"yaw_deg": follows_deg * step})
    assert stage.selected == [zone.name for zone in zones[25:29]]
