"""Pictures in, selections out: the tracker and the device together, with several faces in view."""

from dataclasses import replace

import numpy as np
import pytest

from bench.faces.stage import Figure, demo_portrait, draw, wall
from bench.selection import acts
from edge import Tracker
from edge.demo.face import with_noise
from tests.control.desk import Desk

USER = Figure(demo_portrait(), 190, 230, 70)
BESIDE = replace(USER, x=480)


class Room(Desk):
    def __init__(self, folder):
        self.tracker, self._seq, self._sway_s = Tracker(live=True), 0, 0
        super().__init__(folder)

    def show(self, seconds, *people, pictures=()):
        for _ in range(round(seconds * self.fps)):
            self._sway_s += 0 if any(one.shut for one in people) else 0.5 / self.fps
            swaying = [replace(one, offset=one.swaying(self._sway_s).offset / 3) for one in people]
            self.see(draw(wall(), [*pictures, *swaying]))

    def see(self, image):
        self.time_s, self._seq = self.time_s + 1 / self.fps, self._seq + 1
        self.step(self.tracker.process(with_noise(image, self._seq), self.time_s))
        self.tracker.expect(self.device.expected)

    def long_blink_selects(self, who, *others, pictures=()):
        self.take()
        for seconds, shut in ((1.5, False), (1, True), (1, False)):
            self.show(seconds, replace(who, shut=shut), *others, pictures=pictures)
        return bool(self.take("long_blink"))

    def calibrate_at_one_dot(self, who, **body):
        self.ok("calibration/start", **body)
        replies = self.send("calibration/collect", {"x": 0.5, "y": 0.0})
        while not replies:
            self.show(0.5, who)
        self.ok("calibration/finish")
        self.show(0.5, who)
        assert self.state.calibration == "calibrated"


@pytest.fixture
def room(tmp_path):
    room = Room(tmp_path)
    room.ok("profile/set", select_by="both")
    room.show(2, USER)
    return room


def test_only_the_users_long_blink_selects_when_a_carer_leans_in(room):
    carer = replace(BESIDE, size=98)
    assert not room.long_blink_selects(carer, USER)
    assert room.long_blink_selects(USER, carer)


@pytest.mark.parametrize("on_screen", [False, True])
def test_a_television_behind_the_empty_chair_selects_nothing_and_the_user_comes_back(room, on_screen):
    television = replace(BESIDE, size=40, on_screen=on_screen)
    room.show(2, USER, television)
    room.show(6, television)
    assert not room.long_blink_selects(television)
    assert (room.state.present, room.state.blocked in ("stranger", "no_face")) == (False, True)
    assert room.long_blink_selects(USER, television)


def test_a_poster_does_not_take_the_switch_when_the_eyes_are_hidden(room):
    room.show(2, USER, pictures=[BESIDE])
    room.show(0.5, replace(USER, hidden=True), pictures=[BESIDE])
    assert room.long_blink_selects(USER, pictures=[BESIDE])


@pytest.mark.parametrize(
    ("act", "takes_over"), [("look far down", False), ("look at a plate", False), ("closure", True)]
)
def test_a_carer_beside_a_covered_user_takes_over_by_closures_and_not_by_looks_down(
    room, render_data, act, takes_over
):
    carer = [image[:, 160:480] for image, _ in acts.film(render_data, act, "plain")][:: acts.FPS // room.fps]

    def show(user, pictures):
        for picture in pictures:
            room.see(np.hstack([draw(wall((320, 480)), [user]), picture]))

    room.calibrate_at_one_dot(USER, profile="anna")
    show(USER, carer[:1] * 45)
    room.take()
    show(replace(USER, hidden=True), carer * 6)
    assert room.state.present == takes_over
    if takes_over:
        room.show(2, USER)  # To be found again, and then the wait for `outranked`.
    else:
        assert not room.call.active and not room.selected()
    assert room.long_blink_selects(USER)


def test_a_calibrated_user_keeps_the_switch_leaning_back_and_after_leaving(room):
    room.calibrate_at_one_dot(USER, profile="anna")
    assert room.long_blink_selects(replace(USER, size=50))
    room.show(10)
    assert room.long_blink_selects(replace(BESIDE, size=50))


def test_the_next_visitor_has_the_pointer_and_not_the_last_ones_calibration(room):
    room.calibrate_at_one_dot(USER)
    room.show(2, USER, replace(BESIDE, size=40))
    for share in range(11):
        room.show(0.2, replace(USER, x=480 - 29 * share, size=40 + 3 * share))
    assert room.long_blink_selects(USER)
    assert (room.state.present, room.state.calibration) == (True, "none")
