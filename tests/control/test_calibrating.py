"""Calibration as an app leads it, target by target."""

import math
from dataclasses import replace

import pytest

from tests.control.desk import GRID, HIDDEN, MIDDLE, NO, SHUT, YES, ZONES


def miss(desk, target):
    point = desk.look(target, 1.5)
    assert point.calibrated
    return math.dist((point.x, point.y), target)


def test_finish_reports_each_target_and_activates_the_profile(desk):
    assert not desk.look(YES, 1).calibrated
    report = desk.calibrate(profile="anna")
    assert [(target["x"], target["y"]) for target in report["targets"]] == GRID
    assert 0 < report["error"] == desk.state.calibration_error < 0.05
    state = desk.state
    assert (state.profile, state.calibration, state.profiles) == ("anna", "calibrated", ("anna",))
    assert (state.grid.columns, state.grid.rows) == tuple(report["grid"].values())
    assert miss(desk, (0.3, 0.7)) < 0.05
    assert desk.device.expected.places[0] == pytest.approx((319.5, 302, 64), abs=3)


def test_the_same_target_again_replaces_it(desk):
    desk.ok("calibration/start")
    desk.ask_looking("calibration/collect", GRID[0], lambda: desk.look(NO, 0.25))
    counts = [desk.ask_looking("calibration/collect", target)["data"]["targets"] for target in GRID]
    first = desk.ok("calibration/finish")["targets"][0]
    assert counts == list(range(1, 10))
    assert first["used"]
    assert first["error"] < 0.1


def test_a_calibration_can_be_kept_under_a_name(desk):
    error = desk.calibrate()["error"]
    desk.ok("profile/set", dwell_ms=1500)
    assert desk.calibrate([], profile="anna", keep=True)["error"] == error
    assert (desk.restart().state.profile, desk.state.preferences.dwell_ms) == ("anna", 1500)


@pytest.mark.parametrize("targets", [[MIDDLE], [(0.2, 0.3), (0.8, 0.7)]])
def test_one_or_two_targets_are_enough(desk, targets):
    desk.calibrate(targets)
    assert miss(desk, (0.3, 0.5)) < 0.1


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda desk: desk.look(MIDDLE, 1, lids=HIDDEN), "no face"),
        (lambda desk: desk.look(MIDDLE, 1, lids=SHUT), "closed"),
        (lambda desk: (desk.look(YES, 0.13), desk.look(NO, 0.13)), "keep moving"),
        (lambda desk: desk.no_frames(1), "no frames"),
        (lambda desk: desk.look(MIDDLE, 1, head=None), "refiner"),
    ],
)
def test_collect_gives_the_reason_after_a_time_out(desk, meanwhile, reason):
    desk.ok("calibration/start", profile="anna")
    assert reason in desk.ask_looking("calibration/collect", MIDDLE, lambda: meanwhile(desk))["error"]


def test_a_waiting_collect_is_answered_when_it_is_overtaken(desk):
    desk.ok("calibration/start")
    first, second = (desk.send("calibration/collect", {"x": 0, "y": 0, "transaction": n}) for n in (1, 2))
    desk.ok("calibration/cancel")
    assert first[0]["transaction"] == 1
    assert "cancelled" in second[0]["error"]


@pytest.mark.parametrize("ending", ["cancel", "too few", "staring", "abandoned"])
def test_a_failed_or_abandoned_calibration_leaves_the_last_good_one(anna, tmp_path, ending):
    saved = (tmp_path / "profiles/anna.json").read_bytes()
    anna.ok("calibration/start", profile="anna")
    for target in GRID if ending == "staring" else GRID[:4]:
        anna.ask_looking("calibration/collect", target, lambda: anna.look(MIDDLE, 0.25))
    if ending == "cancel":
        anna.ok("calibration/cancel")
    elif ending == "abandoned":
        anna.look(MIDDLE, 61)
    else:
        reason = "did not follow" if ending == "staring" else "5 targets"
        assert reason in anna.ask("calibration/finish")["error"]
    assert anna.state.calibration == "calibrated"
    assert anna.dwells()
    assert (tmp_path / "profiles/anna.json").read_bytes() == saved


def test_nothing_selects_during_a_calibration(anna):
    anna.ok("calibration/start")
    assert not anna.dwells()
    anna.collect(GRID[:1])
    anna.blink()
    assert anna.take("switch_armed", "long_blink") == []
    assert (anna.state.calibration, anna.state.blocked) == ("calibrating", "calibrating")


def test_a_long_blink_takes_the_switch_back_from_an_app_that_has_gone_quiet_and_loses_no_target(anna):
    anna.ok("calibration/start", profile="anna")
    anna.collect(GRID[:4])
    anna.look(MIDDLE, 2)
    anna.blink()
    anna.look(MIDDLE, 2)
    assert anna.selected() == []
    assert anna.dwells()
    anna.collect(GRID[4:])
    assert not anna.dwells()
    assert len(anna.ok("calibration/finish")["targets"]) == 9


def test_an_unnamed_calibration_is_never_written_and_ends_when_the_person_departs(desk, tmp_path):
    desk.calibrate()
    desk.ok("profile/set", dwell_ms=900)
    desk.leave(1)
    desk.look(MIDDLE, 1)
    assert desk.state.calibration == "calibrated"
    desk.leave(3)
    assert (desk.state.calibration, desk.state.preferences.dwell_ms) == ("none", 1000)
    desk.restart()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("paused", [False, True])
def test_the_next_visitor_inherits_no_calibration_and_no_dwell(desk, paused):
    desk.calibrate()
    desk.ok("zones/set", zones=ZONES)
    desk.look(MIDDLE, 1)
    desk.look(YES, 0.8)
    desk.ok("mode/set", mode="paused" if paused else "active")
    desk.leave(0, for_good=True)
    desk.ok("mode/set", mode="active")
    assert not desk.look(YES, 0.07).calibrated
    desk.look(YES, 2)
    assert (desk.state.calibration, desk.selected()) == ("none", [])


def test_a_guest_keeps_their_calibration_through_a_pause(desk):
    desk.calibrate()
    desk.ok("mode/set", mode="paused")
    desk.look(MIDDLE, 5)
    desk.ok("mode/set", mode="active")
    assert miss(desk, YES) < 0.05


def test_the_named_profile_returns_after_a_guest(anna):
    anna.calibrate()
    assert anna.state.profile is None
    anna.leave(3)
    assert anna.state.profile == "anna"


@pytest.mark.parametrize("name", ["anna", None])
def test_a_setting_that_is_changed_during_a_calibration_holds(anna, name):
    anna.ok("calibration/start", profile=name)
    anna.ok("profile/set", dwell_ms=3000)
    anna.collect()
    anna.ok("calibration/finish")
    assert anna.state.preferences.dwell_ms == 3000


def test_a_later_calibration_adds_a_sitting_and_both_places_count(anna):
    first = anna.posture
    anna.posture = replace(first, x_mm=200)
    anna.calibrate(profile="anna")
    for posture in (first, anna.posture):
        anna.posture = posture
        assert miss(anna.restart(), YES) < 0.06
        assert anna.state.in_place


def test_frames_and_the_off_switch_do_not_wait_for_a_fit(anna):
    anna.ok("calibration/start", keep=True, profile="anna")
    anna.hung = True
    replies = anna.send("calibration/finish")
    assert miss(anna, YES) < 0.05
    anna.send("mode/set", {"mode": "paused"})
    assert (anna.state.mode, replies) == ("paused", [])
    anna.hung = False
    anna.work()
    assert replies[0]["status"] == "ok"
