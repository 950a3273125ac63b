"""Calibration as the device leads it, and the candidate that comes of it."""

from dataclasses import replace

import pytest

from tests.control.desk import HIDDEN, MIDDLE, SHUT
from tests.gaze.test_quality import STATED


def stored(desk):
    return (desk.folder / "profiles/anna.json").read_bytes()


def accept(desk, **body):
    return desk.ask("calibration/accept", {"candidate": desk.state.candidate.id, **body})


@pytest.mark.parametrize(("targets", "steps"), [(1, 1), (2, 2), (5, 8), (9, 14)])
def test_a_run_under_a_new_name_needs_no_hands(desk, targets, steps):
    gaze = STATED if targets == 1 else None
    desk.boot(gaze=gaze).look(MIDDLE, 1)
    desk.ok("calibration/run", profile="eve", targets=targets)
    assert (desk.state.run.steps, desk.state.calibration) == (steps, "calibrating")
    desk.follow()
    assert desk.state.candidate.accepted
    assert len(desk.state.candidate.report.targets) == targets
    grid = desk.state.candidate.report.grid
    assert (desk.restart(gaze=gaze).state.profile, desk.state.calibration, desk.state.grid) == (
        "eve",
        "calibrated",
        grid,
    )


def test_the_head_step_is_a_dot_of_its_own(desk):
    desk.ok("calibration/run", targets=5, head_step=True)
    desk.follow(until=lambda run: run.phase == "head")
    assert desk.state.run.step == 5
    desk.follow()
    assert desk.state.candidate.check_error < 0.06
    assert desk.state.candidate.report.advice != "move_head"


def test_replacing_is_deliberate_and_can_be_undone(anna):
    before, error = stored(anna), anna.state.calibration_error
    anna.person.anatomy = replace(anna.person.anatomy, kappa_deg=(1, 4))
    assert not anna.run(profile="anna", targets=5).accepted
    assert accept(anna, profile="anna")["code"] == "name_taken"
    assert (stored(anna), anna.state.calibration_error) == (before, error)
    assert accept(anna, profile="anna", how="replace")["data"] == {"profile": "anna", "saved": True}
    assert accept(anna, profile="anna", how="replace")["status"] == "ok"
    assert stored(anna) != before
    assert anna.state.undo == ("profile",)
    anna.ok("profile/undo")
    assert (stored(anna), anna.state.calibration_error) == (before, error)
    assert (anna.state.candidate, anna.state.undo) == (None, ())


def test_a_result_outlasts_a_lost_face_and_a_pause_and_changed_settings_hold(anna):
    anna.run(profile="anna", targets=5)
    anna.leave(3)
    anna.ok("profile/set", eye="left", dwell_ms=2000)
    anna.ok("mode/set", mode="paused")
    assert accept(anna, profile="anna", how="add")["data"]["saved"]
    preferences = anna.restart().state.preferences
    assert (preferences.eye, preferences.dwell_ms) == ("left", 2000)


def test_a_result_that_is_used_unsaved_can_still_be_named(desk):
    desk.run(targets=5)
    assert desk.state.calibration == "none"
    assert accept(desk)["data"] == {"profile": None, "saved": False}
    assert (desk.state.calibration, desk.state.profiles) == ("calibrated", ())
    assert accept(desk, profile="eve")["data"] == {"profile": "eve", "saved": True}


@pytest.mark.parametrize("ending", ["cancel", "page gone", "pause", "person gone"])
def test_a_run_that_is_stopped_in_its_check_leaves_the_earlier_calibration(anna, ending):
    before, error = stored(anna), anna.state.calibration_error
    anna.ok("calibration/run", profile="ben", targets=5)
    anna.follow(until=lambda run: run.phase == "check")
    if ending == "cancel":
        anna.ok("calibration/cancel")
    elif ending == "page gone":
        anna.look(MIDDLE, 11)
    elif ending == "pause":
        anna.ok("mode/set", mode="paused")
        anna.ok("mode/set", mode="active")
    while run := anna.state.run:
        anna.ok("calibration/shown", step=run.step)
        anna.no_frames(2)
    state = anna.state
    assert (state.notice.code, state.candidate, state.profiles) == ("stopped", None, ("anna",))
    assert (stored(anna), state.calibration_error) == (before, error)
    assert anna.dwells()


def test_a_run_waits_for_a_face_and_for_its_page(desk):
    desk.ok("calibration/run", targets=5)
    desk.follow(until=lambda run: run.step == 2)
    desk.look(MIDDLE, 6)
    assert (desk.state.run.step, desk.state.run.measuring) == (2, False)
    for _ in range(6):
        desk.ok("calibration/shown", step=2)
        desk.look(MIDDLE, 2, lids=HIDDEN)
    assert (desk.state.run.step, desk.state.run.waiting) == (2, "no_face")
    desk.follow()
    assert (desk.state.candidate.report.quality, desk.state.candidate.redo) == ("good", ())


def test_a_carer_steps_through_by_key(desk):
    desk.ok("calibration/run", targets=2)
    while run := desk.state.run:
        for _ in range(6):
            desk.ok("calibration/shown", step=run.step, measure=False)
            desk.look((0.9, 0.1), 2)
        desk.ok("calibration/shown", step=run.step, now=True)
        desk.look((run.x, run.y), 0.55)
    assert [it.used for it in desk.state.candidate.report.targets] == [True, True]


def test_a_missed_target_gets_a_second_chance_before_the_check(desk):
    desk.ok("calibration/run", targets=5)
    while desk.state.run.step == 0:
        desk.ok("calibration/shown", step=0)
        desk.look(MIDDLE, 1, lids=SHUT)
    desk.follow(until=lambda run: run.step == 5)
    run = desk.state.run
    assert (run.phase, run.x, run.y, run.steps) == ("target", *MIDDLE, 9)


def test_a_run_has_the_named_persons_settings_or_the_defaults(anna):
    anna.ok("profile/set", eye="left", dwell_ms=4000, labels=["tea"])
    anna.ok("calibration/run", profile="ben", targets=5)
    assert anna.device.expected.preferences.eye == "auto"
    anna.follow()
    state = anna.state
    assert (state.profile, state.preferences.eye, state.preferences.dwell_ms) == ("ben", "auto", 1000)
    assert state.labels is None
    anna.ok("calibration/run", profile="anna")
    assert anna.device.expected.preferences.eye == "left"


@pytest.mark.parametrize("stares", [True, False])
def test_a_redo_keeps_the_better_result(desk, stares):
    desk.ok("calibration/run", profile="anna")
    desk.ok("calibration/skip", step=0)
    desk.follow()
    first, before = desk.state.candidate, stored(desk)
    assert first.redo == ((0.08, 0.08),)
    desk.ok("calibration/run", redo=True)
    desk.follow(gaze=lambda run: MIDDLE if stares else (run.x, run.y))
    if stares:
        assert (desk.state.candidate, desk.state.notice.code, stored(desk)) == (first, "kept_better", before)
    else:
        assert (desk.state.candidate.redo, desk.state.candidate.accepted) == ((), True)
        assert len(desk.storage.read_profile("anna").targets) == 14


def test_a_run_in_which_the_eyes_do_not_follow_says_so(anna):
    anna.ok("calibration/run", targets=5)
    anna.follow(gaze=lambda run: MIDDLE)
    assert (anna.state.notice.code, anna.state.candidate, anna.state.profile) == ("failed", None, "anna")


def test_a_result_that_fails_its_check_is_not_called_good_or_accepted_unasked(desk):
    desk.ok("calibration/run", profile="eve", targets=5)
    desk.follow(gaze=lambda run: (1 - run.x, 1 - run.y) if run.phase == "check" else (run.x, run.y))
    assert (desk.state.notice.code, desk.state.profiles) == ("failed", ())


@pytest.mark.parametrize("targets", [2, 5])
def test_a_glancer_whose_eyes_rest_on_the_screens_middle_calibrates(desk, targets):
    desk.ok("calibration/run", profile="kim", targets=targets)
    while run := desk.state.run:
        desk.ok("calibration/shown", step=run.step)
        desk.look(MIDDLE, 1.2)
        if run := desk.state.run:
            desk.ok("calibration/shown", step=run.step)
            desk.look((run.x, run.y), 0.55)
    assert desk.look((0.85, 0.5), 1.5).x == pytest.approx(0.85, abs=0.08) and desk.state.profile == "kim"


def test_one_dot_promises_columns_only_on_a_screen_of_stated_size(desk):
    report = desk.run(profile="kim", targets=1).report
    assert (report.quality, report.grid.columns, report.grid.rows) == ("poor", 1, 1)
    assert (report.advice, desk.state.profile) == ("state_screen", None)
    desk.boot(gaze=STATED).look(MIDDLE, 1)
    report = desk.run(profile="kim", targets=1).report
    assert (report.quality, report.grid.columns, report.grid.rows) == ("usable", 2, 1)
    assert desk.state.grid == report.grid


def test_a_runs_options_are_in_its_state_and_its_result_and_a_redo_keeps_them(desk):
    desk.ok("calibration/run", targets=9, lively=True, stepped=True)
    desk.ok("calibration/skip", step=0)
    desk.follow()
    assert (desk.state.candidate.lively, desk.state.candidate.stepped) == (True, True)
    desk.ok("calibration/run", redo=True)
    assert (desk.state.run.lively, desk.state.run.stepped, desk.state.run.steps) == (True, True, 1)


def test_a_notice_names_its_person_and_the_true_reason_and_no_earlier_result_stays(desk):
    desk.run(profile="sam", targets=2)
    run_id = desk.ok("calibration/run", profile="zed")["id"]
    while run := desk.state.run:
        desk.ok("calibration/shown", step=run.step)
        desk.look(MIDDLE, 2, lids=HIDDEN)
    notice = desk.state.notice
    assert (notice.profile, notice.run, desk.state.candidate) == ("zed", run_id, None)
    assert notice.text == "The calibration for zed was stopped: no face is in view. Nothing has changed."


def test_a_profile_with_no_calibration_to_lose_takes_the_result(desk):
    desk.ok("profile/set", profile="eve", create=True)
    assert desk.run(profile="eve", targets=2).accepted


def test_once_a_sitting_is_added_the_result_describes_the_whole_profile(anna):
    grid = anna.state.grid
    assert anna.run(profile="anna", targets=2).report.grid != grid
    accept(anna, profile="anna", how="add")
    assert anna.state.candidate.report.grid == anna.state.grid == grid
