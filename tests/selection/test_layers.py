"""Zones, and the layers by which the board and an app share them."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.protocol.zones import Zone
from edge.selection.layers import MAX_LAYERS, SavedLayers
from edge.selection.zones import Layout, reach
from tests.selection.stage import BED, MIDDLE, NO, YES, ZONES, Stage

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


@pytest.mark.parametrize(("doubt", "x", "count"), [(0.03, -0.15, 0), (0.1, -0.15, 1), (0.5, -0.3, 0)])
def test_how_far_past_the_edge_goes_by_the_expected_error(doubt, x, count):
    stage = Stage(aim={"doubt": complex(doubt)})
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


@pytest.mark.parametrize(
    "rest",
    [lambda stage: stage.look(NO, 1.5), lambda stage: stage.set_mode("resting")],
    ids=["by eye", "by hand"],
)
def test_a_rest_begun_in_a_layer_ends_with_it_and_is_not_stored(rest):
    stage = Stage()
    stage.set_zones(BED, "board", 3)
    rest(stage)
    assert (stage.selector.mode, stage.selector.stored_mode) == ("resting", "active")
    stage.look(MIDDLE, 3.1)
    assert stage.selector.mode == "active"


@pytest.mark.parametrize("mode", ["resting", "paused"])
def test_an_earlier_rest_or_a_pause_outlasts_a_layer(mode):
    stage = Stage()
    stage.set_mode("resting")
    stage.set_zones(BED, "board", 1)
    stage.set_mode(mode)
    stage.look(MIDDLE, 2)
    assert (stage.selector.layout.layer, stage.selector.mode, stage.selector.stored_mode) == (
        None,
        mode,
        mode,
    )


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
