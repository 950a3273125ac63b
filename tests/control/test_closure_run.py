"""A person shows how they close their eyes."""

from dataclasses import replace

import pytest

from tests.control.desk import MIDDLE, SHUT

HALF, OPEN, BOTTOM = (0.45, 0.45), (1.0, 1.0), (0.5, 1.0)


def close(desk, seconds=1, lids=SHUT, pitch_deg=0, target=MIDDLE):
    """The page says that it shows the step, and the person shuts their eyes once."""
    if run := desk.state.run:
        desk.ok("calibration/shown", step=run.step)
    desk.look(target, 0.8)
    upright, desk.posture = desk.posture, replace(desk.posture, pitch_deg=pitch_deg)
    desk.look(target, seconds, lids=lids)
    desk.posture = upright
    desk.look(target, 0.4)


def show(desk, down=OPEN, **how):
    for step in range(3):
        assert (desk.state.run.step, desk.state.run.phase) == (step, "close")
        close(desk, **how)
    assert desk.state.run.phase == "look_down"
    close(desk, 1.5, down, target=BOTTOM)
    desk.look(MIDDLE, 2)


@pytest.mark.parametrize(
    ("how", "setting"),
    [
        ({}, "long_blink_min_ms"),
        ({"lids": HALF}, "closure_threshold"),
        ({"pitch_deg": -14}, "closure_head_deg"),
        ({"lids": (0, 1)}, "eye"),
    ],
)
def test_the_call_is_tried_with_no_alarm_and_then_works_for_real(anna, how, setting):
    before = anna.state.preferences
    anna.ok("closures/run")
    show(anna, **how)
    for count in range(5):
        run = anna.state.run
        assert (run.phase, run.count, run.needed, anna.state.preferences) == ("call", count, 5, before)
        close(anna, **how)
    assert (anna.state.run, anna.state.notice.code, anna.call.active) == (None, "closures_set", False)
    assert getattr(anna.restart().state.preferences, setting) != getattr(before, setting)
    for _ in range(5):
        close(anna, **how)
    assert (anna.call.active, anna.selected()) == (True, [])


@pytest.mark.parametrize("way", [{"select_by": "blink"}, {"scan_ms": 1500}])
def test_someone_who_selects_by_blink_tries_the_holds_and_need_not_be_in_use(anna, way):
    anna.ok("profile/set", profile="ben", create=True, **way)
    before = anna.state.preferences
    anna.ok("closures/run", profile="ben")
    show(anna, seconds=2)
    run = anna.state.run
    assert (run.phase, run.needed) == ("call_holds", 3)
    assert run.long_blink_max_ms == pytest.approx(3000, abs=100)
    for _ in range(3):
        close(anna, 4.5)
    assert (anna.state.notice.code, anna.state.notice.profile) == ("closures_set", "ben")
    assert (anna.state.preferences, anna.call.active) == (before, False)
    assert anna.ok("profile/set", profile="ben")["preferences"]["long_blink_min_ms"] == 1500


def test_a_look_down_that_is_like_the_closure_changes_nothing_and_is_told(anna):
    before = anna.state.preferences
    anna.ok("closures/run")
    show(anna, down=HALF, lids=HALF)
    assert (anna.state.run, anna.state.notice.code, anna.state.preferences) == (
        None,
        "closures_alike",
        before,
    )


def test_a_skipped_call_is_saved_as_untried(anna):
    anna.ok("closures/run")
    show(anna)
    anna.ok("calibration/skip", step=4)
    assert (anna.state.notice.code, anna.state.preferences.long_blink_min_ms) == ("call_untried", 750)


def never_closes(desk):
    for _ in range(10):
        close(desk, 4, OPEN)


@pytest.mark.parametrize(
    ("upset", "code"),
    [
        (lambda desk: desk.look(MIDDLE, 11), "stopped"),
        (lambda desk: desk.ok("calibration/cancel"), "stopped"),
        (lambda desk: [desk.ok("mode/set", mode=mode) for mode in ("paused", "active")], "stopped"),
        (never_closes, "failed"),
    ],
    ids=["the page has gone", "cancelled", "paused", "never closes"],
)
def test_a_run_that_gets_nowhere_gives_the_device_back_unchanged(anna, upset, code):
    before = anna.state.preferences
    anna.ok("closures/run")
    close(anna)
    upset(anna)
    assert (anna.state.run, anna.state.notice.code, anna.state.preferences) == (None, code, before)
    assert anna.dwells()


def test_eyes_that_shut_on_the_cue_are_counted(anna):
    anna.ok("closures/run")
    anna.look(MIDDLE, 2)
    anna.ok("calibration/shown", step=0)
    anna.look(MIDDLE, 1, lids=SHUT)
    anna.look(MIDDLE, 0.4)
    assert anna.state.run.step == 1


@pytest.mark.parametrize("open_s", [0, 1], ids=["shut from the start", "shut while reading"])
def test_eyes_that_shut_before_the_cue_do_not_spoil_the_run(anna, open_s):
    anna.ok("closures/run")
    anna.look(MIDDLE, open_s)
    anna.look(MIDDLE, 1, lids=SHUT)
    anna.look(MIDDLE, open_s)
    anna.ok("calibration/shown", step=0)
    anna.look(MIDDLE, 1, lids=OPEN if open_s else SHUT)
    show(anna)
    assert anna.state.run.phase == "call"


def test_it_waits_for_a_face_that_has_left(anna):
    anna.ok("closures/run")
    close(anna)
    anna.leave(2)
    assert (anna.state.run.step, anna.state.run.waiting) == (1, "no_face")
    close(anna)
    assert (anna.state.run.step, anna.state.run.waiting) == (2, None)


def test_one_run_stops_another(anna):
    for name, kind in (("calibration/run", "calibration"), ("closures/run", "closures")) * 2:
        anna.ok(name)
        anna.look(MIDDLE, 0.2)
        assert anna.state.run.kind == kind


def test_a_profile_that_does_not_exist_is_named(anna):
    assert "'zed'" in anna.ask("closures/run", {"profile": "zed"})["error"]
