"""The pointer bridges' zones, under the daemon's own selecting."""

import pytest

from bench.gaze.simulator import Person
from edge.client.bridges.pointer import Options
from edge.gaze.aim import Aim
from edge.policy.selector import Context, Selector
from edge.protocol.events import Dwell
from edge.protocol.preferences import Preferences

FPS = 20


def dwells(options, *looks):
    """The zones that are selected by looks of so many seconds, with a fine calibration."""
    selector, person, zones = Selector(Preferences()), Person(), []
    selector.set_zones(tuple(options.zones), "ours", 600, options.select_by)
    points = [point for point, seconds in ((0.5 + 0.1j, 0.5), *looks) for _ in range(round(seconds * FPS))]
    for frame, point in enumerate(points):
        aim = Aim(point, point, True, True, 0.01 + 0.015j)
        sample = person.sample((0.5, 0.5), time_s=frame / FPS)
        events = selector.step(sample, frame / FPS, lambda *_, aim=aim, **__: aim, Context()).events
        zones += [event.zone for event in events if isinstance(event, Dwell)]
    return zones


def test_neighbours_on_a_grid_of_sixteen_columns_each_click():
    assert dwells(Options(), *((x + 0.5j, 2) for x in (0.30, 0.34, 0.38))) == ["screen"] * 3


@pytest.mark.parametrize(("repeat", "clicks"), [(False, 1), (True, 3)])
def test_a_look_that_stays_clicks_again_only_if_asked(repeat, clicks):
    assert dwells(Options(repeat=repeat), (0.3 + 0.5j, 3.5)) == ["screen"] * clicks


@pytest.mark.parametrize(("side", "way"), [("top", -1j), ("left", -1), ("right", 1), ("bottom", 1j)])
def test_resting_takes_a_look_a_third_of_the_screen_beyond_it_and_waking_less(side, way):
    near, far, middle = (0.5 + 0.5j + way * distance for distance in (0.8, 0.9, 0))
    looks = (near, 4), (far, 2), (middle, 1), (near, 2)
    assert dwells(Options(rest=side), *looks) == ["rest", "wake"]
