import math
import threading
from dataclasses import replace

import pytest

from edge.gaze.calibration import Calibration
from tests.gaze.stage import GRID, HIDDEN, MIDDLE, NO, SHUT, YES

ZONES = [{"name": "yes", "x": 0, "y": 0, "width": 0.35, "height": 1}]


def miss(desk, target, **how):
    gaze = desk.look(target, 1.5, **how)[-1]
    assert gaze.calibrated
    return math.dist(gaze[:2], target)


def dwells(desk):
    desk.look(NO, 1)
    desk.look(YES, 2)
    return desk.selected() == [("dwell", "yes")]


def test_finish_reports_each_target_and_activates_the_profile(desk):
    assert not desk.look(YES, 1)[-1].calibrated
    report = desk.calibrate(profile="anna")
    assert [(target["x"], target["y"]) for target in report["targets"]] == GRID
    assert 0 < report["error"] < 0.05
    assert (desk.state.profile, desk.state.calibration, desk.state.profiles) == (
        "anna",
        "calibrated",
        ("anna",),
    )
    assert miss(desk, (0.3, 0.7)) < 0.05
    assert desk.last.place == pytest.approx((319.5, 300, 64), abs=3)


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
    assert desk.calibrate([], profile="anna", keep=True)["error"] == error
    assert desk.state.profile == "anna"


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda desk: desk.look(MIDDLE, 1, lids=HIDDEN), "no face"),
        (lambda desk: desk.look(MIDDLE, 1, lids=SHUT), "closed"),
        (lambda desk: desk.look(YES, 0.3) + desk.look(NO, 0.3), "keep moving"),
        (lambda desk: desk.no_frames(1), "no frames"),
        (lambda desk: desk.look(MIDDLE, 1, change=lambda sample: replace(sample, head=None)), "refiner"),
    ],
)
def test_collect_gives_the_reason_after_a_time_out(desk, meanwhile, reason):
    desk.ok("calibration/start", profile="anna")
    assert reason in desk.ask_looking("calibration/collect", MIDDLE, lambda: meanwhile(desk))["error"]


def test_a_waiting_collect_is_answered_when_it_is_overtaken(desk):
    desk.ok("calibration/start")
    first, second = (desk.send("calibration/collect", {"x": 0, "y": 0, "transaction": n}) for n in (1, 2))
    desk.ok("calibration/cancel")
    assert first.get(timeout=60)["transaction"] == 1
    assert "cancelled" in second.get(timeout=60)["error"]


@pytest.mark.parametrize("ending", ["cancel", "too few", "staring", "abandoned"])
def test_a_failed_or_abandoned_calibration_leaves_the_last_good_one(desk, tmp_path, ending):
    desk.calibrate(profile="anna")
    desk.ok("zones/set", zones=ZONES)
    saved = (tmp_path / "profiles/anna.json").read_bytes()
    desk.ok("calibration/start", profile="anna")
    for target in GRID if ending == "staring" else GRID[:4]:
        desk.ask_looking("calibration/collect", target, lambda: desk.look(MIDDLE, 0.25))
    if ending == "cancel":
        desk.ok("calibration/cancel")
    elif ending == "abandoned":
        desk.look(MIDDLE, 61)
    else:
        assert ("did not follow" if ending == "staring" else "5 targets") in desk.ask("calibration/finish")[
            "error"
        ]
    assert desk.state.calibration == "calibrated"
    assert dwells(desk)
    assert (tmp_path / "profiles/anna.json").read_bytes() == saved


def test_nothing_selects_during_a_calibration(desk):
    desk.calibrate()
    desk.ok("zones/set", zones=ZONES)
    desk.ok("calibration/start")
    assert desk.state.calibration == "calibrating"
    assert not dwells(desk)
    desk.shut(1)
    desk.look(MIDDLE, 1)
    assert desk.take("switch_armed", "long_blink") == []


def test_an_unnamed_calibration_is_never_written_and_ends_when_the_person_departs(desk, tmp_path):
    desk.calibrate()
    desk.leave(1)
    assert desk.state.calibration == "calibrated"
    desk.leave(3)
    assert desk.state.calibration == "none"
    assert list(tmp_path.iterdir()) == []


def test_the_named_profile_returns_after_a_guest(desk):
    desk.calibrate(profile="anna")
    desk.calibrate()
    assert desk.state.profile is None
    desk.leave(3)
    assert desk.state.profile == "anna"


def test_recentre_corrects_drift_and_takes_the_new_place_for_good(start):
    desk = start()
    assert "nothing to recentre" in desk.ask("recentre", {"x": 0.5, "y": 0.5})["error"]
    desk.calibrate(profile="anna")
    posture = desk.posture = replace(desk.posture, x_mm=200)
    anatomy = desk.person.anatomy = replace(desk.person.anatomy, kappa_deg=(4, 4))
    assert desk.state.in_place is False
    assert desk.ask_looking("recentre", MIDDLE)["data"]["shift"][1] > 0.1
    assert miss(desk, (0.6, 0.5)) < 0.06
    desk = start()
    desk.posture, desk.person.anatomy = posture, anatomy
    assert miss(desk, (0.6, 0.5)) < 0.06


def test_frames_and_the_off_switch_do_not_wait_for_a_fit(desk, monkeypatch):
    desk.calibrate()
    desk.ok("calibration/start", keep=True)
    fitting, release, fit = threading.Event(), threading.Event(), Calibration.fit

    def slow_fit(*arguments, **keywords):
        fitting.set()
        release.wait(60)
        return fit(*arguments, **keywords)

    monkeypatch.setattr(Calibration, "fit", slow_fit)
    replies = desk.send("calibration/finish")
    assert fitting.wait(60)
    assert miss(desk, YES) < 0.05
    desk.send("mode/set", {"mode": "paused"})
    assert desk.state.mode == "paused"
    release.set()
    assert replies.get(timeout=60)["status"] == "ok"
