"""Zones, and the layers by which the board and an app share them."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.policy.layers import MAX_LAYERS, SavedLayers
from edge.policy.zones import Layout, reach
from edge.protocol.zones import Zone
from tests.policy.stage import BED, MIDDLE, NO, YES, ZONES, Stage

_starts, _sizes = st.integers(1, 9), st.integers(1, 9)


@given(st.lists(st.tuples(_starts, _starts, _sizes, _sizes), max_size=20), _starts, _starts)
def test_the_last_listed_zone_that_holds_a_point_wins(boxes, column, row):
    zones = tuple(Zone(str(index), *(side / 10 for side in box)) for index, box in enumerate(boxes))
    holding = [
        zone
        for zone, (x, y, w, h) in zip(zones, boxes, strict=True)
        if x <= column < x + w and y <= row < y + h
    ]
    assert Layout(zones).at(complex(column, row) / 10, reach(True)) == (holding[-1] if holding else None)


@pytest.mark.parametrize(
    ("point", "name"),
    [
        (-0.05 + 0.5j, "left"),
        (0.003 + 0.5j, "left"),
        (1 + 1.05j, "right"),
        (0.8 - 0.05j, "right"),
        (0.2 - 0.05j, "above"),
        (-0.2 + 0.5j, None),
        (0.8 + 0.05j, None),
    ],
)
def test_a_point_just_off_the_screen_counts_for_the_button_near_that_edge(point, name):
    above = Zone("above", 0, -0.5, 0.5, 0.5)
    zones = (above, Zone("left", 0.02, 0.08, 0.47, 0.9), Zone("right", 0.51, 0.08, 0.47, 0.9))
    assert getattr(Layout(zones).at(point, reach(True)), "name", None) == name


@pytest.mark.parametrize("target", [(-0.05, 0.5), (0.25, -0.05), (0.25, 1.05)])
def test_a_look_just_past_the_edge_selects_the_button_there(target):
    stage = Stage(zones=(Zone("left", 0.02, 0.08, 0.4, 0.9),))
    stage.look(target, 1.5)
    assert stage.selected() == [("dwell", "left")]


@pytest.mark.parametrize(("error", "x", "count"), [(0.03, -0.15, 0), (0.1, -0.15, 1), (0.5, -0.3, 0)])
def test_how_far_past_the_edge_goes_by_the_expected_error(error, x, count):
    stage = Stage(aim={"error": complex(error)})
    stage.look((x, 0.5), 1.5)
    assert len(stage.selected()) == count


@pytest.mark.parametrize(("y", "word"), [(-0.2, "unsure"), (-0.6, None)])
def test_a_point_that_has_drifted_just_out_of_reach_is_told_so(y, word):
    stage = Stage()
    assert stage.look((0.2, y), 1.5)[-1] == word
    assert not stage.selected()


def choose(stage):
    stage.look(MIDDLE, 0.5)
    stage.look(YES, 1.2)
    (event,) = stage.take("dwell")
    return event.layer, event.zones_revision


@pytest.mark.parametrize(
    "end",
    [lambda stage: stage.set_zones((), "board"), lambda stage: stage.no_frames(5)],
    ids=["emptied", "lapsed"],
)
def test_the_zones_below_come_back_under_their_own_revision(end):
    stage = Stage()
    assert choose(stage) == (None, 1)
    assert stage.set_zones(BED, "board", 5) == 2
    assert choose(stage) == ("board", 2)
    end(stage)
    assert choose(stage) == (None, 1)


def test_renewing_a_lease_disturbs_no_dwell():
    stage = Stage()
    for _ in range(5):
        assert stage.set_zones(BED, "board", 0.5) == 2
        stage.look(YES, 0.3)
    assert [event.event_type for event in stage.take("zone_leave", "dwell")] == ["dwell"]


def test_an_app_under_the_board_neither_takes_over_nor_is_lost():
    stage = Stage()
    stage.set_zones(ZONES, "app", 60)
    board = stage.set_zones(BED, "board", 60)
    stage.look(YES, 0.7)
    stage.set_zones(ZONES, "app", 60)
    app, base = stage.set_zones(ZONES[:1], "app", 60), stage.set_zones(ZONES[::-1])
    stage.look(YES, 0.5)
    assert [(event.layer, event.zones_revision) for event in stage.take("dwell")] == [("board", board)]
    for ended, expected in (("board", ("app", app)), ("app", (None, base))):
        stage.set_zones((), ended)
        assert choose(stage) == expected


APP = (Zone("tea", 0, 0, 0.35, 1), Zone("nurse", 0.4, 0, 0.2, 1, "call"))


def resting_on_a_board(zones=APP):
    stage = Stage(zones=zones, select_by="dwell")
    stage.look(YES, 0.5)
    stage.set_zones(BED, "board", 3)
    stage.look(NO, 1.5)
    assert stage.selected()[-1:] == [("dwell", "rest")]
    return stage


def test_a_lease_that_runs_out_leaves_the_rest_as_the_person_sees_it():
    stage = resting_on_a_board()
    for target in (YES, MIDDLE) * 2:
        stage.set_zones(APP)
        stage.look(target, 3)
    assert (stage.selected(), stage.selector.mode, stage.selector.layout.layer) == ([], "resting", None)
    stage.look(NO, 1.5)
    assert (stage.selected(), stage.selector.mode) == ([("dwell", "wake")], "active")


@pytest.mark.parametrize(("below", "target", "name"), [(APP, MIDDLE, "nurse"), (ZONES, NO, "wake")])
def test_a_closed_board_leaves_the_ways_out_below_or_else_its_own(below, target, name):
    stage = resting_on_a_board(below)
    stage.set_zones((), "board")
    stage.look(YES, 2)
    assert (stage.selected(), stage.selector.mode) == ([], "resting")
    stage.look(target, 1.5)
    assert stage.selected() == [("dwell", name)]


def test_waking_on_another_board_and_closing_it_does_not_bring_the_rest_back():
    stage = resting_on_a_board()
    stage.set_zones((Zone("up", 0, 0, 0.35, 1, "wake"),), "second", 60)
    stage.look(YES, 1.5)
    stage.set_zones((), "second")
    assert (stage.selected(), stage.selector.mode) == ([("dwell", "up")], "active")


def test_a_pause_ends_in_the_rest_that_it_broke_into():
    stage, modes = resting_on_a_board(), []
    for mode in ("paused", "active", "active", "paused", "active"):
        stage.set_mode(mode)
        modes.append(stage.selector.mode)
    assert modes == ["paused", "resting", "active", "paused", "active"]


@pytest.mark.parametrize(
    ("own", "layers", "kinds"),
    [
        ("dwell", None, ["dwell"]),
        ("dwell", "blink", ["long_blink", "dwell"]),
        ("blink", None, ["long_blink"]),
        ("blink", "dwell", ["long_blink"]),
        ("both", "dwell", ["long_blink", "dwell"]),
    ],
)
def test_a_layer_may_add_blinking_and_never_removes_it(own, layers, kinds):
    stage = Stage(select_by=own)
    stage.set_zones(ZONES, "app", 5, layers)
    stage.closures(1)
    stage.look(YES, 4)
    assert [kind for kind, _ in stage.selected()] == kinds
    stage.look(MIDDLE, 1)
    stage.closures(1)
    assert len(stage.selected()) == (own != "dwell")


def test_one_layer_too_many_is_refused_and_changes_nothing():
    stage = Stage()
    for index in range(MAX_LAYERS):
        stage.set_zones(BED, str(index), 60)
    with pytest.raises(ValueError, match="already 16 layers"):
        stage.set_zones(ZONES, "more", 60)
    assert stage.set_zones(BED, "0", 60) == 2
    assert choose(stage) == ("15", 17)


def test_saved_layers_go_on_in_another_selector_with_their_leases():
    first, second = Stage(), Stage(zones=())
    first.set_zones(BED, "board", 5)
    first.look(MIDDLE, 2)
    second.selector.restore(
        msgspec.json.decode(msgspec.json.encode(first.selector.saved_layers), type=SavedLayers)
    )
    assert choose(second) == ("board", 2)
    second.no_frames(1.5)
    assert (choose(second), second.set_zones(BED)) == ((None, 1), 3)
