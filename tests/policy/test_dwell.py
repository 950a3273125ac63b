"""Dwells, and the rule that one look makes one selection."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.policy.selector import Context
from edge.protocol.zones import Zone
from tests.policy.stage import (
    BED,
    GUESS,
    HIDDEN,
    MIDDLE,
    NO,
    OPEN,
    OUT_OF_PLACE,
    SHUT,
    YES,
    ZONES,
    Stage,
    kinds,
    marked,
)

COLUMNS = tuple(Zone(name, index / 3, 0, 1 / 3, 1) for index, name in enumerate(("tea", "milk", "coffee")))


def test_a_dwell_takes_a_second_and_fires_once_until_the_gaze_leaves(seat):
    stage = seat()
    stage.look(YES, 5 / 6)
    progress = [event.progress for event in stage.take("dwell_progress", "dwell")]
    assert progress == sorted(progress)
    assert 0.6 < progress[-1] < 1
    stage.look(YES, 1 / 3)
    assert (stage.selected(), stage.outputs("chosen")) == ([("dwell", "yes")], [ZONES[0]])
    for lids, target, seconds in (
        (SHUT, YES, 0.3),
        (HIDDEN, YES, 1),
        (OPEN, NO, 0.2),
        (OPEN, (0.36, 0.5), 1),
    ):
        stage.look(target, seconds, lids=lids)
        stage.look(YES, 2)
    stage.leave(1)
    stage.look(YES, 6)
    assert (stage.selected(), stage.blocked) == ([], "look_away")
    stage.look(MIDDLE, 2 / 3)
    stage.look(YES, 4 / 3)
    assert stage.selected() == [("dwell", "yes")]


@pytest.mark.parametrize(("dwell_ms", "short_s"), [(400, 0.3), (2500, 2.3)])
def test_a_zone_may_have_its_own_dwell_time(dwell_ms, short_s):
    stage = Stage(zones=(replace(ZONES[0], dwell_ms=dwell_ms),))
    stage.look(YES, short_s)
    assert stage.selected() == []
    stage.look(YES, 0.3)
    assert stage.selected() == [("dwell", "yes")]


def test_a_long_blink_names_the_zone_held_before_and_no_dwell_follows_it(seat):
    stage = seat()
    stage.look(YES, 0.7)
    stage.shut(1, NO)
    stage.look(YES, 3)
    assert stage.selected() == [("long_blink", "yes")]


def test_a_point_that_slips_as_the_lids_fall_changes_neither(seat):
    stage = seat()
    stage.look(YES, 0.5)
    stage.look(NO, 1 / stage.fps, lids=(0.75, 0.75))
    stage.closures(1, 1, 3, YES)
    assert stage.selected() == [("long_blink", "yes")]


def test_nor_does_one_that_falling_lids_drag_for_longer():
    stage = Stage()
    stage.look(YES, 0.5)
    stage.look(NO, 1 / 6, lids=(0.48, 0.48))
    stage.closures(1, 1, 0.5, YES)
    assert stage.selected() == [("long_blink", "yes")]


def test_a_long_blink_names_a_zone_that_lowered_the_lids_just_before():
    stage = Stage()
    stage.look(YES, 0.5)
    stage.look(NO, 0.25, lids=(0.68, 0.68))
    stage.closures(1, 1, 0.5, NO)
    assert stage.selected() == [("long_blink", "no")]


def test_a_long_blink_after_a_dwell_is_the_same_wish_and_only_a_second_one_selects(seat):
    stage = seat()
    stage.look(YES, 1.5)
    stage.closures(1, target=YES)
    assert kinds(stage.take("dwell", "switch_armed", "long_blink")) == ["dwell"]
    assert stage.outputs("missed") == ["look_away"]
    stage.closures(1, target=YES)
    assert stage.selected() == [("long_blink", "yes")]


def test_nor_does_it_select_on_the_page_that_the_dwell_opened(seat):
    stage = seat()
    stage.look(YES, 1.5)
    stage.set_zones((Zone("delete", 0, 0, 0.5, 1),))
    stage.look(YES, 0.5)
    stage.closures(1, 1, 5, YES)
    assert stage.selected() == [("dwell", "yes")]


@pytest.mark.parametrize("look_s", [1 / 3, 1 / 2])
def test_a_gaze_that_flits_between_two_zones_selects_neither(seat, look_s):
    stage = seat()
    for target in [YES, NO] * 10:
        stage.look(target, look_s)
    assert stage.selected() == []


def test_a_look_back_at_a_button_after_reading_another_starts_afresh():
    stage = Stage()
    for target, seconds in ((YES, 0.7), (NO, 0.5), (YES, 0.7)):
        stage.look(target, seconds)
    assert stage.selected() == []


@pytest.mark.parametrize("lapse", [{"target": NO}, {"target": YES, "lids": SHUT}], ids=["jerk", "blink"])
def test_an_involuntary_movement_does_not_break_a_dwell(seat, lapse):
    stage = seat()
    stage.look(YES, 0.85)
    stage.look(seconds=0.3, **lapse)
    assert stage.selected() == []
    stage.look(YES, 0.7)
    assert stage.selected() == [("dwell", "yes")]


@pytest.mark.parametrize(("cumulative", "apart_s", "count"), [(False, 1.5, 0), (True, 1.5, 1), (True, 5, 0)])
def test_glances_add_up_for_someone_who_cannot_hold_a_look(seat, cumulative, apart_s, count):
    stage = seat(cumulative_dwell=cumulative)
    for _ in range(3):
        stage.look(YES, 0.55)
        stage.look(MIDDLE, apart_s)
    assert stage.selected() == [("dwell", "yes")] * count


@pytest.mark.parametrize(("away_s", "count"), [(0.4, 1), (1, 0)], ids=["a tremor's swing", "passing over"])
def test_very_short_glances_add_up_only_if_the_gaze_comes_straight_back(away_s, count):
    stage = Stage(cumulative_dwell=True)
    for _ in range(8):
        stage.look(YES, 0.2)
        stage.look(MIDDLE, away_s - 0.05)
    assert stage.selected() == [("dwell", "yes")] * count


def test_a_spot_is_where_the_gaze_settled_and_not_where_it_first_landed():
    stage = Stage(zones=(Zone("click", 0, 0, 1, 1, "anywhere"),))
    stage.look((0.26, 0.2), 1 / 30)
    for x in (0.3, 0.33):
        stage.look((x, 0.2), 2)
    assert stage.selected() == [("dwell", "click")]


def test_eyes_that_open_from_sleep_and_come_to_rest_on_a_button_wait():
    stage = Stage()
    stage.shut(5)
    stage.look(MIDDLE, 0.25)
    stage.look(YES, 3.5)
    assert stage.selected() == []


def test_eyes_that_were_long_unclear_select_only_in_a_new_look():
    """As those of a sleeper whose lids stay parted."""
    stage = Stage()
    stage.look(YES, 6, aim={"sure": False})
    stage.look(YES, 6)
    stage.look(NO, 1.5)
    assert stage.selected() == [("dwell", "no")]


@pytest.mark.parametrize(
    ("target", "how", "reason"),
    [
        (YES, {"aim": GUESS}, "uncalibrated"),
        (YES, {"aim": OUT_OF_PLACE}, "out_of_place"),
        (YES, {"aim": {"sure": False}}, "unsure"),
        ((0.34, 0.5), {}, "unsure"),
        ((0.27, 0.5), {"aim": {"error": 0.2 + 0.2j, "settled": False}}, "check_due"),
        (YES, {"change": marked(alive=False)}, "still_face"),
        (YES, {"change": marked(alive=None)}, "still_face"),
        (YES, {"change": marked(stranger=True)}, "stranger"),
        (YES, {"change": marked(repeated=True)}, "frozen"),
        (YES, {"change": marked(status="too_dark")}, "too_dark"),
    ],
)
def test_a_look_that_takes_no_dwell_is_told_why(seat, target, how, reason):
    stage = seat()
    told = stage.look(target, 3, **how)
    assert stage.take("dwell_progress", "dwell") == []
    assert set(told[stage.fps :]) == {reason}
    stage.look(YES, 1.7)
    assert stage.selected() == [("dwell", "yes")]


def test_the_middle_of_a_zone_selects_however_great_the_doubt():
    stage = Stage(aim={"error": 1 + 1j})
    stage.look(YES, 1.5)
    assert stage.selected() == [("dwell", "yes")]


@pytest.mark.parametrize(
    ("zones", "opted", "target", "expected"),
    [
        (COLUMNS, True, (0.85, 1.4), [("dwell", "coffee")]),
        (COLUMNS, False, (0.85, 0.5), []),
        (COLUMNS, True, (0.7, 0.5), []),
        ((*COLUMNS, Zone("fourth", 0, 0, 0.2, 1)), True, (0.85, 0.5), []),
        ((Zone("top", 0.6, 0, 0.4, 0.5), Zone("bottom", 0.6, 0.5, 0.4, 0.5)), True, (0.85, 0.2), []),
    ],
    ids=["three columns", "not opted in", "near a border", "four", "rows"],
)
def test_a_dwell_with_no_calibration_is_opt_in_and_only_on_columns(zones, opted, target, expected):
    stage = Stage(zones=zones, aim=GUESS, column_dwell=opted)
    stage.look(target, 2)
    assert stage.selected() == expected


def test_an_anywhere_zone_selects_once_at_each_spot(seat):
    stage = seat(zones=(Zone("click", 0, 0, 1, 1, "anywhere"),))
    for x in (0.1, 0.2, 0.3, 0.4):
        stage.look((x, 0.2), 0.5)
    assert stage.selected() == []
    for target in ((0.8, 0.8), (0.85, 0.8), (0.2, 0.8)):
        stage.look(target, 3)
    assert (stage.selected(), stage.outputs("chosen")) == ([("dwell", "click")] * 2, [])


@pytest.mark.parametrize(
    ("error", "apart"), [(0.008 + 0.012j, 0.04), (0.01 + 0.03j, 0.04), (0.03 + 0.03j, 0.18j)]
)
def test_neighbours_in_the_promised_grid_each_select_in_an_anywhere_zone(seat, error, apart):
    stage = seat(zones=(Zone("click", 0, 0, 1, 1, "anywhere"),), aim={"error": error})
    for point in (0.3 + 0.1j + index * apart for index in range(3)):
        stage.look((point.real, point.imag), 2.5)
    assert stage.selected() == [("dwell", "click")] * 3


@pytest.mark.parametrize("role", [None, "anywhere"])
def test_a_zone_that_repeats_selects_after_each_dwell_time(role):
    stage = Stage(zones=())
    stage.look(YES, 1)
    stage.set_zones((replace(ZONES[0], role=role, repeat=True),))
    stage.look(YES, 2)
    assert stage.selected() == []
    stage.look(NO, 0.5)
    stage.look(YES, 3.5)
    assert stage.selected() == [("dwell", "yes")] * 3


@pytest.mark.parametrize(("target", "misses"), [((0.34, 0.5), 1), ((0.2, -0.2), 1), (YES, 0), (MIDDLE, 0)])
def test_a_long_look_at_a_border_or_just_off_the_screen_is_one_near_miss(target, misses):
    stage = Stage()
    stage.look(target, 4)
    assert len(stage.outputs("near_miss")) == misses


def calibrate(stage):
    stage.context = Context(calibrating=True)
    assert set(stage.look(YES, 2)) == {"calibrating"}
    stage.context = Context()


def pause(stage):
    stage.set_mode("paused")
    steps = len(stage.steps)
    told = stage.look(NO, 2) + stage.shut(1) + stage.look(YES, 2)
    assert (set(told), [event for step in stage.steps[steps:] for event in step.events]) == ({"paused"}, [])
    stage.set_mode("active")


UPSETS = {
    "gap": lambda stage: stage.no_frames(0.6),
    "new face": lambda stage: setattr(stage, "track_id", 2),
    "new zones": lambda stage: stage.set_zones(ZONES[::-1]),
    "settings": lambda stage: stage.use(),
    "calibration": calibrate,
    "pause": pause,
}


@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_closes_the_dwell_and_the_zone(seat, upset):
    stage = seat()
    stage.look(YES, 0.8)
    stage.take()
    UPSETS[upset](stage)
    stage.look(YES, 0.3)
    given_up, left, *_ = stage.take("dwell_progress", "zone_leave", "zone_enter", "dwell")
    assert (given_up.progress, given_up.zone, left.event_type, left.zones_revision) == (
        0,
        "yes",
        "zone_leave",
        1,
    )


@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_ends_a_closure(seat, upset):
    stage = seat()
    stage.shut(1 / 3)
    UPSETS[upset](stage)
    stage.closures(1, 1 / 3)
    assert stage.selected() == []


@pytest.mark.parametrize("upset", ["new zones", "settings", "calibration", "pause"])
def test_a_look_held_through_a_change_is_told_why_and_a_new_one_selects(seat, upset):
    stage = seat()
    stage.look(YES, 0.8)
    UPSETS[upset](stage)
    stage.look(YES, 5)
    assert (stage.selected(), stage.blocked) == ([], "look_away")
    stage.look(NO, 1.5)
    assert stage.selected() == [("dwell", "no")]


@pytest.mark.parametrize(("upset", "by_s"), [("gap", 1.5), ("new face", 4.7)])
def test_a_look_that_the_camera_lost_starts_again(seat, upset, by_s):
    stage = seat()
    stage.look(YES, 0.8)
    UPSETS[upset](stage)
    stage.look(YES, by_s - 0.8)
    assert stage.selected() == []
    stage.look(YES, 0.8)
    assert stage.selected() == [("dwell", "yes")]


def test_a_button_reached_straight_after_new_zones_selects(seat):
    stage = seat(zones=())
    stage.set_zones(ZONES)
    stage.look(YES, 1.4)
    assert stage.selected() == [("dwell", "yes")]


def test_zone_events_come_in_pairs_with_their_revision(seat):
    stage = seat()
    stage.look(YES, 0.5)
    stage.shut(0.2)
    stage.look(NO, 0.7)
    stage.set_zones(ZONES[::-1])
    stage.look(NO, 0.5)
    told = [
        f"{it.event_type[5:]} {it.zone} {it.zones_revision}" for it in stage.take("zone_enter", "zone_leave")
    ]
    assert told == ["enter yes 1", "leave yes 1", "enter no 1", "leave no 1", "enter no 2"]


@pytest.mark.parametrize("aim", [None, OUT_OF_PLACE], ids=["by zone", "by a blink when out of place"])
def test_resting_and_waking_by_eye_alone(seat, aim):
    stage = seat(zones=BED)
    stage.look(NO, 4)
    assert (stage.selected(), stage.blocked) == ([("dwell", "rest")], "resting")
    stage.look(YES, 3)
    assert (stage.take("zone_enter", "dwell_progress", "dwell"), stage.selector.mode) == ([], "resting")
    stage.closures(1, 1, 2.5, aim=aim) if aim else stage.look(NO, 4)
    assert (stage.selected(), stage.selector.mode) == ([] if aim else [("dwell", "wake")], "active")
    stage.look(YES, 1.5)
    assert stage.selected() == [("dwell", "yes")]


def test_a_rest_holds_through_a_long_blink_and_a_drift_within_the_button(seat):
    stage = seat(zones=BED)
    stage.look(NO, 1.5)
    stage.closures(1, target=NO)
    for x in (0.96, 0.83, 0.7, 0.83):
        stage.look((x, 0.5), 3)
        assert stage.selector.mode == "resting"


def test_the_device_does_not_act_on_a_guessed_zone():
    stage = Stage(zones=BED, aim=GUESS)
    stage.look(NO, 1)
    stage.closures(1, target=NO)
    assert [(it.zone, it.guessed) for it in stage.take("zone_enter", "long_blink")][-2] == ("rest", True)
    assert stage.selector.mode == "active"


_looks = st.tuples(
    st.sampled_from([YES, NO, MIDDLE]), st.sampled_from([OPEN, SHUT, HIDDEN]), st.integers(1, 20)
)
_acts = st.lists(_looks | st.sampled_from(list(UPSETS)) | st.sampled_from(["resting", "active"]), max_size=10)


@given(_acts, st.sampled_from([6, 15]), st.booleans())
@settings(max_examples=60)
def test_whatever_happens_all_is_closed_and_the_person_can_select_again(acts, fps, cumulative):
    stage, shut_s, looked_s = Stage(fps, cumulative_dwell=cumulative), 0, dict.fromkeys((YES, NO, MIDDLE), 0)
    for act in acts:
        if isinstance(act, str):
            UPSETS[act](stage) if act in UPSETS else stage.set_mode(act)
            continue
        target, lids, sixths = act
        stage.look(target, sixths / 6, lids=lids)
        shut_s += (sixths / 6 + 1 / fps) * (lids == SHUT)
        looked_s[target] += (sixths / 6 + 1 / fps) * (lids == OPEN)
    stage.no_frames(1)
    entered, filling = [], set()
    for event in stage.events:
        if event.event_type == "zone_enter":
            assert not entered
            entered.append((event.zone, event.zones_revision))
        elif event.event_type == "zone_leave":
            assert entered.pop() == (event.zone, event.zones_revision)
        elif event.event_type.startswith("dwell"):
            (filling.add if 0 < event.progress < 1 else filling.remove)((event.zone, event.zones_revision))
    assert (entered, filling, stage.blocked) == ([], set(), "no_frames")
    selected = stage.selected()
    assert sum(kind == "long_blink" for kind, _ in selected) <= shut_s / 0.45
    assert selected.count(("dwell", "yes")) <= looked_s[YES]
    assert selected.count(("dwell", "no")) <= looked_s[NO]
    stage.look(MIDDLE, 2.4)
    stage.closures(2, 0.8, 2.4)
    assert ("long_blink", None) in stage.selected()
