"""The call for help, waking, the claim, and asking for a check."""

import math

import numpy as np
import pytest

from bench.gaze.simulator import Person
from edge.policy.gestures import Claim
from edge.policy.selector import Context
from edge.protocol.preferences import Preferences
from edge.protocol.zones import Zone
from tests.policy.stage import BED, GUESS, MIDDLE, NO, OPEN, OUT_OF_PLACE, SHUT, YES, Stage, kinds, marked


def tremble(stage):
    stage.sway = lambda time_s: {
        "pitch_deg": round(4 * math.sin(25 * time_s)),
        "yaw_deg": round(3 * math.sin(19 * time_s)),
    }
    stage.look(MIDDLE, 3)


PLIGHTS = {
    "well": lambda stage: None,
    "resting": lambda stage: stage.set_mode("resting"),
    "just after sleep": lambda stage: stage.closures(1, 10, 0.5),
    "out of place": lambda stage: stage.aim.update(OUT_OF_PLACE),
    "uncalibrated": lambda stage: stage.aim.update(GUESS),
    "in a check": lambda stage: setattr(stage, "context", Context(calibrating=True, may_call=True)),
    "with a tremor": tremble,
}


def caller(fps=30, **how):
    return Stage(fps, **{"named": True, "select_by": "dwell"} | how)


@pytest.mark.parametrize("plight", PLIGHTS)
@pytest.mark.parametrize(
    ("select_by", "count", "shut_s", "open_s"),
    [
        ("dwell", 5, 0.6, 0.3),
        ("dwell", 5, 1, 1.5),
        ("dwell", 5, 2.5, 1.9),
        ("dwell", 3, 4, 1),
        ("blink", 3, 3, 0.5),
        ("both", 3, 6, 1.9),
    ],
)
@pytest.mark.parametrize("fps", [10, 30])
def test_five_closures_or_three_holds_call_and_do_nothing_else(plight, select_by, count, shut_s, open_s, fps):
    stage = caller(fps, select_by=select_by)
    PLIGHTS[plight](stage)
    mode = stage.selector.mode
    stage.look(YES, 0.3)
    stage.closures(count - 1, shut_s, open_s, YES)
    assert stage.outputs("call") == []
    stage.closures(1, shut_s, open_s, YES)
    stage.look(MIDDLE, 3)
    assert (stage.outputs("call"), stage.selected(), stage.outputs("dismissed")) == (["closures"], [], [])
    assert stage.selector.mode == mode


@pytest.mark.parametrize("plight", ["resting", "in a check"])
def test_someone_who_selects_by_blink_calls_by_five_closures_while_those_select_nothing(plight):
    stage = caller(select_by="blink")
    PLIGHTS[plight](stage)
    stage.closures(6)
    stage.look(MIDDLE, 3)
    assert (stage.outputs("call"), stage.take("long_blink", "woke"), stage.outputs("dismissed")) == (
        ["closures"],
        [],
        [],
    )


@pytest.mark.parametrize(
    "between",
    [
        lambda stage: stage.closures(1, 0.1, 0.3),
        lambda stage: stage.no_frames(0.5),
        lambda stage: stage.leave(0.3),
        lambda stage: stage.set_zones(BED, "app", 1),
    ],
    ids=["blink", "gap", "lost face", "zones"],
)
def test_a_call_survives_what_happens_between_its_closures(between):
    stage = caller()
    for _ in range(5):
        between(stage)
        stage.look(MIDDLE, 0.4)
        stage.closures(1, 1, 0.4)
    assert stage.outputs("call") == ["closures"]


def test_a_face_taken_for_a_stranger_still_calls():
    stage = caller(select_by="both")
    stage.closures(5, change=marked(stranger=True))
    assert (stage.outputs("call"), stage.selected()) == (["closures"], [])


@pytest.mark.parametrize(("preferences", "calls"), [({}, []), ({"closure_head_deg": 30}, ["closures"])])
def test_closures_with_a_nod_call_only_for_someone_who_has_shown_them(preferences, calls):
    stage = caller(**preferences)
    for _ in range(5):
        stage.shut(1, head={"pitch_deg": -15})
        stage.look(MIDDLE, 1)
    assert stage.outputs("call") == calls


def test_a_dwell_that_follows_a_closure_is_late_but_not_lost(seat):
    stage = seat(named=True, select_by="dwell")
    stage.closures(1, 1, 5 / 3, NO)
    assert (stage.selected(), stage.blocked) == ([], "calling")
    stage.look(NO, 2 / 3)
    assert stage.selected() == [("dwell", "no")]


def test_the_look_in_which_a_call_ends_selects_nothing():
    stage = caller()
    stage.closures(5, 0.7, 0.5, YES)
    stage.look(YES, 5)
    assert (stage.outputs("call"), stage.selected()) == (["closures"], [])


@pytest.mark.parametrize(("shut_s", "open_s"), [(0.8, 0.6), (0.8, 1.4), (0.5, 0.3)])
@pytest.mark.parametrize("scanning", [False, True])
def test_two_hundred_closures_at_typing_speed_are_clicks_and_no_call(shut_s, open_s, scanning):
    stage = caller(10, select_by="dwell" if scanning else "blink")
    if scanning:
        stage.set_zones((Zone("nowhere", -9, -9, 1, 1),), "board", 3600, "blink")
    stage.closures(200, shut_s, open_s, YES)
    assert (len(stage.take("long_blink")), stage.outputs("call")) == (200, [])


def test_a_typist_who_holds_one_closure_too_long_loses_only_that_click():
    stage = caller(select_by="blink")
    stage.closures(1, 2.8, 0.6)
    stage.closures(6, 0.8, 0.6)
    assert (len(stage.selected()), stage.outputs("call")) == (6, [])


@pytest.mark.parametrize("spread", [0, 0.3])
def test_slow_blinks_make_no_call_and_stop_no_dwell(spread):
    """`bench selection` plays eight hours of them."""
    stage, rng, told = caller(10), np.random.default_rng(0), []
    for turn in range(100):
        told += stage.shut(0.4 * rng.lognormal(0, spread))
        told += stage.look(MIDDLE, rng.exponential(1.4) if spread else 0.4) + stage.look(
            (YES, NO)[turn % 2], 1.2
        )
    assert (stage.outputs("call"), len(stage.selected())) == ([], 100)
    assert told.count("calling") < 0.01 * len(told)


@pytest.mark.parametrize(
    ("seating", "shut_s", "open_s"),
    [
        ({"named": False}, 1, 1),
        ({"call_closures": 0}, 1, 1),
        ({"call_closures": 0}, 4, 1),
        ({}, 1, 2.3),
        ({}, 0.5, 0.5),
        ({}, 2.8, 1),
        ({}, 7, 1),
    ],
    ids=["no profile", "turned off", "holds turned off", "far apart", "blinks", "neither length", "sleep"],
)
def test_what_is_no_call(seating, shut_s, open_s):
    stage = caller(**seating)
    stage.closures(6, shut_s, open_s)
    assert (stage.outputs("call"), stage.take("switch_armed", "long_blink")) == ([], [])


@pytest.mark.parametrize("between_s", [1.5, 8], ids=["a click", "sleep"])
def test_closures_on_either_side_of_a_click_or_of_sleep_are_not_in_a_row(between_s):
    stage = caller(select_by="blink", long_blink_min_ms=1200)
    for shut_s in (0.8, 0.8, 0.8, between_s, 0.8, 0.8, 0.8):
        stage.closures(1, shut_s, 0.7)
    assert stage.outputs("call") == []


def test_a_profile_sets_how_many_closures_call_and_none_does_while_paused():
    stage = caller(call_closures=3)
    stage.set_mode("paused")
    stage.closures(3)
    stage.set_mode("active")
    stage.look(MIDDLE, 0.5)
    stage.closures(2)
    assert stage.outputs("call") == []
    stage.closures(1)
    assert stage.outputs("call") == ["closures"]


@pytest.mark.parametrize("mode", ["active", "resting"])
@pytest.mark.parametrize("select_by", ["dwell", "blink"])
def test_a_call_zone_calls(mode, select_by):
    stage = Stage(zones=(Zone("help", 0, 0, 0.35, 1, "call"),), select_by=select_by)
    stage.set_mode(mode)
    stage.look(YES, 2)
    stage.closures(select_by == "blink", 1, 3, YES)
    assert (stage.outputs("call"), stage.selector.mode) == (["zone"], mode)


@pytest.mark.parametrize("select_by", ["dwell", "blink"])
def test_a_closure_wakes_once_no_other_has_followed(select_by):
    stage = caller(select_by=select_by, zones=BED)
    stage.set_mode("resting")
    stage.look(NO, 0.5)
    stage.closures(1, 1, 1.9)
    assert stage.selector.mode == "resting"
    stage.look(MIDDLE, 0.4)
    assert stage.selector.mode == "active"
    *armed, woke = stage.take("switch_armed", "long_blink", "woke")
    assert (kinds(armed), woke.zone) == (["switch_armed"] * (select_by == "blink"), "wake")
    assert woke.closed_ms == pytest.approx(3120, abs=50)


def test_sleep_after_a_closure_does_not_wake():
    stage = caller()
    stage.set_mode("resting")
    stage.closures(1)
    stage.closures(1, 10, 5)
    assert stage.selector.mode == "resting"


def test_one_closure_dismisses_a_check():
    stage = caller()
    PLIGHTS["in a check"](stage)
    stage.look(MIDDLE, 0.5)
    stage.closures(1, 1, 2.3)
    assert stage.outputs("dismissed") == [True]


@pytest.mark.parametrize(
    ("lids", "threshold", "claims"), [(SHUT, None, 1), ((0.45, 0.45), 0.6, 1), ((0.45, 0.45), None, 0)]
)
def test_three_closures_are_a_claim_by_the_persons_own_threshold(lids, threshold, claims):
    claim, person = Claim(Preferences(closure_threshold=threshold)), Person()
    frames = enumerate(([OPEN] * 10 + [lids] * 10) * 3 + [OPEN] * 10)
    assert (
        sum(claim.update(person.sample(MIDDLE, time_s=tick / 10, lids=it)) for tick, it in frames) == claims
    )


def test_a_recentre_zone_asks_for_a_recentre_and_teaches_no_drift():
    stage = Stage(zones=(Zone("centre", 0, 0.25, 0.5, 0.5, "recentre"),))
    stage.look(YES, 2)
    assert (stage.outputs("recentre"), stage.outputs("chosen")) == (list(stage.selector.base.zones), [])


ASIDE = (1.5, 0.5)


@pytest.mark.parametrize("aim", [None, OUT_OF_PLACE], ids=["drifted", "out of place"])
@pytest.mark.parametrize("select_by", ["dwell", "both"])
def test_three_blinks_and_a_long_one_off_the_screen_ask_for_a_check(seat, aim, select_by):
    stage = seat(named=True, aim=aim, select_by=select_by)
    stage.look(ASIDE, 0.5)
    stage.closures(3, 1 / 6, 0.5, ASIDE)
    stage.closures(1, 1, 0.5, ASIDE)
    assert (stage.outputs("recentre"), stage.selected(), stage.outputs("call")) == (["gesture"], [], [])


@pytest.mark.parametrize(
    ("seating", "target", "blinks", "open_s"),
    [
        ({"dwell_ms": 9000}, YES, 3, 0.4),
        ({"zones": ()}, YES, 3, 0.4),
        ({}, ASIDE, 2, 0.4),
        ({}, ASIDE, 5, 1),
        ({"recentre_gesture": False}, ASIDE, 3, 0.4),
        ({"aim": GUESS}, ASIDE, 3, 0.4),
    ],
    ids=["on a button", "on the screen", "two", "slow", "turned off", "nothing to recentre"],
)
def test_otherwise_a_long_blink_after_blinks_selects(seating, target, blinks, open_s):
    stage = Stage(**seating)
    stage.look(target, 0.5)
    stage.closures(blinks, 0.2, open_s, target)
    stage.closures(1, target=target)
    stage.look(MIDDLE, 1)
    assert (stage.outputs("recentre"), len(stage.selected())) == ([], 1)
