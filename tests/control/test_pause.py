import pytest

from edge.protocol.state import State
from tests.control.desk import MIDDLE, YES


def test_a_pause_closes_what_was_begun_and_then_tells_nothing(anna):
    anna.look(YES, 0.8)
    anna.take()
    anna.ok("mode/set", mode="paused")
    closing = anna.take("dwell_progress", "zone_leave")
    assert [(it.event_type, getattr(it, "progress", 0)) for it in closing] == [
        ("dwell_progress", 0),
        ("zone_leave", 0),
    ]
    state = anna.state
    assert (state.present, state.attending, state.in_place, state.blocked) == (False, False, None, "paused")
    anna.messages.clear()
    anna.look(YES, 2)
    assert anna.last.sample is anna.last.point is None
    anna.blink()
    anna.leave(3)
    anna.look(MIDDLE, 2)
    assert anna.messages == []


@pytest.mark.parametrize(
    "name",
    ["calibration/start", "calibration/collect", "calibration/run", "recentre", "recentre/run", "trace/get"],
)
def test_what_would_measure_the_person_is_refused(anna, name):
    anna.ok("calibration/start")
    waiting = anna.send("calibration/collect", {"x": 0, "y": 0})
    anna.ok("mode/set", mode="paused")
    assert "paused" in waiting[0]["error"]
    assert (
        anna.ask(name, {"x": 0, "y": 0} if name in ("recentre", "calibration/collect") else {})["code"]
        == "paused"
    )


@pytest.mark.parametrize("damage", [lambda _: "{", lambda text: text.replace('"version":1', '"version":2')])
def test_a_state_that_cannot_be_read_is_a_pause_until_someone_resumes(anna, tmp_path, damage):
    anna.ok("mode/set", mode="paused")
    path = tmp_path / "state.json"
    path.write_text(damage(path.read_text()))
    anna.messages.clear()
    for _ in range(2):
        anna.boot().look(MIDDLE, 1)
        assert "state.json is damaged" in anna.state.problem
        assert anna.state.profiles == ("anna",)
    assert {it.mode for it in anna.messages if isinstance(it, State)} == {"paused"}
    anna.ok("mode/set", mode="active")
    anna.ok("profile/select", profile="anna")
    for state in (anna.state, anna.boot().state):
        assert (state.mode, state.problem) == ("active", None)


def test_a_pause_on_a_full_disk_outlasts_a_power_cut(anna, fill_disk):
    fill_disk()
    assert anna.ok("mode/set", mode="paused") == {"mode": "paused", "saved": False}
    fill_disk(False)
    assert (anna.boot().state.mode, anna.state.profile) == ("paused", "anna")
    anna.ok("mode/set", mode="active")
    assert anna.boot().state.mode == "active"


def test_a_failed_save_is_tried_once_more_on_stopping(anna, fill_disk):
    fill_disk()
    anna.ok("mode/set", mode="resting")
    fill_disk(False)
    assert anna.restart().state.mode == "resting"


def test_a_kiosk_publishes_no_blinks_and_keeps_no_trace(desk):
    for blinks in (True, False):
        desk.restart(blinks=blinks, trace=blinks).blink(0.2)
        assert bool(desk.take("blink")) == blinks
        assert (desk.ask("trace/get")["status"] == "ok") == blinks
