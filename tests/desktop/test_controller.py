"""Stories at the desktop, through the daemon's own selecting, on a clock of their own."""

import random
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.desktop.desk import LAYER, Desk
from bench.desktop.user import User, Wish, holds, reading
from edge.desktop.buttons import Box
from edge.desktop.controller import CHANGED
from edge.protocol.events import Dwell
from edge.protocol.preferences import Preferences
from edge.protocol.state import Grid, Run

FINE, FAIR, HEAD = 0.004 + 0.006j, 0.01 + 0.027j, Preferences(pointer="head")
GRID, GAZE = Grid(6, 3), Preferences()


def small(x, y):
    """5 mm across."""
    return Box(x, y, 5 / 530, 5 / 300)


HERE, THERE = small(0.3, 0.7), small(0.7, 0.2)


def make(error=FAIR, grid=GRID, preferences=GAZE):
    desk = Desk(error, grid, preferences)
    desk.look((0.5, 0.5), 0.5)
    return desk


def names(desk):
    return [button.name for button in desk.controller.view.buttons]


def select(desk, *wanted):
    """Each is a button's name or a point. It looks off the screen first, and stops at the selection."""
    for each in wanted:
        buttons = {button.name: button.box.middle for button in desk.controller.view.buttons}
        point = buttons[each] if isinstance(each, str) else each
        desk.look((-2, -2), 0.6)
        desk.look(point, 1.7)
        if desk.state.preferences.select_by == "blink":
            desk.look(None, 0.8)
            desk.look(point, 0.3)


@pytest.mark.parametrize("action", ["click", "double_click", "right_click"])
@pytest.mark.parametrize("grid", [Grid(1, 1), Grid(3, 2), Grid(6, 3), Grid(16, 12)])
def test_an_action_is_chosen_and_then_its_place(action, grid):
    desk = make(grid=grid)
    assert desk.grant(Wish(action, [HERE]), User())
    [(done, point)] = desk.done
    assert done == action and holds(HERE, point) and names(desk) == ["menu"]


@pytest.mark.parametrize("preferences", [GAZE, HEAD])
@pytest.mark.parametrize("corner", [*product((0, 0.99), (0, 0.983)), (0.975, 0.5)])
def test_every_corner_and_the_place_under_the_tab_can_be_clicked(corner, preferences):
    desk = make(preferences=preferences)
    assert desk.grant(Wish("click", [small(*corner)]), User()) and holds(small(*corner), desk.done[0][1])


@pytest.mark.parametrize(
    ("error", "preferences", "looks"), [(FAIR, HEAD, 1), (FINE, GAZE, 2), (FAIR, GAZE, 3)]
)
def test_it_zooms_only_as_often_as_the_pointer_needs(error, preferences, looks):
    desk, user = make(error, preferences=preferences), User(confirms=False)
    assert desk.grant(Wish("click", [HERE]), user) and user.looks["place"] == looks


def test_a_large_target_takes_two_looks_however_poor_the_calibration():
    desk, user = make(0.03 + 0.1j), User(lambda _: (0.02, 0.05))
    assert desk.grant(Wish("click", [Box(0.1, 0.6, 0.1, 0.15)]), user) and user.looks["place"] == 2


@settings(max_examples=15)
@given(
    st.floats(-0.04, 0.04), st.floats(-0.2, 0.2), st.floats(0.1, 0.9), st.floats(0.15, 0.85), st.booleans()
)
def test_a_steady_offset_far_past_the_calibrations_error_never_clicks_elsewhere(across, down, x, y, confirms):
    desk = make(FINE)
    assert desk.grant(Wish("click", [small(x, y)]), User(lambda _: (across, down), confirms=confirms))
    assert holds(small(x, y), desk.done[0][1])


def test_looks_that_land_far_below_the_screen_still_reach_its_bottom():
    desk, user = make(), User(lambda point: (0, 0.35 * max(2 * point[1] - 1, 0)))
    assert desk.grant(Wish("click", [small(0.5, 0.93)]), user) and holds(small(0.5, 0.93), desk.done[0][1])


def test_a_coarse_gaze_that_falls_short_of_the_edge_still_opens_the_dock():
    desk, user = make(0.04 + 0.07j, Grid(3, 2)), User(lambda point: (-0.16 * (point[0] - 0.5), 0.15))
    assert desk.grant(Wish("click", [HERE]), user) and holds(HERE, desk.done[0][1])


def test_back_is_within_reach_of_a_look_that_errs_toward_the_picture():
    desk = make()
    select(desk, "menu", "click", HERE.middle, (0.16, 0.25))
    assert desk.controller.view.zoom is None


@pytest.mark.parametrize("preferences", [GAZE, HEAD])
def test_a_look_past_the_edge_of_the_last_picture_does_not_click(preferences):
    desk = make(FINE, preferences=preferences)
    select(desk, "menu", *["magnify"] * (preferences is HEAD), "click", HERE.middle)
    assert desk.controller.view.zoom.last
    select(desk, (0.5, 1.2))
    assert desk.done == [] and desk.controller.view.zoom


def test_it_works_by_blink_and_then_no_look_selects():
    desk = make(FINE, preferences=Preferences(select_by="blink"))
    select(desk, "menu", "click")
    desk.look(THERE.middle, 5)
    assert desk.controller.view.zoom is None
    select(desk, HERE.middle, "confirm")
    assert desk.done == [("click", pytest.approx(HERE.middle, abs=0.005))]


@pytest.mark.parametrize("point", [(0.98, 0.5), (0.98, 0.9), (0.5, 0.5), (0.39, 0.5), (0.1, 0.25)])
@pytest.mark.parametrize("steps", [(), ("menu", "click")])
def test_a_stare_never_clicks_or_calls(point, steps):
    desk = make()
    select(desk, *steps)
    desk.look(point, 56)
    assert (desk.done, desk.calls, names(desk)) == ([], 0, ["menu"]) and desk.controller.idle


def test_reading_chooses_nothing():
    desk = make()
    for _, (point, seconds) in zip(range(600), reading(random.Random(2)), strict=False):
        desk.look(point, seconds)
    assert desk.done == [] and desk.controller.view.pointer is None


def test_back_and_cancel_lead_out_of_a_zoom():
    desk = make()
    select(desk, "menu", "click", HERE.middle)
    first = desk.controller.view.zoom
    select(desk, (0.5, 0.3), "back")
    assert desk.controller.view.zoom == first
    select(desk, "back", HERE.middle)
    assert desk.controller.view.zoom.times < first.times
    select(desk, "cancel")
    assert "call" in names(desk) and desk.done == []


def test_an_action_is_kept_on_until_it_is_switched_off():
    desk = make(FINE, preferences=HEAD)
    select(desk, "menu", "keep", "click", HERE.middle, HERE.middle)
    desk.look((-2, -2), 60)
    select(desk, THERE.middle, "menu", "cancel", "keep", "close", HERE.middle)
    assert [point for _, point in desk.done] == [pytest.approx(it.middle) for it in (HERE, HERE, THERE)]


def test_a_head_can_ask_for_a_zoom():
    desk = make(preferences=HEAD)
    select(desk, "menu", "magnify", "click", (0.31, 0.69))
    assert desk.done == []
    select(desk, desk.controller.view.zoom.shows(HERE.middle))
    assert holds(HERE, desk.done[0][1])


@pytest.mark.parametrize("wish", [Wish("right_click", [HERE]), Wish("drag", [HERE, THERE])])
def test_again_shows_the_last_place_and_then_does_the_same(wish):
    desk = make()
    assert desk.grant(wish, User()) and all(map(holds, wish.targets, desk.done[0][1:]))
    select(desk, "menu", "again")
    assert len(desk.done) == 1
    select(desk, "confirm")
    assert desk.done[1:] == desk.done[:1]


def test_scrolling_goes_on_while_the_look_stays():
    desk = make()
    select(desk, "menu", "scroll", HERE.middle)
    desk.look((0.02, 0.75), 4.9)
    desk.look((0.5, 0.5), 60)
    select(desk, "up", "menu", "close")
    assert [way for way, _ in desk.done] == ["down"] * 3 + ["up"] and names(desk) == ["menu"]


def lose_link(desk):
    desk.linked = False
    desk.look((-2, -2))
    desk.linked = True


def for_a_moment(**fields):
    def upset(desk):
        before = {name: getattr(desk.state, name) for name in fields}
        desk.change(**fields)
        desk.hear(Dwell("confirm", 1, LAYER))
        desk.change(**before)

    return upset


@pytest.mark.parametrize(
    "upset",
    [
        lose_link,
        for_a_moment(mode="paused"),
        for_a_moment(mode="resting"),
        for_a_moment(present=False),
        for_a_moment(layer="theirs"),
        for_a_moment(profile="ben"),
        for_a_moment(run=Run(1, "recentre", None, 0, 3, "target", 0.1, 0.1)),
    ],
)
def test_an_upset_in_the_middle_of_a_drag_drops_it_with_no_button_pressed(upset):
    desk = make()
    select(desk, "menu", "drag", HERE.middle, "confirm", THERE.middle)
    upset(desk)
    desk.hear(Dwell("confirm", 1, LAYER))
    assert desk.done == [] and desk.controller.idle
    assert desk.grant(Wish("drag", [HERE, THERE]), User())


@pytest.mark.parametrize(("verdict", "clicks"), [("changed", 0), ("moving", 1)])
def test_a_changed_screen_takes_no_click_but_a_video_takes_the_second(verdict, clicks):
    desk = make()
    select(desk, "menu", "click", HERE.middle)
    desk.verdict = verdict
    select(desk, "confirm")
    assert desk.done == [] and desk.controller.view.note == CHANGED
    select(desk, "confirm")
    assert len(desk.done) == clicks


def test_the_person_checks_rests_calls_and_wakes():
    desk = make()
    select(desk, "menu", "check", "menu", "call", "menu", "rest")
    assert (desk.checks, desk.calls, desk.state.mode) == (1, 1, "resting")
    desk.look((0.02, 0.5), 2.5)
    desk.look((0.98, 0.5), 6)
    assert (desk.calls, desk.state.mode, names(desk)) == (2, "active", ["menu"])


@pytest.mark.parametrize(
    "grid", [None, *map(Grid, *zip(*product((1, 2, 4, 6, 16), (1, 2, 3, 12)), strict=True))]
)
def test_the_dock_has_everything_in_buttons_of_the_grids_size_with_the_call_on_each_page(grid):
    desk, seen = make(grid=grid), set()
    desk.hear(Dwell("menu", 1, LAYER))
    for _ in range(9):
        boxes = [button.box for button in desk.controller.view.buttons]
        assert {"call", "close"} <= set(names(desk))
        assert not any(holds(first, second.middle) for first, second in combinations(boxes, 2))
        assert all(
            -1e-9 <= box.x <= 1.001 - box.width and -1e-9 <= box.y <= 1.001 - box.height for box in boxes
        )
        if grid and grid.columns >= 3 and grid.rows >= 2:
            assert all(box.width >= 1 / grid.columns and box.height >= 1 / grid.rows for box in boxes)
        seen.update(names(desk))
        desk.hear(Dwell("more", 1, LAYER))
    assert seen >= {
        "click",
        "double_click",
        "right_click",
        "drag",
        "scroll",
        "again",
        "keep",
        "rest",
        "check",
    }
