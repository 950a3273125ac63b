"""Who selects and calls, from the tracker's own samples to the device's messages."""

from dataclasses import replace

import pytest

from bench.faces.stage import draw, wall
from bench.faces.user_stories import USER
from bench.selection.acts import FPS
from bench.selection.tracks import joined, load
from edge import Tracker
from edge.demo.face import with_noise
from edge.vision.thresholds import LIFELESS_S
from tests.control.desk import Desk
from tests.policy.record_tracks import RECORDED


@pytest.mark.parametrize(("act", "calls"), [("look far down", 0), ("look at a plate", 0), ("closure", 1)])
def test_a_carer_beside_a_covered_user_calls_only_by_deliberate_closures(anna, act, calls):
    anna.leave(3)
    start_s = anna.time_s + 1 / FPS
    for sample in joined([load(RECORDED)[act]] * 6, FPS):
        anna.time_s = start_s + sample.time_s
        anna.step(replace(sample, time_s=anna.time_s, track_id=9, person=9, stranger=True))
    assert (anna.call.active, anna.selected(), anna.state.blocked) == (calls, [], "stranger")


@pytest.mark.parametrize("calibrated", [True, False])
def test_a_face_that_never_moves_or_blinks_is_no_picture_in_its_calibrated_place(tmp_path, calibrated):
    desk, tracker, picture = Desk(tmp_path), Tracker(live=True), draw(wall(), [USER])
    frames = [with_noise(picture, seed) for seed in range(4)]

    def show(seconds):
        for frame in range(6 * int(seconds)):
            desk.time_s += 1 / 6
            tracker.expect(desk.device.expected)
            desk.step(tracker.process(frames[frame % 4], desk.time_s))

    desk.ok("calibration/start", profile="anna")
    desk.send("calibration/collect", {"x": 0.5, "y": 0.5})
    show(4)
    desk.ok("calibration/finish" if calibrated else "calibration/cancel")
    show(LIFELESS_S)
    assert (desk.state.blocked, desk.state.present) == ((None, True) if calibrated else ("still_face", False))
