from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.gaze.selection import events_of
from edge import Tracker
from edge.demo.face import Pose, render
from edge.gaze.zones import Layout, Zone
from edge.sources.files import read_video
from tests.gaze.stage import HIDDEN, MIDDLE, NO, SHUT, YES, ZONES, seated

CLOSURES = ("blink", "switch_armed", "long_blink")
BED = (
    Zone("yes", 0, 0, 0.35, 1),
    Zone("rest", 0.65, 0, 0.35, 1, "rest"),
    Zone("wake", 0.65, 0, 0.35, 1, "wake"),
)


def kinds(events):
    return [event.event_type for event in events]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(1 / 3, ["blink"]), (5 / 6, CLOSURES[1:]), (14 / 6, CLOSURES[1:]), (3, ["switch_armed"])],
)
def test_a_closure_gives_the_event_for_its_length_with_no_calibration(seat, seconds, expected):
    stage = seat(calibrated=False)
    stage.shut(seconds)
    stage.look(MIDDLE, 1)
    events = stage.take(*CLOSURES)
    assert kinds(events) == list(expected)
    assert all(abs(event.duration_ms - seconds * 1000) < 1 for event in events if event.duration_ms)


@pytest.mark.parametrize(("seconds", "expected"), [(1 / 6, ["blink"]), (1.5, [])])
def test_lids_that_only_dip_are_a_blink_if_they_come_straight_back(seat, seconds, expected):
    stage = seat()
    stage.look(MIDDLE, seconds, lids=(0.5, 0.5))
    stage.look(MIDDLE, 1)
    assert kinds(stage.take(*CLOSURES)) == expected


@pytest.mark.parametrize(("eye", "clicks"), [("auto", 0), ("both", 0), ("right", 0), ("left", 1)])
def test_a_wink_clicks_only_for_someone_who_uses_that_eye(eye, clicks):
    stage = seated(eye=eye)
    stage.look(MIDDLE, 1, lids=(0, 1))
    stage.look(MIDDLE, 1)
    assert len(stage.take("long_blink")) == clicks


def test_one_shut_eye_vouches_for_another_that_has_fallen():
    stage = seated()
    stage.look(MIDDLE, 1, lids=(0, 0.4))
    stage.look(MIDDLE, 1)
    assert stage.selected() == [("long_blink", None)]


def test_a_flutter_does_not_split_a_closure_and_a_burst_of_blinks_is_not_one():
    stage = seated()
    for shut_s, open_s in [(0.9, 1 / 30), (0.9, 1)] + [(0.1, 0.1)] * 6 + [(0, 1)]:
        stage.shut(shut_s)
        stage.look(MIDDLE, open_s)
    assert [event.duration_ms for event in stage.take("long_blink")] == [1833]


def test_a_closure_that_goes_unseen_for_a_moment_selects_nothing(seat):
    stage = seat()
    for lids, seconds in ((SHUT, 0.8), (HIDDEN, 1 / 6), (SHUT, 0.8), ((1, 1), 1)):
        stage.look(MIDDLE, seconds, lids=lids)
    assert stage.selected() == []


@pytest.mark.parametrize(("restless", "clicks"), [(False, 0), (True, 1)])
def test_a_head_that_sinks_with_the_lids_selects_only_if_it_never_keeps_still(restless, clicks):
    stage = seated(calibrated=False)
    for y_mm in [45, 75] * 20 * restless + [60]:
        stage.look(MIDDLE, 0.5, head={"y_mm": y_mm})
    stage.shut(1, head={"y_mm": 72})
    stage.look(MIDDLE, 1)
    assert len(stage.take("long_blink")) == clicks


def test_a_long_blink_names_the_zone_held_before_and_no_dwell_follows_it(seat):
    stage = seat()
    stage.look(YES, 0.7)
    stage.shut(1, NO)
    stage.look(YES, 3)
    assert stage.selected() == [("long_blink", "yes")]


def test_a_dwell_takes_a_second_and_fires_once_until_the_gaze_leaves(seat):
    stage = seat()
    stage.look(YES, 5 / 6)
    progress = [event.progress for event in stage.take("dwell_progress", "dwell")]
    assert progress == sorted(progress)
    assert 0.6 < progress[-1] < 1
    stage.look(YES, 1 / 3)
    assert stage.selected() == [("dwell", "yes")]
    for lids, target, seconds in ((SHUT, YES, 0.3), (HIDDEN, YES, 1), ((1, 1), NO, 0.2)):
        stage.look(target, seconds, lids=lids)
        stage.look(YES, 2)
    assert stage.selected() == []
    stage.look(MIDDLE, 2 / 3)
    stage.look(YES, 4 / 3)
    assert stage.selected() == [("dwell", "yes")]


def test_a_gaze_that_flits_between_two_zones_selects_neither(seat):
    stage = seat()
    for target in [YES, NO] * 10:
        stage.look(target, 1 / 3)
    assert stage.selected() == []


def doubtful(sample):
    return replace(
        sample, left=replace(sample.left, confidence=0.55), right=replace(sample.right, confidence=0.55)
    )


@pytest.mark.parametrize(
    ("seating", "how"),
    [
        ({"calibrated": False}, {}),
        ({}, {"change": doubtful}),
        ({}, {"left_target": (-0.2, 0.5)}),
        ({"eye": "both"}, {"lids": (1, None)}),
        ({}, {"head": {"z_mm": 350}}),
        ({}, {"head": {"x_mm": 220}}),
    ],
    ids=["uncalibrated", "low confidence", "eyes disagree", "one of both", "leaning in", "beside"],
)
def test_no_dwell_while_uncalibrated_or_unsure(seating, how):
    stage = seated(**seating)
    stage.look((0.2, 0.5), 3, **how)
    assert kinds(stage.take("zone_enter", "dwell_progress", "dwell")) == ["zone_enter"]


def test_no_dwell_on_the_border_of_a_zone():
    stage = seated()
    stage.engine.calibration = blurred = stage.engine.calibration.recentred([stage.person.sample(YES)], YES)
    blurred.error = 0.1
    stage.look((0.33, 0.5), 3)
    assert kinds(stage.take("zone_enter", "dwell")) == ["zone_enter"]


def test_a_carer_leaning_in_cannot_click_by_blinking(seat):
    stage, near = seat(), {"z_mm": 350}
    assert not stage.look(MIDDLE, 1, head=near)[-1].calibrated
    stage.shut(1, head=near)
    stage.look(MIDDLE, 1, head=near)
    assert stage.take("switch_armed", "long_blink") == []


@pytest.mark.parametrize(
    "upset",
    [
        lambda stage: setattr(stage, "track_id", 2),
        lambda stage: stage.no_frames(0.5),
        lambda stage: stage.engine.set_layout(Layout(ZONES, 2)),
    ],
    ids=["new face", "gap", "new zones"],
)
def test_an_upset_resets_the_timers_and_no_dwell_fires_until_the_gaze_moves(seat, upset):
    stage = seat()
    stage.look(YES, 0.8)
    upset(stage)
    stage.look(YES, 3)
    stage.shut(0.5)
    upset(stage)
    stage.track_id += 1
    stage.shut(0.8)
    stage.look(YES, 3)
    assert stage.selected() == []
    stage.look(NO, 1.5)
    assert stage.selected() == [("dwell", "no")]


def test_zone_events_come_in_pairs_with_their_revision(seat):
    stage = seat()
    stage.look(YES, 0.5)
    stage.shut(0.2)
    stage.look(NO, 0.7)
    stage.engine.set_layout(Layout(ZONES, 2))
    stage.look(NO, 0.5)
    assert [
        (it.event_type[5:], it.zone, it.zones_revision) for it in stage.take("zone_enter", "zone_leave")
    ] == [
        ("enter", "yes", 1),
        ("leave", "yes", 1),
        ("enter", "no", 1),
        ("leave", "no", 1),
        ("enter", "no", 2),
    ]


def test_a_fixation_is_reported_where_the_gaze_settles():
    stage = seated()
    stage.look(YES, 2)
    assert [(event.x, event.y) for event in stage.take("fixation")] == [pytest.approx(YES, abs=0.04)]


@pytest.mark.parametrize(
    "wake", [lambda stage: stage.look(NO, 1.5), lambda stage: stage.shut(1)], ids=["zone", "blink"]
)
def test_resting_and_waking_by_eye_alone(seat, wake):
    stage = seat(zones=BED)
    stage.look(NO, 4)
    assert (stage.selected(), stage.engine.mode) == ([("dwell", "rest")], "resting")
    stage.look(YES, 3)
    assert (stage.take("zone_enter", "dwell_progress", "dwell"), stage.engine.mode) == ([], "resting")
    wake(stage)
    stage.look(NO, 3)
    assert stage.engine.mode == "active"
    assert stage.selected() in ([], [("dwell", "wake")])
    stage.look(YES, 1.5)
    assert stage.selected() == [("dwell", "yes")]


def test_a_walk_up_visit(seat):
    stage = seat(calibrated=False)
    stage.leave(3)
    stage.look(MIDDLE, 1 / 6)
    stage.leave(3)
    stage.take(), stage.visits.clear()
    stage.look(YES, 3)
    assert stage.engine.attending.value
    stage.look((1.7, 0.5), 2)
    assert not stage.engine.attending.value
    stage.leave(1)
    stage.look(NO, 2)
    stage.leave(3)
    assert kinds(stage.take("arrived", "departed")) == ["arrived", "departed"]
    (visit,) = stage.visits
    assert (visit.duration_ms, visit.attended_ms) == pytest.approx((8000, 5000), abs=450)
    assert visit.zones == pytest.approx({"yes": 3000, "no": 2000}, abs=450)


@pytest.mark.parametrize("step_s", [0, -1])
def test_time_that_stands_still_or_runs_back_selects_nothing(step_s):
    stage = seated()
    for index, lids in enumerate([(1, 1)] * 50 + [SHUT] * 30 + [(1, 1)] * 50):
        time_s = stage.time_s + index * step_s
        step = stage.engine.step(stage.person.sample(YES, time_s=time_s, lids=lids), time_s)
        assert not {"dwell", "long_blink"} & set(kinds(step.events))


def test_a_camera_that_stops_ends_the_visit():
    stage = seated()
    stage.no_frames(3)
    assert (kinds(stage.take("departed")), len(stage.visits)) == (["departed"], 1)


_acts = st.tuples(
    st.sampled_from([YES, NO, MIDDLE]), st.sampled_from([(1, 1), SHUT, HIDDEN]), st.integers(1, 10)
)


@given(st.lists(_acts, max_size=10), st.sampled_from([6, 30]))
@settings(max_examples=40)
def test_whatever_happens_only_what_was_looked_at_or_seen_shut_is_selected(acts, fps):
    stage, shut_s, looked_s = seated(fps), 0, dict.fromkeys((YES, NO, MIDDLE), 0)
    for target, lids, sixths in [*acts, (MIDDLE, (1, 1), 3)]:
        stage.look(target, sixths / 6, lids=lids)
        shut_s += sixths / 6 * (lids == SHUT)
        looked_s[target] += sixths / 6 * (lids == (1, 1))
    selected = stage.selected()
    assert sum(kind == "long_blink" for kind, _ in selected) <= shut_s / 0.6
    assert selected.count(("dwell", "yes")) <= looked_s[YES] + 0.01
    assert selected.count(("dwell", "no")) <= looked_s[NO] + 0.01


@pytest.mark.parametrize("roll_deg", [0, 45, 90])
def test_a_long_blink_through_the_real_tracker(roll_deg):
    tracker, times_s = Tracker(), count(0, 1 / 15)
    opened, shut = (render(Pose(roll_deg=roll_deg, closed=closed)).image for closed in (False, True))
    samples = (tracker.process(image, next(times_s)) for image in [opened] * 60 + [shut] * 15 + [opened] * 8)
    assert [event.duration_ms for event in events_of(samples, "long_blink")] == [1000]


def test_a_real_look_down_with_the_lids_shut_is_no_long_blink(shared_data):
    tracker, frames = Tracker(), read_video(shared_data / "video/talking_face.webm")
    samples = [
        tracker.process(frame.image, frame.time_s) for frame, _ in zip(frames, range(300), strict=False)
    ]
    assert events_of(samples, "blink")
    assert events_of(samples, "long_blink") == []
