import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.gaze.wishes import middle_of
from bench.player import grid
from edge.gaze.axes import within
from edge.gaze.drift import MOST, Drift
from edge.gaze.pointer import Pointer
from edge.gaze.records import Hit, Learnt
from edge.gaze.thresholds import THRESHOLDS
from edge.protocol.zones import Zone
from tests.gaze.stage import FRESH, MIDDLE, SHUT, Stage, drifted

ZONES = grid(4, 3)
TOUR = [ZONES[index] for index in (0, 6, 8, 3, 5, 11, 1, 10, 4, 7, 9, 2)]


def seated(up_deg=2.5, zones=ZONES, **preferences):
    stage = Stage(10, zones=zones, **preferences)
    stage.person = drifted(stage.person, up_deg)
    return stage


def select(stage, zones, off=(0, 0), **how):
    for zone in zones:
        stage.look(tuple(np.add(middle_of(zone), np.multiply(off, (zone.width, zone.height)))), 1.6, **how)


def error(stage, **how):
    return np.median([stage.miss(target, **how) for target in FRESH])


def test_a_few_selections_mend_most_of_a_drift():
    stage = seated()
    before = error(stage)
    select(stage, TOUR[:6])
    assert before > 0.08
    assert error(stage) < before / 2


def test_a_look_that_lands_past_the_screen_s_edge_teaches_too():
    stage = seated(0)
    stage.look((0.62, 1.05), 1.6)
    (hit,) = stage.pointer.learnt.hits
    assert (hit.point[1], hit.middle[1]) == pytest.approx((1.05, 5 / 6), abs=0.04)


@pytest.mark.parametrize(
    "bar",
    [0.1, pytest.param(0.06, marks=pytest.mark.xfail(strict=True, reason="six hits teach too little gain"))],
)
def test_a_point_that_moves_too_far_is_reined_in(bar):
    drift, home = Drift(0.02 + 0.03j), (0.0,) * 7
    for second, y in enumerate((1 / 6, 1 / 2, 5 / 6) * 2):
        drift.add(Hit(0.0, (0.5, 0.2 + 1.3 * (y - 0.2)), (0.5, y), (1 / 3, 1 / 3), home), second)
    learnt = drift.correction(home, 6)
    assert [(it + learnt.at(it)).imag for it in (0.5 + 0.2j, 0.5 + 1.02j)] == pytest.approx(
        [0.2, 5 / 6], abs=bar
    )


def test_a_long_blink_teaches_the_look_before_it_and_not_the_opening_lids():
    stage, zone = seated(0, select_by="blink"), ZONES[5]
    stage.look(middle_of(zone), 1)
    stage.look(middle_of(zone), 1, lids=SHUT)
    stage.look((0.4, 0.62), 0.3)
    assert stage.pointer.learnt.hits[0].point == pytest.approx(middle_of(zone), abs=0.04)


def test_a_drift_that_grows_past_a_whole_button_is_followed():
    stage, meant = seated(0), []
    for _ in range(7):
        stage.person = drifted(stage.person, 0.8)
        select(stage, TOUR)
        meant += [zone.name for zone in TOUR]
    assert stage.selected == meant


@pytest.mark.parametrize("preferences", [{"learn_drift": False}, {"pointer": "head"}, {"fitted": None}])
def test_nothing_is_learnt_when_that_is_off_or_the_point_is_not_by_a_calibration(preferences):
    stage = seated(**preferences)
    stage.look(middle_of(ZONES[5]), 1)
    stage.pointer.selected(ZONES[5])
    assert stage.pointer.learnt.hits == ()


@pytest.mark.parametrize(
    "zone", [ZONES[0], Zone("rest", 0.4, 0.3, 0.3, 0.3, "rest"), Zone("all", 0, 0, 1, 1, "anywhere")]
)
def test_a_button_that_was_not_looked_at_or_has_a_role_teaches_nothing(zone):
    stage = seated()
    stage.look(MIDDLE, 0.7)
    stage.pointer.selected(zone)
    assert stage.pointer.learnt == Learnt()


def test_someone_who_always_looks_at_a_big_buttons_edge_does_not_drag_the_point_away():
    halves = grid(2, 1)
    stage = seated(0, halves)
    select(stage, halves * 30, off=(0.4, 0.4))
    assert len(stage.selected) == 60
    assert error(stage) < 0.06


def test_a_fifth_of_careless_selections_leaves_it_better_than_no_learning():
    stage, plain = seated(), seated(learn_drift=False)
    for index, zone in enumerate(TOUR * 3):
        select(stage, [zone], off=(0, 0) if index % 5 else (0.3, -0.6))
    assert error(stage) < error(plain)


def test_what_was_learnt_is_forgotten_in_a_day():
    stage = seated()
    before = error(stage)
    select(stage, TOUR)
    stage.time_s += 86_400
    assert error(stage) == pytest.approx(before, abs=0.015)


def test_what_was_learnt_is_small_and_outlasts_a_restart():
    stage, restarted = seated(), seated()
    before = error(restarted)
    select(stage, TOUR * 3)
    stored = msgspec.json.encode(stage.pointer.learnt)
    learnt = msgspec.json.decode(stored, type=Learnt)
    restarted.pointer = Pointer(stage.settings, stage.settings, stage.pointer.calibration, learnt)
    assert len(stored) < 4096
    assert error(restarted) < 0.6 * before


POINTS = st.tuples(st.floats(-2, 3), st.floats(-2, 3))
SIZES = st.tuples(st.floats(1e-6, 2), st.floats(1e-6, 2))
HITS = st.builds(Hit, st.just(0.0), POINTS, POINTS, SIZES, st.tuples(*[st.floats(-3, 3)] * 7))


@given(st.lists(st.tuples(HITS, st.floats(0, 1e5)), max_size=30))
@settings(max_examples=40)
def test_no_selections_can_move_the_point_past_the_bound(hits):
    drift = Drift(0.01 + 0.01j)
    for hit, time_s in hits:
        drift.add(hit, time_s)
    offset, gain = drift.correction((0.0,) * 7, 1e5)
    assert len(drift.hits) <= THRESHOLDS.most_hits
    assert within(offset, MOST.offset)
    assert within(gain, MOST.gain)
