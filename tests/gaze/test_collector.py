from dataclasses import replace
from itertools import chain, count, cycle, repeat

import numpy as np
import pytest

from bench.gaze.simulator import Anatomy, Person, Posture
from edge.gaze.calibration import Calibration
from edge.gaze.collector import Collector, Steps
from edge.gaze.gauges import by_guess
from edge.gaze.settings import GazeSettings
from tests.gaze.stage import GRID, HIDDEN, MIDDLE, NO, SHUT, YES, calibration, error, sitting

SETTINGS = GazeSettings()
AWAY = (-1.5, 0.5)
SHORT = pytest.mark.xfail(strict=True, reason="these targets are about as close as a look's own noise")


def frames_of(script, fps):
    return chain.from_iterable(repeat(part, round(seconds * fps)) for seconds, *part in script)


def new_steps():
    return Steps(by_guess(SETTINGS, SETTINGS))


def collect(target, script, kind="steady", fps=30, person=None, steps=None, **marks):
    """`script` gives how long each part lasts, where the eyes are, and how. Returns the look and its time."""
    person, collector = person or Person(), Collector(complex(*target), steps or new_steps(), kind)
    for index, (looked_at, how) in enumerate(frames_of(script, fps)):
        sample = replace(person.sample(looked_at, time_s=index / fps, **how), **marks)
        if look := collector.update(sample, sample.time_s, blinking=False):
            return look, sample.time_s
    raise AssertionError("the script ran out")


def where(look):
    return tuple(np.median([calibration().point(sample) for sample in look.samples], axis=0))


@pytest.mark.parametrize("fps", [6, 30, 60])
def test_a_steady_look_takes_about_a_second_and_leaves_out_the_last_target(fps):
    look, time_s = collect(YES, [(0.5, NO, {}), (2, YES, {})], fps=fps)
    assert time_s < 1.4
    assert 3 <= len(look.samples) <= 12
    assert max(calibration().point(sample)[0] for sample in look.samples) < 0.25


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize("glance_s", [0.4, 0.55])
@pytest.mark.parametrize("between", [(1.5, AWAY, {}), (2, MIDDLE, {"lids": HIDDEN})], ids=["away", "hidden"])
def test_glances_add_up_to_a_calibration(fps, glance_s, between):
    looks = tuple(collect(it, cycle([between, (glance_s, it, {})]), fps=fps)[0] for it in GRID[::2])
    assert error(Calibration([looks], SETTINGS)) < 0.05


def test_glances_at_the_target_win_over_those_at_something_else_on_the_screen():
    look, _ = collect(YES, cycle([(0.3, AWAY, {}), (0.45, YES, {}), (0.8, NO, {})]))
    assert where(look) == pytest.approx(YES, abs=0.05)


def test_a_long_stare_is_taken_wherever_it_seems_to_be():
    assert collect(YES, [(4, AWAY, {})])[1] == pytest.approx(2.8, abs=0.1)


def test_a_carers_key_takes_what_is_seen_at_once():
    look, time_s = collect(YES, [(1, YES, {})], "now")
    assert time_s < 0.3
    assert where(look) == pytest.approx(YES, abs=0.05)


def test_a_blink_is_left_out_and_counted_as_lost():
    look, _ = collect(YES, [(0.6, YES, {}), (0.2, YES, {"lids": SHUT}), (1, YES, {})])
    assert all(sample.left.state == "open" for sample in look.samples)
    assert look.lost == pytest.approx(0.23, abs=0.05)


@pytest.mark.parametrize(
    ("script", "marks", "trouble"),
    [
        ([(5, YES, {"lids": HIDDEN})], {}, "no_face"),
        ([(5, YES, {"lids": SHUT})], {}, "eyes_hidden"),
        ([(0.1, YES, {}), (0.2, NO, {}), (0.1, MIDDLE, {})] * 15, {}, "moving"),
        ([(5, YES, {})], {"stranger": True}, "stranger"),
        ([(5, YES, {})], {"repeated": True}, "no_frames"),
    ],
)
def test_after_four_seconds_it_says_what_stood_in_the_way(script, marks, trouble):
    person, collector = Person(), Collector(complex(*YES), new_steps())
    for index, (looked_at, how) in enumerate(frames_of(script, 30)):
        sample = replace(person.sample(looked_at, time_s=index / 30, **how), **marks)
        assert collector.update(sample, sample.time_s, blinking=False) is None
    assert (collector.stalled_s > 4, collector.hindrance[0]) == (True, trouble)


def test_moving_the_head_round_the_dot_teaches_what_head_movement_does():
    person = Person(Anatomy(corner_depth_mm=8.5))
    turns = 10 * np.exp(np.linspace(0, 4j * np.pi, 70))
    script = [(0.1, MIDDLE, {"posture": Posture(yaw_deg=it.real, pitch_deg=it.imag)}) for it in turns]
    look, time_s = collect(MIDDLE, script, "head", person=person)
    looks = sitting(person)
    still, taught = (Calibration([looks + more], SETTINGS) for more in ((), (look,)))
    turned = Posture(yaw_deg=-8, pitch_deg=12)
    assert time_s == pytest.approx(6.3, abs=0.1)
    assert taught.targets == still.targets
    assert error(taught, person, posture=turned) < error(still, person, posture=turned) / 2


def test_a_good_look_is_kept_when_the_eyes_go_back_to_the_middle_before_it_is_taken():
    person, collector = Person(), Collector(0.95 + 0.5j, new_steps())
    for frame in count():
        # On a small screen the target seems close to the middle.
        sample = person.sample((0.62 if 15 < frame < 37 else 0.5, 0.5), Posture(), time_s=frame / 15)
        if look := collector.update(sample, frame / 15, blinking=False):
            break
    assert all(15 < round(it.time_s * 15) < 37 for it in look.samples)


@pytest.mark.parametrize("size", [1, 0.55, 0.4], ids=["a monitor", "a tablet", "a small tablet"])
@pytest.mark.parametrize("habit", ["late", "glances"])
@pytest.mark.parametrize("dots", [GRID, GRID[::8]], ids=["nine", "two"])
def test_eyes_that_linger_on_the_last_target_or_the_middle_are_waited_for(size, habit, dots):
    person, steps, last = Person(), new_steps(), MIDDLE
    for dot in dots:
        seems = tuple(0.5 + size * (it - 0.5) for it in dot)
        glances = cycle([(0.8, MIDDLE, {}), (0.45, seems, {})])
        script = [(1.2, last, {}), (4, seems, {})] if habit == "late" else glances
        look, last = collect(dot, script, person=person, steps=steps)[0], seems
        assert where(look) == pytest.approx(seems, abs=0.06)


@pytest.mark.parametrize("percent", [75, pytest.param(100, marks=SHORT)])
def test_targets_too_close_to_tell_apart_are_not_waited_for(percent):
    person, steps = Person(), new_steps()
    dots = [(x / 5, y / 5) for y in range(3) for x in range(6)]
    times_s = [
        collect(dot, [(4, tuple(0.5 + 0.15 * (it - 0.5) for it in dot), {})], person=person, steps=steps)[1]
        for dot in dots
    ]
    assert np.percentile(times_s, percent) < 1.4


def test_a_look_that_goes_the_right_way_is_taken_at_once_on_a_screen_far_wider_than_was_stated():
    person, steps = Person(), new_steps()
    collect(MIDDLE, [(2, MIDDLE, {})], person=person, steps=steps)
    assert collect((0.9, 0.5), [(4, (2, 0.5), {})], person=person, steps=steps)[1] < 1.4
