"""The check, and when the device asks for it."""

import math
import shutil
from dataclasses import replace

import pytest

from tests.control.desk import HIDDEN, MIDDLE, NO, SHUT, YES, ZONES
from tests.control.test_recentre import drift, miss

ASIDE = (-0.7, 0.5)
BORDER = (0.34, 0.5)


def follow(desk, gaze=lambda run: (run.x, run.y), late_s=0.0):
    """Look at each target, and never say that it is shown. Returns how long the run took."""
    start_s, last, step = desk.time_s, MIDDLE, None
    while run := desk.state.run:
        if run.step != step:
            desk.look(last, late_s)
        step, last = run.step, gaze(run)
        desk.look(last, 0.1)
    return desk.time_s - start_s


def check(desk, **how):
    desk.ok("recentre/run")
    return follow(desk, **how)


def gesture(desk):
    desk.look(ASIDE, 0.6)
    for seconds in (0.2, 0.2, 0.2, 0.8):
        desk.look(ASIDE, seconds, lids=SHUT)
        desk.look(ASIDE, 0.3)
    assert desk.state.run.kind == "recentre"


def stored(desk):
    return (desk.folder / "profiles/anna.json").read_bytes()


def due(desk):
    return desk.state.check_due, desk.state.offer_check


@pytest.fixture
def checked(anna):
    check(anna)
    assert due(anna) == (False, False)
    return anna


@pytest.mark.parametrize(
    ("up_deg", "late_s", "within_s"), [(0, 0.3, 4.5), (4, 0.3, 4.5), (9, 0.3, 7), (3, 1.5, 9)]
)
def test_three_looks_at_the_persons_pace_mend_the_point_for_good(anna, up_deg, late_s, within_s):
    drift(anna, up_deg)
    assert due(anna) == (True, True)
    assert check(anna, late_s=late_s) < within_s
    dots = dict.fromkeys((it.run.x, it.run.y) for it in anna.messages if getattr(it, "run", None))
    assert list(dots) == [(0.1, 0.1), (0.9, 0.9), MIDDLE]
    assert (anna.state.notice.code, anna.state.notice.profile, due(anna)) == (
        "recentred",
        "anna",
        (False, False),
    )
    assert anna.selected() == []
    assert miss(anna.restart()) < 0.04


def test_a_new_calibration_needs_none_even_while_the_disk_is_slow(desk):
    desk.run(targets=2)
    desk.ok("calibration/accept", candidate=desk.state.candidate.id, profile="eve")
    desk.look(MIDDLE, 1)
    assert not any(getattr(it, "check_due", False) for it in desk.messages)


def a_restart(desk):
    desk.restart()


def a_change_of_profile(desk):
    desk.ok("profile/select", profile=None)
    assert due(desk) == (False, False)
    desk.ok("profile/select", profile="anna")


def a_long_absence(desk):
    desk.no_frames(70)


def a_carer_who_was_checked_in_the_same_chair(desk):
    desk.leave(3, for_good=True)
    check(desk)
    desk.leave(3)
    desk.who["person"] -= 1


def a_sleep(desk):
    desk.look(MIDDLE, 1, lids=SHUT)
    desk.fps = 5
    desk.look(MIDDLE, 65, lids=SHUT)
    assert due(desk) == (True, False)


def a_slump(desk):
    for step in range(1, 11):
        desk.posture = replace(desk.posture, y_mm=60 + 12 * step, pitch_deg=-step)
        desk.look(MIDDLE, 0.2)
    desk.look(MIDDLE, 5)


def a_move_to_another_place(desk):
    desk.leave(1)
    desk.posture = replace(desk.posture, z_mm=380)


def near_misses(desk):
    for _ in range(3):
        desk.look(MIDDLE, 0.6)
        desk.look((-0.22, 0.5), 2)


def a_hard_shadow(desk):
    desk.look(MIDDLE, 1, level=100)
    desk.ask_looking("recentre", MIDDLE, lambda: desk.look(MIDDLE, 0.25, level=100))
    desk.look(MIDDLE, 5, level=25)


def lids_that_stay_parted(desk):
    desk.look(MIDDLE, 5, lids=(0.5, 0.5))


def an_undone_check(desk):
    desk.ok("recentre/undo")


@pytest.mark.parametrize(
    "story",
    [
        a_restart,
        a_change_of_profile,
        a_long_absence,
        a_carer_who_was_checked_in_the_same_chair,
        a_sleep,
        a_slump,
        a_move_to_another_place,
        near_misses,
        a_hard_shadow,
        lids_that_stay_parted,
        an_undone_check,
    ],
)
def test_it_is_due_again_and_a_check_clears_it_after(checked, story):
    story(checked)
    checked.look(MIDDLE, 1)
    assert due(checked) == (True, True)
    check(checked)
    checked.look(MIDDLE, 4)
    assert due(checked) == (False, False)


def test_everyday_things_ask_for_none(checked):
    checked.leave(20)
    checked.ok("profile/set", dwell_ms=900)
    checked.turn(35, target=(2, 0.5))
    checked.look((2, 0.5), 6)
    checked.turn(0)
    checked.look((0.5, 1.6), 6)
    assert all(checked.dwells() for _ in range(4))
    assert due(checked) == (False, False)


def test_looks_just_below_the_screen_teach_a_drift_that_asks_for_a_check_and_that_it_clears(checked):
    rows = [{"name": str(row), "x": 0, "y": row / 3, "width": 1, "height": 1 / 3} for row in range(3)]
    checked.ok("zones/set", zones=rows)
    for _ in range(8):
        checked.look((0.5, 0.2), 0.6)
        checked.look((0.5, 1.08), 1.6)
    assert checked.state.check_due
    check(checked)
    assert miss(checked) < 0.04


def by_closure(desk):
    desk.blink()
    desk.look(MIDDLE, 2)


def by_staring(desk):
    desk.look(MIDDLE, 10.5)


def by_leaving(desk):
    desk.look(MIDDLE, 10.5, lids=HIDDEN)
    assert "no face" in desk.state.notice.text


def by_a_carer(desk):
    desk.ok("calibration/skip", step=0)


@pytest.mark.parametrize("skip", [by_closure, by_staring, by_leaving, by_a_carer])
def test_a_skipped_check_changes_nothing_and_is_not_offered_again(anna, skip):
    before = stored(anna)
    anna.ok("recentre/run")
    skip(anna)
    assert (anna.state.run, anna.state.notice.code, stored(anna)) == (None, "skipped", before)
    assert anna.dwells()
    near_misses(anna)
    assert due(anna) == (True, False)
    a_long_absence(anna)
    anna.look(MIDDLE, 1)
    assert due(anna) == (True, True)


def test_wrong_steps_are_refused_and_get_one_more_try(anna):
    before = stored(anna)
    for again in (True, False):
        check(anna, gaze=lambda run: (1 - run.x, run.y))
        assert (anna.state.notice.code, due(anna), stored(anna)) == ("not_recentred", (True, again), before)


def test_several_clients_get_one_run_and_a_dwell_finishes_first(anna):
    anna.look(MIDDLE, 1)
    anna.look(YES, 0.7)
    assert anna.ok("recentre/run") == anna.ok("recentre/run")
    assert (anna.state.run.phase, anna.state.offer_check) == ("pending", False)
    anna.look(YES, 0.8)
    assert (anna.selected(), anna.state.run.phase) == ([("dwell", "yes")], "target")
    follow(anna)
    assert anna.state.notice.code == "recentred"


def test_one_that_waits_for_a_dwell_on_rest_is_offered_again_on_waking(anna):
    anna.ok("zones/set", zones=[ZONES[0] | {"role": "rest"}])
    anna.look(MIDDLE, 1)
    anna.look(YES, 0.7)
    anna.ok("recentre/run")
    anna.look(YES, 1)
    assert (anna.state.mode, anna.state.run, due(anna)) == ("resting", None, (True, False))
    by_closure(anna)
    assert (anna.state.mode, due(anna)) == ("active", (True, True))


def test_the_call_works_throughout(anna):
    anna.ok("recentre/run")
    anna.look(MIDDLE, 6)
    for _ in range(5):
        anna.blink()
    assert (anna.call.active, anna.selected()) == (True, [])


def test_an_app_with_no_dot_has_wider_margins_until_a_few_selections(anna):
    anna.look(BORDER, 2)
    assert (anna.selected(), anna.state.blocked) == ([], "check_due")
    anna.ok("profile/set", learn_drift=False)
    assert all(anna.dwells() for _ in range(3))
    anna.look(NO, 0.6)
    anna.look(BORDER, 2)
    assert anna.selected() == [("dwell", "yes")]


@pytest.mark.parametrize("up_deg", [0, 9])
def test_the_gesture_starts_it_and_the_screens_own_corners_serve(anna, up_deg):
    drift(anna, up_deg)
    gesture(anna)
    for corner in ((0, 0), (1, 1), MIDDLE):
        anna.look(corner, 1.5)
    assert anna.state.notice.code == "recentred"
    assert max(miss(anna, it) for it in ((0.15, 0.15), (0.85, 0.85))) < 0.05


@pytest.mark.parametrize("then", [(0.9, 0.9), ASIDE, MIDDLE])
def test_the_gesture_moves_nothing_unless_the_eyes_then_follow(anna, then):
    before = stored(anna)
    gesture(anna)
    anna.look(then, 13)
    assert (anna.state.run, stored(anna)) == (None, before)


def test_a_visitor_gets_a_guests_calibration_that_ends_when_they_leave(desk):
    drift(desk, 4)
    assert due(desk) == (False, False)
    assert check(desk, late_s=0.3) < 4.5
    assert (desk.state.calibration, desk.state.notice.code, due(desk)) == (
        "calibrated",
        "recentred",
        (False, False),
    )
    assert (desk.state.grid.columns, miss(desk, (0.8, 0.3)) < 0.06) == (3, True)
    desk.leave(3)
    assert (desk.state.calibration, desk.state.notice, list(desk.folder.iterdir())) == ("none", None, [])


@pytest.mark.parametrize(
    "gaze", [lambda _: MIDDLE, lambda run: (1 - run.x, 1 - run.y), lambda run: (run.x, 1 - run.y)]
)
def test_a_visitor_who_does_not_follow_gets_none(desk, gaze):
    check(desk, gaze=gaze)
    assert desk.state.calibration == "none"


def test_a_named_person_with_no_calibration_is_not_made_a_guest(anna):
    anna.restart(camera="zoomed")
    assert "calibrate first" in anna.ask("recentre/run")["error"]
    assert (anna.state.run, anna.state.profile, anna.device.expected.named) == (None, "anna", True)


def test_the_next_visitor_does_not_finish_the_last_ones_check(desk):
    desk.ok("recentre/run")
    desk.look((0.1, 0.1), 1.6)
    desk.leave(0, for_good=True)
    desk.look((0.9, 0.9), 0.2)
    assert (desk.state.run, desk.state.notice.code) == (None, "skipped")


@pytest.mark.parametrize("reach_deg", [(14, 10), (5, 4), (10, 0), (0, 8)])
def test_it_sets_a_heads_middle_however_far_the_head_can_turn(desk, reach_deg):
    desk.turn(8)
    desk.ok("profile/set", profile="hal", create=True, pointer="head")
    desk.ok("profile/select", profile="hal")
    desk.ok("zones/set", zones=ZONES)
    desk.look(MIDDLE, 2)
    assert due(desk) == (True, True)
    desk.ok("recentre/run")
    while run := desk.state.run:
        yaw_deg, pitch_deg = ((at - 0.5) / 0.4 * it for at, it in zip((run.x, run.y), reach_deg, strict=True))
        desk.posture = replace(desk.posture, yaw_deg=yaw_deg, pitch_deg=-pitch_deg)
        desk.look((run.x, run.y), 0.2)
    assert (desk.state.notice.code, due(desk)) == ("recentred", (False, False))
    point = desk.restart().look(MIDDLE, 3)
    assert math.dist((point.x, point.y), MIDDLE) < 0.05
    assert desk.selected() == []


def test_a_profile_of_the_first_release_opens_whole_and_only_a_check_settles_it(desk, version_1):
    shutil.copy(version_1, before := desk.folder / "before")
    desk.boot().ok("mode/set", mode="active")
    desk.ok("zones/set", zones=ZONES)
    assert all(desk.dwells() for _ in range(4))
    desk.messages.clear()
    for step in range(20):
        desk.look((0.38 - step / 200, 0.5), 0.4)
    assert any(getattr(it, "blocked", None) == "check_due" for it in desk.messages)
    assert (desk.state.calibration, due(desk)) == ("calibrated", (True, True))
    assert stored(desk.restart()) == before.read_bytes()
    drift(desk, 7)
    check(desk)
    assert (due(desk), miss(desk) < 0.05) == ((False, False), True)


def test_a_disk_that_hangs_under_a_check_locks_nobody_out(anna):
    anna.ok("recentre/run")
    anna.hung = True
    for target in ((0.1, 0.1), (0.9, 0.9), MIDDLE):
        anna.look(target, 1.5)
    anna.look(MIDDLE, 10)
    assert anna.dwells()
    anna.hung = False
    anna.work()
    assert (anna.state.notice.code, due(anna)) == ("recentred", (False, False))
