"""The call for help, and recentring alone."""

from dataclasses import replace

import pytest

from edge.protocol.zones import Zone
from edge.selection.selector import Context
from tests.selection.stage import BED, GUESS, MIDDLE, NO, OUT_OF_PLACE, YES, Stage, marked

PLIGHTS = {
    "well": lambda stage: None,
    "resting": lambda stage: stage.set_mode("resting"),
    "just after sleep": lambda stage: stage.closures(1, 10, 0.5),
    "out of place": lambda stage: stage.aim.update(OUT_OF_PLACE),
    "uncalibrated": lambda stage: stage.aim.update(GUESS),
    "calibrating": lambda stage: setattr(stage, "context", Context(calibrating=True, may_call=True)),
}


@pytest.mark.parametrize("plight", PLIGHTS)
@pytest.mark.parametrize(("shut_s", "open_s"), [(0.4, 0.3), (1, 1), (2.5, 1.9)])
@pytest.mark.parametrize("fps", [10, 30])
def test_five_closures_call(plight, shut_s, open_s, fps):
    stage = Stage(fps, named=True)
    PLIGHTS[plight](stage)
    stage.closures(4, shut_s, open_s)
    assert stage.outputs("call") == []
    stage.closures(1, shut_s, open_s)
    assert stage.outputs("call") == ["closures"]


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
    stage = Stage(named=True)
    for _ in range(5):
        between(stage)
        stage.look(MIDDLE, 0.4)
        stage.closures(1, 1, 0.4)
    assert stage.outputs("call") == ["closures"]


def test_a_head_that_moves_or_a_face_taken_for_a_stranger_still_calls():
    stage = Stage(named=True)
    for _ in range(5):
        stage.shut(1, head={"pitch_deg": -20}, change=marked(stranger=True))
        stage.look(MIDDLE, 1, change=marked(stranger=True))
    assert (stage.outputs("call"), stage.selected()) == (["closures"], [])


def test_closures_that_are_too_doubtful_to_select_still_call():
    def doubtful(sample):
        left, right = (
            replace(eye, state="open", closed_probability=0.03) for eye in (sample.left, sample.right)
        )
        return replace(sample, left=left, right=right)

    stage = Stage(named=True)
    for _ in range(5):
        stage.shut(1, change=doubtful)
        stage.look(MIDDLE, 1)
    assert (stage.outputs("call"), stage.selected()) == (["closures"], [])


def test_nothing_selects_from_the_third_closure_until_the_run_is_over(seat):
    stage = seat(named=True)
    stage.closures(2)
    assert len(stage.selected()) == 2
    for target in (YES, NO, YES):
        stage.closures(1, 1, 1.7, target)
    assert (stage.take("switch_armed", "long_blink", "dwell"), stage.blocked) == ([], "calling")
    stage.look(YES, 3)
    stage.closures(1, target=YES)
    assert stage.selected() == [("long_blink", "yes")]


@pytest.mark.parametrize(
    ("seating", "shut_s", "open_s", "clicks"),
    [
        ({"named": False}, 1, 1, 6),
        ({"named": True, "call_closures": 0}, 1, 1, 6),
        ({"named": True}, 1, 2.2, 6),
        ({"named": True}, 0.3, 0.5, 0),
        ({"named": True}, 2.8, 1, 0),
    ],
    ids=["no profile", "turned off", "far apart", "blinks", "dozing"],
)
def test_what_is_no_call(seating, shut_s, open_s, clicks):
    stage = Stage(**seating)
    stage.closures(6, shut_s, open_s)
    assert (stage.outputs("call"), len(stage.selected())) == ([], clicks)


def test_a_profile_sets_how_many_closures_call_and_none_does_while_paused():
    stage = Stage(named=True, call_closures=3)
    stage.set_mode("paused")
    stage.closures(3)
    stage.set_mode("active")
    stage.closures(2)
    assert stage.outputs("call") == []
    stage.closures(1)
    assert stage.outputs("call") == ["closures"]


@pytest.mark.parametrize("mode", ["active", "resting"])
def test_a_call_zone_calls(mode):
    stage = Stage(zones=(Zone("help", 0, 0, 0.35, 1, "call"),))
    stage.set_mode(mode)
    stage.look(YES, 4)
    assert (stage.outputs("call"), stage.selector.mode) == (["zone"], mode)


def test_a_recentre_zone_asks_for_a_recentre_and_teaches_no_drift():
    stage = Stage(zones=(Zone("centre", 0, 0.25, 0.5, 0.5, "recentre"),))
    stage.look(YES, 2)
    assert (stage.outputs("recentre"), stage.outputs("chosen")) == (list(stage.selector.base.zones), [])


ASIDE = (1.5, 0.5)


@pytest.mark.parametrize("aim", [None, OUT_OF_PLACE], ids=["drifted", "out of place"])
@pytest.mark.parametrize(("back_after_s", "expected"), [(0.5, ["gesture"]), (4, [])])
def test_three_blinks_and_a_long_one_off_the_screen_recentre_on_looking_back(
    seat, aim, back_after_s, expected
):
    stage = seat(named=True, aim=aim)
    stage.look(ASIDE, 0.5)
    stage.closures(3, 1 / 6, 0.5, ASIDE)
    stage.closures(1, 1, back_after_s, ASIDE)
    assert stage.outputs("recentre") == []
    stage.look((0.9, 1.2), 0.7)
    assert (stage.outputs("recentre"), stage.selected(), stage.outputs("call")) == (expected, [], [])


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
