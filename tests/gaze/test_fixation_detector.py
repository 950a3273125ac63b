import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.gaze.fixation_detector import FixationDetector
from edge.protocol.events import Fixation, FixationEnd

HERE, THERE = 0.2 + 0.3j, 0.7 + 0.6j


def play(points, fps=25):
    detector = FixationDetector()
    timed = [(seq / fps, it) for seq, point in enumerate(points) for it in detector.update(point, seq / fps)]
    return timed + [((len(points) - 1) / fps, it) for it in detector.end()]


@pytest.mark.parametrize(
    ("points", "durations_ms"),
    [
        ([], []),
        ([HERE] * 3, []),
        ([HERE] * 10, [360]),
        ([HERE] * 10 + [THERE] * 5, [360, 160]),
        ([HERE] * 5 + [THERE] + [HERE] * 4, [360]),
        ([HERE] * 5 + [None] * 2 + [HERE] * 3, [360]),
        ([HERE] * 5 + [None] * 5 + [HERE] * 5, [160, 160]),
        ([0.04 * step + 0j for step in range(25)], []),
    ],
    ids=["nothing", "a glance", "one", "two", "a stray point", "lost frames", "a blink", "a sweep"],
)
def test_durations(points, durations_ms):
    assert [it.duration_ms for _, it in play(points) if isinstance(it, FixationEnd)] == durations_ms


def test_both_events_say_when_the_fixation_began():
    _, _, (start_s, start), (end_s, end) = play([HERE] * 10 + [THERE] * 10 + [None] * 10)
    assert (start.x, start.y) == (end.x, end.y) == (THERE.real, THERE.imag)
    assert start_s - start.duration_ms / 1000 == pytest.approx(0.4)
    assert end_s - (end.ago_ms + end.duration_ms) / 1000 == pytest.approx(0.4)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_looks_of_200_ms_are_found_in_a_real_faces_noise(fps):
    rng, points, looks = random.Random(0), [], [HERE, THERE] * 200
    for before, look in zip([THERE, *looks], looks, strict=False):
        points.append((before + look) / 2)
        points += [look + complex(rng.gauss(0, 0.008), rng.gauss(0, 0.016)) for _ in range(fps // 5)]
    assert 0.95 * len(looks) <= sum(isinstance(it, Fixation) for _, it in play(points, fps)) <= len(looks)


@given(st.lists(st.tuples(st.sampled_from([None, HERE, HERE + 0.05, THERE]), st.integers(1, 8))))
def test_each_fixation_ends_once_before_the_next_begins(runs):
    events = [type(it) for _, it in play([point for point, count in runs for _ in range(count)])]
    assert events == [Fixation, FixationEnd] * (len(events) // 2)
