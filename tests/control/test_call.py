from dataclasses import replace

import pytest

from edge.protocol.state import Call
from tests.control.desk import MIDDLE, SHUT, YES


def call(desk):
    for _ in range(5):
        desk.blink(0.8)


@pytest.mark.parametrize(
    "case", ["resting", "just woken", "out of place", "uncalibrated", "guest", "damaged"]
)
def test_the_call_is_raised_and_stays_through_restarts_until_it_is_cleared(anna, case):
    anna.fps = 10
    if case == "resting":
        anna.ok("mode/set", mode="resting")
    elif case == "just woken":
        anna.blink(6)
    elif case == "out of place":
        anna.posture = replace(anna.posture, z_mm=850)
        anna.look(MIDDLE, 2)
    elif case == "uncalibrated":
        anna.restart(camera="zoomed")
    elif case == "guest":
        anna.calibrate([MIDDLE])
        anna.look(MIDDLE, 0.5)
    else:
        (anna.folder / "profiles/anna.json").write_text("")
        anna.restart()
    call(anna)
    raised = anna.call
    assert (raised.active, raised.reason) == (True, "closures")
    assert anna.boot().call == raised
    assert anna.ok("call/clear", id="an earlier one")["active"]
    assert anna.ok("call/clear") == {"active": False, "reason": None, "id": None, "saved": True}
    assert anna.boot().call == Call()


def test_a_zone_or_a_request_raises_it_too_and_each_call_has_its_own_id(anna):
    anna.ok("zones/set", zones=[{"name": "help", "x": 0, "y": 0, "width": 0.35, "height": 1, "role": "call"}])
    anna.look(MIDDLE, 1)
    anna.look(YES, 2)
    first = anna.call
    assert (first.reason, anna.ok("call/raise")["id"]) == ("zone", first.id)
    anna.ok("call/clear")
    assert anna.ok("call/raise")["id"] not in (None, first.id)


def test_there_is_no_call_with_no_named_profile_or_while_paused(anna):
    anna.ok("mode/set", mode="paused")
    call(anna)
    anna.ok("mode/set", mode="active")
    anna.ok("profile/select", profile=None)
    anna.look(MIDDLE, 1)
    call(anna)
    anna.no_frames(3600)
    assert not anna.call.active


@pytest.mark.parametrize(
    ("setting", "reason", "absence"),
    [
        ("call_when_unseen_s", "user_gone", lambda desk, seconds: desk.leave(seconds)),
        ("call_when_unseen_s", "user_gone", lambda desk, seconds: desk.look(MIDDLE, seconds, stranger=True)),
        ("call_when_camera_lost_s", "camera_lost", lambda desk, seconds: desk.no_frames(seconds)),
    ],
)
def test_if_switched_on_each_absence_calls_once(anna, setting, reason, absence):
    anna.restart(**{setting: 5}).look(MIDDLE, 6, lids=SHUT)
    for _ in range(2):
        absence(anna, 4.5)
        assert not anna.call.active
        absence(anna, 1)
        assert anna.call.reason == reason
        anna.ok("call/clear")
        absence(anna, 6)
        anna.look(MIDDLE, 2.5)
    anna.ok("mode/set", mode="paused")
    absence(anna, 6)
    assert not anna.call.active


def test_a_hung_camera_calls_before_the_process_ends(anna):
    anna.restart(call_when_camera_lost_s=60).no_frames(0.25, "hung")
    assert anna.restart().call.reason == "camera_lost"


def test_a_call_from_rest_selects_nothing_and_leaves_them_resting(anna):
    anna.ok("mode/set", mode="resting")
    anna.look(YES, 3)
    for _ in range(5):
        anna.blink(0.8, YES)
    assert (anna.selected(), anna.call.active, anna.state.mode) == ([], True, "resting")


def test_the_looks_between_a_calls_closures_make_no_dwell(anna):
    anna.look(MIDDLE, 1)
    anna.take()
    for open_s in (0.3, 0.6, 1.5, 1.5, 1.5):
        anna.look(YES, open_s)
        anna.look(YES, 0.7, lids=SHUT)
    anna.look(YES, 0.5)
    assert (anna.selected(), anna.call.active) == ([], True)


def test_the_persons_call_is_not_lost_behind_the_devices(anna):
    anna.restart(call_when_camera_lost_s=5).no_frames(6)
    first = anna.call
    anna.look(MIDDLE, 3)
    call(anna)
    assert (first.reason, anna.ok("call/clear", id=first.id)["reason"]) == ("camera_lost", "closures")


def test_a_stray_frame_does_not_end_an_absence(anna):
    anna.restart(call_when_camera_lost_s=10)
    for _ in range(2):
        anna.no_frames(8)
        anna.look(MIDDLE, 0.2)
    assert anna.call.reason == "camera_lost"


@pytest.mark.parametrize("same_person", [True, False])
def test_a_face_elsewhere_counts_as_the_users_only_if_it_is_the_same(anna, same_person):
    anna.restart(call_when_unseen_s=10).leave(3, for_good=not same_person)
    anna.posture = replace(anna.posture, x_mm=250)
    anna.look(MIDDLE, 12)
    assert anna.call.active != same_person


@pytest.mark.parametrize(("lids", "calls"), [(SHUT, False), ((1, 1), True)])
def test_a_still_sleeper_is_no_picture(anna, lids, calls):
    anna.restart(call_when_unseen_s=5).look(MIDDLE, 8, lids=lids, alive=False)
    assert anna.call.active == calls


def test_a_user_who_selects_from_a_new_place_is_not_gone(anna):
    anna.ok("profile/set", select_by="blink")
    anna.restart(call_when_unseen_s=10).leave(3, for_good=True)
    anna.posture = replace(anna.posture, x_mm=250)
    anna.look(MIDDLE, 3)
    anna.blink()
    anna.look(MIDDLE, 15)
    assert not anna.call.active


def test_slow_blinks_stop_no_long_dwell(anna):
    anna.ok("profile/set", dwell_ms=3000)
    anna.look(MIDDLE, 1)
    for _ in range(3):
        anna.look(YES, 2.3)
        anna.look(YES, 0.4, lids=SHUT)
    assert anna.selected() == [("dwell", "yes")]
