"""Blinks and long blinks, and all that only looks like one."""

import math
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest

from tests.policy.stage import (
    BED,
    CLOSURES,
    GUESS,
    HIDDEN,
    MIDDLE,
    NO,
    OPEN,
    OUT_OF_PLACE,
    SHUT,
    YES,
    Stage,
    kinds,
    marked,
)

CLICK = [("long_blink", None)]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(1 / 3, ["blink"]), (5 / 6, CLOSURES[1:]), (14 / 6, CLOSURES[1:]), (3, ["switch_armed"])],
)
def test_a_closure_gives_the_event_for_its_length_with_no_calibration(seat, seconds, expected):
    stage = seat(aim=GUESS)
    stage.closures(1, seconds)
    events = stage.take(*CLOSURES)
    assert kinds(events) == list(expected)
    assert all(abs(it.duration_ms - seconds * 1000) < 1 for it in events if it.event_type != "switch_armed")


@pytest.mark.parametrize(("seconds", "expected"), [(1 / 6, ["blink"]), (1.5, [])])
def test_lids_that_only_dip_are_a_blink_if_they_come_straight_back(seat, seconds, expected):
    stage = seat()
    stage.look(MIDDLE, seconds, lids=(0.5, 0.5))
    stage.look(MIDDLE, 1)
    assert kinds(stage.take(*CLOSURES)) == expected


@pytest.mark.parametrize(
    ("preferences", "lids", "clicks"),
    [
        ({"eye": "auto"}, (0, 1), 0),
        ({"eye": "both"}, (0, 1), 0),
        ({"eye": "right"}, (0, 1), 0),
        ({"eye": "left"}, (0, 1), 1),
        ({}, (0, 0.4), 1),
        ({}, (0.45, 0.45), 0),
        ({"closure_threshold": 0.6}, (0.45, 0.45), 1),
    ],
)
def test_which_lids_must_shut_and_how_far(preferences, lids, clicks):
    stage = Stage(**preferences)
    stage.look(MIDDLE, 1, lids=lids)
    stage.look(MIDDLE, 1)
    assert stage.selected() == CLICK * clicks


def test_a_flutter_does_not_split_a_closure_and_a_burst_of_blinks_is_not_one():
    stage = Stage()
    for shut_s, open_s in [(0.9, 1 / 30), (0.9, 1)] + [(0.1, 0.1)] * 6 + [(0, 1)]:
        stage.closures(1, shut_s, open_s)
    assert [event.duration_ms for event in stage.take("long_blink")] == [1833]


def test_a_burst_of_blinks_is_not_one_closure_at_a_low_frame_rate():
    stage = Stage(6)
    stage.closures(3, 1 / 3, 1 / 6)
    stage.look(MIDDLE, 1)
    assert kinds(stage.take(*CLOSURES)) == ["blink"] * 3


@pytest.mark.parametrize(("unseen_s", "expected"), [(1 / 30, CLICK), (1 / 6, [])])
def test_a_closure_survives_one_bad_frame_but_not_going_unseen(unseen_s, expected):
    stage = Stage()
    for lids, seconds in ((SHUT, 0.8), (HIDDEN, unseen_s), (SHUT, 0.8), (OPEN, 1)):
        stage.look(MIDDLE, seconds, lids=lids)
    assert stage.selected() == expected


def doubted(sample):
    return replace(
        sample, left=replace(sample.left, confidence=0.3), right=replace(sample.right, confidence=0.3)
    )


@pytest.mark.parametrize(
    ("away", "reason"),
    [
        ({"lids": HIDDEN}, "no_face"),
        ({"change": doubted}, "eyes_hidden"),
        ({"head": {"yaw_deg": 50}}, "turned_away"),
        ({"head": {"pitch_deg": -25}}, "head_moved"),
        ({"lids": (0, None)}, "eyes_hidden"),
        ({"change": marked(stranger=True)}, "stranger"),
    ],
    ids=["unseen", "glare", "turned", "dropped", "a fist on one eye", "a stranger"],
)
def test_what_only_looks_like_a_long_blink_selects_nothing_and_says_why(seat, away, reason):
    stage = seat()
    told = stage.shut(1.2, **away) + stage.look(MIDDLE, 1)
    assert stage.take("switch_armed", "long_blink") == []
    assert reason in told
    stage.look(MIDDLE, 1)
    stage.closures(1)
    assert (stage.selected(), stage.blocked) == (CLICK, None)


@pytest.mark.parametrize(("covered_s", "expected"), [(0.5, []), (2, []), (3.5, CLICK)])
def test_one_eye_selects_alone_only_once_the_other_has_been_gone_a_while(seat, covered_s, expected):
    stage = seat()
    for lids, seconds in (((1, None), covered_s), ((0, None), 1.2), ((1, None), 0.5)):
        stage.look(MIDDLE, seconds, lids=lids)
    assert stage.selected() == expected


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
    for lids in ((0, 1), (0, None), (0, 1)):
        stage.look(MIDDLE, 1, lids=lids)
    assert stage.take(*CLOSURES) == []


@pytest.mark.parametrize(("restless", "clicks"), [(False, 0), (True, 1)])
def test_a_head_that_sinks_with_the_lids_selects_only_if_it_never_keeps_still(restless, clicks):
    stage = Stage()
    for y_mm in [45, 75] * 20 * restless + [60]:
        stage.look(MIDDLE, 0.5, head={"y_mm": y_mm})
    stage.shut(1, head={"y_mm": 72})
    stage.look(MIDDLE, 1)
    assert stage.selected() == CLICK * clicks


@pytest.mark.parametrize(
    ("fall_s", "preferences", "clicks"),
    [(1 / 6, {}, 1), (2 / 3, {}, 0), (1, {}, 0), (1, {"closure_threshold": 0.3}, 1)],
)
def test_lids_that_sink_slowly_select_only_for_someone_with_a_threshold(seat, fall_s, preferences, clicks):
    stage = seat(**preferences)
    for lid in np.linspace(1, 0, round(fall_s * stage.fps) + 1)[1:].tolist():
        stage.look(MIDDLE, 1 / stage.fps, lids=(lid, lid))
    stage.closures(1)
    assert (stage.selected(), stage.blocked) == (CLICK * clicks, None if clicks else "slow_lids")


def test_lids_that_fall_but_are_not_seen_shut_select_nothing_and_say_so(seat):
    def doubted(sample):
        left, right = (replace(eye, closed_probability=0.1) for eye in (sample.left, sample.right))
        return replace(sample, left=left, right=right)

    stage = seat()
    stage.shut(1, change=doubted)
    stage.look(MIDDLE, 1)
    assert (stage.selected(), stage.blocked) == ([], "not_shut")


def test_glare_that_makes_a_shut_eye_read_open_does_not_end_the_closure(seat):
    def glare(sample):
        return replace(sample, left=replace(sample.left, state="open", closed_probability=0.02))

    stage = seat()
    for change in (None, glare, None):
        stage.shut(0.5, change=change)
    stage.look(MIDDLE, 1)
    assert [event.duration_ms for event in stage.take("blink", "long_blink")] == [1500]


def test_a_long_blink_straight_after_a_look_at_the_bottom_row_selects(seat):
    stage = seat()
    stage.look(MIDDLE, 0.5, lids=(0.5, 0.5))
    stage.closures(1)
    assert stage.selected() == CLICK


@pytest.mark.parametrize("frozen_s", [0.2, 0.3, 1])
@pytest.mark.parametrize("withheld", [False, True], ids=["repeated", "withheld"])
def test_a_camera_that_freezes_in_a_blink_adds_no_time(frozen_s, withheld):
    stage = Stage()
    stage.shut(0.2)
    stage.no_frames(frozen_s) if withheld else stage.shut(frozen_s, change=marked(repeated=True))
    assert stage.blocked == (None if frozen_s < 0.4 else "no_frames" if withheld else "frozen")
    stage.closures(1, 0.2)
    assert stage.take("switch_armed", "long_blink") == []


@pytest.mark.parametrize(
    "spoil",
    [marked(status="too_dark", left=None, right=None, head=None), marked(repeated=True)],
    ids=["unlit", "sent twice"],
)
def test_a_camera_that_spoils_every_other_frame_still_selects(spoil):
    stage, changes = Stage(), cycle([replace, spoil])
    told = stage.look(YES, 1.5, change=lambda sample: next(changes)(sample))
    stage.look(MIDDLE, 1)
    stage.closures(4, change=lambda sample: next(changes)(sample))
    assert stage.selected() == [("dwell", "yes"), *CLICK * 4]
    assert set(told) <= {None, "look_away"}


@pytest.mark.parametrize("fps", [2, 3, 5])
def test_a_slow_camera_selects_and_a_blink_in_one_of_its_frames_does_not(fps):
    stage = Stage(fps)
    stage.look(MIDDLE, 2)
    stage.closures(1, 1 / fps)
    stage.closures(1)
    stage.look(YES, 2)
    assert stage.selected() == [*CLICK, ("dwell", "yes")]


def test_a_camera_too_slow_to_select_with_says_so():
    stage = Stage(1)
    assert set(stage.look(YES, 6)[3:]) == {"slow_camera"}
    assert stage.selected() == []


@pytest.mark.parametrize("step_s", [0, -1])
def test_time_that_stands_still_or_runs_back_selects_nothing(step_s):
    stage = Stage()
    for lids in [OPEN] * 50 + [SHUT] * 30 + [OPEN] * 50:
        stage.time_s += step_s - 1 / 30
        stage.look(YES, 1 / 30, lids=lids)
    assert stage.selected() == []


def test_someone_who_has_leant_back_keeps_the_switch_and_its_zone_is_marked_a_guess(seat):
    stage = seat()
    stage.look(YES, 2, aim=OUT_OF_PLACE)
    assert stage.blocked == "out_of_place"
    stage.closures(1, target=YES, aim=OUT_OF_PLACE)
    assert [(it.zone, it.guessed) for it in stage.take("dwell", "long_blink")] == [("yes", True)]
    assert stage.outputs("chosen") == []


def test_someone_who_is_found_asleep_selects_nothing_by_stirring(seat):
    stage = seat()
    stage.leave(1)
    for shut_s in (3, 1, 1, 1, 1):
        stage.closures(1, shut_s, 0.7)
    assert (stage.take("switch_armed", "long_blink"), stage.blocked) == ([], "asleep")


def test_sleep_selects_nothing(seat):
    stage = seat()
    stage.look(YES, 0.6)
    stage.closures(1, 10, 0.7, YES)
    stage.closures(4, 1.2, 0.7, YES)
    stage.closures(1, 5, 3, YES)
    assert kinds(stage.take("switch_armed", "long_blink", "dwell")) == ["switch_armed"]
    stage.closures(1, target=YES)
    assert stage.selected() == [("long_blink", "yes")]


@pytest.mark.parametrize(
    "change",
    [
        lambda stage: stage.use(dwell_ms=2000),
        lambda stage: stage.set_zones(()),
        lambda stage: stage.no_frames(1),
    ],
    ids=["settings", "zones", "gap"],
)
def test_the_sleep_guard_outlasts_a_change(seat, change):
    stage = seat()
    stage.shut(5)
    change(stage)
    stage.look(MIDDLE, 1)
    stage.closures(1)
    assert stage.selected() == []


def test_deliberate_closures_get_through_after_sleep(seat):
    stage = seat()
    stage.closures(1, 5, 1.5)
    stage.closures(8, 1, 1.5)
    assert stage.selected() == CLICK * 7


def test_someone_who_blinks_often_still_wakes(seat):
    stage = seat()
    stage.closures(1, 5, 0.7)
    stage.closures(4, 1 / 6, 0.9)
    stage.closures(1)
    assert stage.selected() == CLICK


def test_someone_who_wakes_and_stares_is_told_why_and_then_selects(seat):
    stage = seat()
    stage.look(YES, 0.5)
    stage.shut(5)
    told = stage.look(YES, 3)
    assert (told[0], told[-1], stage.selected()) == ("asleep", "look_away", [])
    stage.look(YES, 2)
    assert stage.selected() == [("dwell", "yes")]


def test_natural_blinks_do_not_change_what_is_told(seat):
    stage = seat()
    for target, expected in ((MIDDLE, None), (YES, "look_away")):
        stage.look(target, 2)
        for lids in (SHUT, HIDDEN, (0.5, 0.5)):
            assert set(stage.look(target, 1 / 3, lids=lids) + stage.look(target, 1)) == {expected}


def test_one_clear_frame_in_glare_does_not_change_what_is_told():
    stage = Stage()
    stage.look(MIDDLE, 1, change=doubted)
    assert set(stage.look(MIDDLE, 1 / 30) + stage.look(MIDDLE, 1, change=doubted)) == {"eyes_hidden"}


def test_a_head_that_goes_back_in_a_yawn_selects_nothing(seat):
    stage = seat()
    told = [it for pitch_deg in (4, 8, 12, 8, 4) for it in stage.shut(0.3, head={"pitch_deg": pitch_deg})]
    assert "head_moved" in told + stage.look(MIDDLE, 1) and stage.selected() == []


def test_a_long_blink_just_after_a_turn_of_the_head_selects(seat):
    stage = seat()
    stage.look(MIDDLE, 0.4, head={"yaw_deg": 28})
    stage.closures(1, head={"yaw_deg": 28})
    assert stage.selected() == CLICK


def test_a_head_that_always_sways_loses_no_long_blink():
    stage = Stage(15)
    for frame in range(15 * 80):
        shut = frame >= 15 * 50 and frame % 45 < 15
        stage.look(MIDDLE, 1 / 15, lids=SHUT if shut else OPEN, head={"x_mm": 25 * math.sin(frame / 6)})
    assert stage.selected() == CLICK * 10


def test_a_sleepers_eye_that_is_misread_for_a_moment_ends_no_closure(seat):
    def misread(sample):
        return replace(
            sample, left=replace(sample.left, state="open", closed_probability=0.3, confidence=0.9)
        )

    stage = seat()
    stage.shut(1)
    stage.shut(0.5, change=misread)
    stage.shut(4)
    assert (stage.selected(), stage.blocked) == ([], "asleep")


def test_a_long_blink_after_a_dwell_on_rest_does_not_wake_with_no_wake_zone_there(seat):
    stage = seat(zones=BED[:2])
    stage.look(NO, 1.5)
    stage.closures(1, target=NO)
    stage.look(NO, 2)
    assert stage.selector.mode == "resting"
    stage.closures(1, 1, 2.5, NO)
    assert stage.selector.mode == "active"
