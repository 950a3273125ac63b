"""A head pointer's middle stays where the person is at ease, whatever happens while they are turned."""

import math

import pytest

from tests.control.desk import MIDDLE, SHUT, ZONES

AT_A_CARER = (1.4, 0.5)


@pytest.fixture
def hal(desk):
    desk.ok("profile/set", profile="hal", create=True, pointer="head")
    desk.ok("profile/select", profile="hal")
    desk.ok("zones/set", zones=ZONES)
    desk.look(MIDDLE, 4)
    return desk


def is_at_ease(desk, yaw_deg=0):
    desk.take()
    desk.turn(yaw_deg)
    return desk.look(MIDDLE, 5).x == pytest.approx(0.5, abs=0.06) and not desk.selected()


def a_setting_changes(desk):
    desk.ok("profile/set", dwell_ms=1100)
    desk.look(MIDDLE, 0.7)


def they_are_out_of_view(desk):
    desk.turn(40, 0.3)
    desk.leave(11)
    desk.turn(0, 1.2)


def it_restarts_as_they_sleep(desk):
    desk.look(MIDDLE, 5, lids=SHUT)
    desk.take_in(desk.device.close())
    desk.boot().look(MIDDLE, 12, lids=SHUT)


def a_pause_ends(desk):
    desk.ok("mode/set", mode="paused")
    desk.look(AT_A_CARER, 12)
    desk.ok("mode/set", mode="active")
    desk.look(AT_A_CARER, 1)


def a_recentre_is_undone(desk):
    desk.ask_looking("recentre", MIDDLE)
    desk.ok("recentre/undo")
    desk.look(MIDDLE, 0.7)


def a_carer_recentres_as_they_face_the_carer(desk):
    desk.turn(35, target=AT_A_CARER)
    desk.ok("recentre/run")
    desk.look(AT_A_CARER, 11)
    assert desk.state.notice.code == "skipped"


@pytest.mark.parametrize(
    "story",
    [
        a_setting_changes,
        they_are_out_of_view,
        it_restarts_as_they_sleep,
        a_pause_ends,
        a_recentre_is_undone,
        a_carer_recentres_as_they_face_the_carer,
    ],
)
def test_the_middle_outlasts(hal, story):
    hal.turn(10)
    story(hal)
    assert is_at_ease(hal)


@pytest.mark.parametrize("seconds", [3, 8, 30])
@pytest.mark.parametrize("yaw_deg", [12, 25])
def test_it_is_not_kept_from_someone_who_faces_the_carer(desk, yaw_deg, seconds):
    desk.turn(yaw_deg, target=AT_A_CARER)
    desk.ok("zones/set", zones=ZONES)
    desk.ok("profile/set", pointer="head")
    desk.look(AT_A_CARER, seconds)
    assert is_at_ease(desk)


@pytest.mark.parametrize(("yaw_deg", "looking"), [(25, AT_A_CARER), (-25, MIDDLE), (0, (0.5, -1.5))])
def test_whoever_stays_turned_from_the_camera_is_told_to_wait_and_then_gets_one(desk, yaw_deg, looking):
    """As with a camera beside the screen, or below it."""
    desk.turn(yaw_deg, target=looking)
    desk.ok("zones/set", zones=[*ZONES, {"name": "middle", "x": 0.4, "y": 0, "width": 0.2, "height": 1}])
    desk.ok("profile/set", pointer="head", select_by="both")
    assert desk.look(looking, 0.7).x is None
    assert desk.state.blocked == "uncalibrated"
    desk.take()
    desk.blink(target=looking)
    assert desk.selected() == [("long_blink", None)]
    assert desk.look(looking, 7).x == pytest.approx(0.5, abs=0.06)
    desk.take()
    desk.turn(yaw_deg - 13, target=looking)
    desk.look(looking, 2)
    assert desk.selected() == [("dwell", "yes")]


def test_a_head_that_is_never_still_gets_one_too(desk):
    desk.ok("profile/set", pointer="head")
    for yaw_deg in (12, -4) * 20:
        desk.turn(yaw_deg, 0.3)
    assert desk.look(MIDDLE, 1).x < 0.4
    assert is_at_ease(desk, 4)


def test_it_is_taken_again_when_they_are_seated_afresh(hal):
    hal.turn(8)
    hal.leave(11)
    hal.ok("profile/set", dwell_ms=1100)
    assert is_at_ease(hal, 8)


@pytest.mark.parametrize("relaxes", [True, False])
def test_a_recentre_zone_takes_the_easy_pose_and_not_the_one_that_selected_it(hal, relaxes):
    hal.ok("zones/set", zones=[ZONES[1] | {"role": "recentre"}])
    hal.look(MIDDLE, 1)
    hal.turn(12)
    hal.look(MIDDLE, 1.3)
    assert (hal.state.run.x, hal.state.run.y) == MIDDLE
    hal.turn(-8 if relaxes else 12)
    hal.look(MIDDLE, 4)
    assert hal.state.notice.code == ("recentred" if relaxes else "not_recentred")
    assert is_at_ease(hal, -8 if relaxes else 0)


def test_a_recentre_is_not_given_to_a_profile_that_was_chosen_meanwhile(hal):
    hal.ok("profile/set", profile="ivy", create=True, pointer="head")
    hal.ok("recentre/run")
    hal.look(MIDDLE, 1)
    hal.ok("profile/select", profile="ivy")
    hal.look(MIDDLE, 3)
    assert (hal.state.notice.code, hal.state.undo) == ("skipped", ())


def test_when_glances_add_up_passing_over_a_zone_does_not(hal):
    hal.ok("profile/set", cumulative_dwell=True)
    hal.ok("zones/set", zones=[{"name": "middle", "x": 0.35, "y": 0.2, "width": 0.3, "height": 0.6}])
    for yaw_deg in (14, -14) * 15:
        hal.turn(yaw_deg, 0.5)
        hal.look(MIDDLE, 1.5)
    assert hal.selected() == []


@pytest.mark.parametrize("hz", [1, 3])
def test_when_glances_add_up_a_tremor_about_a_zone_does(hal, hz):
    hal.ok("profile/set", cumulative_dwell=True)
    hal.turn(15)
    hal.ok("zones/set", zones=[{"name": "small", "x": 0.42, "y": 0.375, "width": 0.16, "height": 0.25}])
    hal.look(MIDDLE, 1)
    for frame in range(10 * hal.fps):
        hal.turn(5.5 * math.sin(math.tau * hz * frame / hal.fps), 1 / hal.fps)
    assert hal.selected() == [("dwell", "small")]
