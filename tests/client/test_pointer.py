"""The pointer's logic, on a clock of our own."""

import math
import random
from itertools import pairwise

import pytest
from msgspec.structs import replace

from bench.bridge.device import READY
from edge.client import Delivery
from edge.client.bridges.pointer import TOP, Options, Pointer
from edge.protocol.events import Dwell, LongBlink
from edge.protocol.messages import Gaze
from edge.protocol.preferences import Preferences
from edge.protocol.state import Run

FPS = 30
HERE, THERE = (0.25, 0.75), (0.75, 0.5)


class Desk:
    """A pointer with a device on one side, and a record of what it does on the other."""

    def __init__(self, click="dwell"):
        self.moves, self.clicks, self.keys, self.time_s = [], [], [], 0.0
        self.move, self.click, self.press = self.moves.append, self.clicks.append, self.keys.append
        self.pointer = Pointer(self, Options(click), "ours")
        self.state()

    def hear(self, message, fresh_until_s=math.inf):
        self.pointer.hear(Delivery("test", "", message, self.time_s, fresh_until_s), self.time_s)

    def state(self, **fields):
        self.hear(replace(READY, **{"layer": "ours"} | fields))

    def look(self, point, seconds=0.5, *, calibrated=True, late=False):
        for _ in range(round(seconds * FPS)):
            self.time_s += 1 / FPS
            gaze = Gaze(
                *point or (None, None), calibrated, seq=0, time=0, uptime_ms=round(self.time_s * 1000)
            )
            self.hear(gaze, -math.inf if late else math.inf)
            self.pointer.tick(self.time_s)

    def dwell(self, zone="screen", layer="ours"):
        self.hear(Dwell(zone, 1, layer, uptime_ms=round(self.time_s * 1000) + 1))

    def long_blink(self, zone=None, layer="ours", guessed=False):
        self.hear(LongBlink(1000, zone, 1, layer, guessed, uptime_ms=round(self.time_s * 1000)))


def test_it_keeps_still_in_a_noisy_look_and_jumps_with_the_eyes():
    desk, noise = Desk(), random.Random(1)
    gazes = [(noise.gauss(HERE[0], 0.015), noise.gauss(HERE[1], 0.015)) for _ in range(10 * FPS)]
    for gaze in gazes:
        desk.look(gaze, 1 / FPS)

    def path(points):
        return sum(math.dist(*pair) for pair in pairwise(points))

    assert path(desk.moves) < path(gazes) / 40
    desk.look(THERE, 1 / FPS)
    desk.look(HERE, 1 / FPS)
    assert math.dist(desk.moves[-1], HERE) < 0.015
    desk.look(THERE, 0.1)
    assert desk.moves[-1] == THERE
    desk.look((0.78, 0.5), 1)
    assert desk.moves[-1] == pytest.approx((0.78, 0.5), abs=0.007)


@pytest.mark.parametrize(
    ("click", "clicks", "keys"),
    [("dwell", [HERE], []), ("blink", [THERE], []), ("none", [], []), ("switch", [], ["space"])],
)
def test_each_way_of_clicking_answers_its_own_selection_alone(click, clicks, keys):
    desk = Desk(click)
    desk.look(HERE)
    desk.dwell()
    desk.look(THERE)
    desk.look(None, 1.1)
    desk.long_blink()
    assert (desk.clicks, desk.keys, bool(desk.moves)) == (clicks, keys, click != "switch")


def test_a_long_blink_clicks_where_the_pointer_was_before_the_lids_fell():
    desk = Desk("blink")
    desk.state(blocked="slow_lids")  # An earlier try was refused.
    desk.look(HERE)
    desk.look((0.25, 0.95), 0.1)
    desk.look(None, 1)
    desk.look(THERE, 0.12)
    desk.long_blink()
    assert desk.clicks == [HERE]


@pytest.mark.parametrize("click", ["dwell", "blink", "switch"])
def test_the_rest_zone_and_other_programs_zones_never_click(click):
    desk = Desk(click)
    desk.look(HERE, 2)
    for zone, layer in (("rest", "ours"), ("screen", "theirs"), ("screen", None), (None, None)):
        desk.dwell(zone, layer)
        desk.long_blink(zone, layer)
    assert desk.clicks == desk.keys == []


def test_a_coarse_gaze_takes_no_click_but_never_costs_the_switch():
    pointer, switch = Desk("blink"), Desk("switch")
    pointer.look(HERE, 2, calibrated=False)
    pointer.long_blink()
    switch.state(blocked="uncalibrated")
    switch.long_blink("rest", guessed=True)
    assert (pointer.clicks, switch.keys) == ([], ["space"])


HINDRANCES = {
    "face lost": lambda desk: desk.look(None, 1),
    "coarse gaze": lambda desk: desk.look(THERE, 1, calibrated=False),
    "late gaze": lambda desk: desk.look(THERE, 1, late=True),
    "looking away": lambda desk: desk.look((1.3, 0.5), 1),
    "dead link": lambda desk: (setattr(desk, "time_s", desk.time_s + 1), desk.pointer.tick(desk.time_s)),
    **{
        str(fields): lambda desk, fields=fields: (desk.state(**fields), desk.look(THERE, 1))
        for fields in (
            {"mode": "paused"},
            {"mode": "resting"},
            {"layer": "theirs"},
            {"blocked": "stranger"},
            {"blocked": "frozen"},
            {"blocked": "calibrating"},
        )
    },
}


@pytest.mark.parametrize("hindrance", HINDRANCES)
def test_a_hindrance_takes_the_pointer_off_the_button_until_it_ends(hindrance):
    hovering, dwelling = Desk("none"), Desk("dwell")
    for desk in (hovering, dwelling):
        desk.look(HERE)
        HINDRANCES[hindrance](desk)
    dwelling.dwell()
    assert (hovering.moves, dwelling.clicks) == ([HERE, TOP], [])
    for desk in (hovering, dwelling):
        desk.state()
        desk.look(THERE)
        desk.dwell()
    assert (hovering.moves[-1], dwelling.clicks) == (THERE, [THERE])


def test_a_blink_does_not_break_a_hover_and_the_edge_can_be_reached():
    desk = Desk("none")
    desk.look(HERE)
    desk.look(None, 0.3)
    desk.look(HERE)
    desk.look((1.05, -0.05))
    assert desk.moves == [HERE, pytest.approx((1, 0), abs=0.005)]


def test_someone_who_selects_by_blink_alone_clicks_with_the_default_flags():
    for select_by, clicks in (("blink", [HERE]), ("both", [])):
        desk = Desk()
        desk.state(preferences=Preferences(select_by=select_by))
        desk.look(HERE)
        desk.look(None, 1.1)
        desk.long_blink("screen")
        assert desk.clicks == clicks


def check(x, y, phase="target"):
    return Run(1, "recentre", None, 0, 3, phase, x, y)


@pytest.mark.parametrize("click", ["dwell", "blink"])
def test_the_pointer_is_the_dot_of_a_check_and_nothing_clicks_meanwhile(click):
    desk = Desk(click)
    desk.state(run=check(0.1, 0.1, "pending"))
    desk.look(HERE)
    for dot in ((0.1, 0.1), (0.9, 0.9), (0.5, 0.5)):
        desk.state(run=check(*dot))
        desk.look(THERE, 4)
        desk.dwell()
        desk.long_blink()
    desk.state()
    desk.dwell()
    desk.look(THERE)
    assert (desk.moves, desk.clicks) == ([HERE, (0.1, 0.1), (0.9, 0.9), (0.5, 0.5), THERE], [])


def test_no_dot_rests_on_the_buttons_of_a_program_that_selects_by_hovering():
    desk = Desk("none")
    desk.look(HERE)
    desk.state(run=check(0.1, 0.1))
    desk.look(THERE)
    assert desk.moves == [HERE, TOP]
