import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace as replace_field

from bench.gaze.simulator import Anatomy, Person, Posture
from edge import Calibration
from edge.gaze.regression import Prior, regress
from edge.gaze.settings import GazeSettings
from edge.sample import Outline
from tests.gaze.stage import GRID, HIDDEN, MIDDLE, SHUT, calibration, drifted, error, measurements, sitting

FIVE = GRID[::2]


@given(st.integers(0, 10_000), st.booleans(), st.booleans())
@settings(max_examples=20)
def test_five_targets_of_one_sample_each_are_enough_for_anyone(seed, mirrored, network):
    rng = np.random.default_rng(seed)
    person = Person(Anatomy.random(rng), mirrored, rng=rng, network=network)
    assert error(Calibration.fit(*measurements(person, targets=FIVE, each=1)), person) < 0.1


@pytest.mark.parametrize(
    ("samples", "targets", "message"),
    [
        ([], [], "has 0"),
        (*measurements(Person(), lids=SHUT), "has 0"),
        (*measurements(Person(), lids=HIDDEN), "has 0"),
        (measurements(Person(), each=1)[0], FIVE, "9 samples for 5 targets"),
        (measurements(Person(), each=1)[0], [*GRID[1:], (math.nan, 0)], "finite"),
    ],
)
def test_too_little_or_bad_input_is_a_value_error(samples, targets, message):
    with pytest.raises(ValueError, match=message):
        Calibration.fit(samples, targets)


def test_targets_may_be_an_array_and_time_is_ignored():
    samples, targets = measurements(Person())
    retimed = [replace(sample, time_s=-index) for index, sample in enumerate(samples)]
    expected = Calibration.fit(samples, targets).point(samples[0])
    assert Calibration.fit(iter(retimed), np.array(targets)).point(retimed[0]) == expected


@pytest.mark.parametrize(
    "to_screen",
    [lambda p: (1 - p[0], p[1]), lambda p: (p[1], 1 - p[0]), lambda p: (3 * p[0], 0.5 * p[1])],
    ids=["mirrored", "turned", "stretched"],
)
def test_the_targets_outweigh_a_wrong_idea_of_the_screen(to_screen):
    samples, targets = measurements(Person())
    assert error(Calibration.fit(samples, map(to_screen, targets)), to_screen=to_screen) < 0.06


def test_targets_on_one_line_still_fit():
    fitted = Calibration.fit(*measurements(Person(), targets=[(x / 4, 0.5) for x in range(5)]))
    assert fitted.point(Person().sample((0.6, 0.5))) == pytest.approx((0.6, 0.5), abs=0.05)


def test_blinks_and_glances_within_a_target_leave_no_mark():
    person = Person()
    samples, targets = measurements(person)
    for target in GRID:
        samples += [person.sample(target, lids=SHUT), person.sample((1.2, -0.3)), None]
        targets += [target] * 3
    assert error(Calibration.fit(samples, targets), Person(noise_px=0, head_noise_deg=0)) < 0.03


def test_a_stray_look_is_set_aside_and_reported():
    samples, targets = measurements(Person())
    samples[:6] = measurements(Person(), targets=[(0.8, 0.7)])[0]
    fitted = Calibration.fit(samples, targets)
    assert [target.used for target in fitted.targets] == [False] + [True] * 8
    assert fitted.targets[0].point == pytest.approx((0.8, 0.7), abs=0.05)
    assert error(fitted) < 0.03


def test_the_reported_error_is_what_fresh_looks_get():
    person, dots = Person(noise_px=0.25), np.random.default_rng(1).random((120, 2)).tolist()
    samples, targets = measurements(person, targets=list(map(tuple, dots)), each=1)
    fitted = Calibration.fit(samples[:40], targets[:40])
    fresh = np.median(list(map(math.dist, map(fitted.point, samples[40:]), targets[40:])))
    assert fitted.error == pytest.approx(fresh, rel=0.3)


def test_held_out_values_equal_a_refit_without_the_row():
    rng = np.random.default_rng(0)
    rows, noises = rng.normal(size=(8, 3)), np.array([0.1, 0.5])
    values = rows @ (1, 2, 0) + rng.normal(0, 0.3, 8)
    priors = [Prior(np.ones(3), np.eye(3)), Prior(np.zeros(3), 3 * np.eye(3), -1)]
    lines = [
        regress(np.delete(rows, index, 0), np.delete(values, index), priors, noises) for index in range(8)
    ]
    refitted = [row @ line.weights + line.intercept for row, line in zip(rows, lines, strict=True)]
    assert regress(rows, values, priors, noises).held_out == pytest.approx(refitted, abs=1e-3)


@pytest.mark.parametrize("lids", [(1, None), (None, 1), (1, 0), (0, 1)])
def test_either_eye_gives_a_point_alone(lids):
    assert error(calibration(), lids=lids) < 0.06


def test_someone_with_one_eye_can_calibrate():
    looks = measurements(Person(), lids=(None, 1))
    assert error(Calibration.fit(*looks), lids=(None, 1)) < 0.06
    with pytest.raises(ValueError, match="has 0"):
        Calibration.fit(*looks, eye="both")


def test_low_lids_give_a_point_and_shut_or_unchosen_eyes_give_none():
    assert calibration().point(Person().sample((0.5, 1.3), lids=(0.4, 0.4)))[1] > 1
    assert calibration().point(Person().sample(MIDDLE, lids=SHUT)) is None
    assert calibration().point(Person().sample(MIDDLE, lids=HIDDEN)) is None
    assert calibration(eye="left").point(Person().sample(MIDDLE, lids=(None, 1))) is None


def test_targets_seen_from_several_poses_teach_the_head_too():
    person = Person(Anatomy(corner_depth_mm=8.5))
    looks = [measurements(person, Posture(pitch_deg=pitch)) for pitch in (0, -15, 15)]
    samples, targets = ([item for look in looks for item in look[part]] for part in (0, 1))
    one, several = Calibration.fit(*looks[0]), Calibration.fit(samples, targets)
    raised = Posture(pitch_deg=12)
    assert error(several, person, posture=raised) < error(one, person, posture=raised) / 2


@pytest.mark.parametrize(("targets", "bar"), [([MIDDLE], 0.06), (GRID[::8], 0.05)], ids=["one", "two"])
def test_one_or_two_targets_take_out_a_persons_offset(targets, bar):
    rng = np.random.default_rng(0)
    people = [drifted(Person(Anatomy.random(rng), rng=rng), 4) for _ in range(9)]
    fits = [Calibration.fit(*measurements(person, targets=targets)) for person in people]
    errors = list(map(error, fits, people))
    assert np.median(errors) < bar
    assert all(fitted.error > np.median(errors) for fitted in fits)


@pytest.mark.parametrize("calibrated_with", [False, True])
def test_samples_with_and_without_the_network_may_be_mixed(calibrated_with):
    fitted = Calibration.fit(*measurements(Person(network=calibrated_with)))
    assert error(fitted, Person(network=not calibrated_with)) < 0.04


def test_the_network_steadies_noisy_eye_points():
    rng = np.random.default_rng(0)
    people = [Person(noise_px=0.3, network=it, rng=rng) for it in (False, True)]
    errors = [[error(Calibration.fit(*measurements(it)), it) for it in people] for _ in range(8)]
    alone, both = np.mean(errors, axis=0)
    assert both < 0.8 * alone


def test_a_network_that_reads_this_person_as_noise_does_no_harm():
    person = Person()

    def misread(sample):
        return replace(sample, gaze=tuple(person.rng.normal(0, 0.3, 2)))

    samples, targets = measurements(person, each=1)
    fitted, moved = Calibration.fit(map(misread, samples), targets), Posture(x_mm=40)
    assert np.median([math.dist(fitted.point(misread(person.sample(it, moved))), it) for it in GRID]) < 0.06


def test_a_larger_frame_of_the_same_view_gives_the_same_point():
    sample = Person().sample((0.3, 0.7), Posture(x_mm=80))

    def doubled(eye):
        x, y, *outline = (np.hstack([eye.x, eye.y, *astuple(eye.outline)]) * 2 + 0.5).tolist()
        return replace(eye, x=x, y=y, outline=Outline(*zip(outline[::2], outline[1::2], strict=True)))

    large = replace(sample, width=1280, height=960, left=doubled(sample.left), right=doubled(sample.right))
    assert calibration().point(large) == pytest.approx(calibration().point(sample))


def test_a_later_sitting_adds_to_the_earlier_ones():
    person = Person(Anatomy(corner_depth_mm=8.5))
    postures = [Posture(pitch_deg=pitch, y_mm=60 - 4 * pitch) for pitch in (-14, 14, 0)]
    sittings = [sitting(person, posture) for posture in postures]
    newest, grown = (Calibration(it, GazeSettings()) for it in (sittings[-1:], sittings))
    between = Posture(pitch_deg=9, y_mm=20)
    assert len(grown.homes) == 3
    assert error(grown, person) < 0.03
    assert error(grown, person, posture=between) < error(newest, person, posture=between) / 2


def test_a_sitting_on_a_screen_that_has_since_been_turned_does_no_harm():
    turned = tuple(replace_field(look, x=1 - look.x) for look in sitting(Person()))
    grown = Calibration([turned, sitting(Person())], GazeSettings())
    assert error(grown, posture=Posture(x_mm=40)) < 0.06


def test_a_profile_keeps_only_its_newest_sittings():
    sittings = [sitting(Person(), Posture(x_mm=x_mm), GRID[::2]) for x_mm in range(6)]
    assert Calibration(sittings, GazeSettings()).sittings == tuple(sittings[-4:])
