from dataclasses import replace

import numpy as np
import pytest

from edge.gaze.one_euro import OneEuro
from tests.gaze.stage import HIDDEN, MIDDLE, SHUT, YES, seated


@pytest.mark.parametrize("fps", [6, 30, 60])
@pytest.mark.parametrize("jump", [0.2, 0.8j])
def test_the_filter_is_still_at_rest_and_follows_a_jump_within_100_ms(fps, jump):
    smooth, noise = OneEuro(), np.random.default_rng(0).normal(0, 0.01, (5 * fps, 2)) @ (1, 1j)
    rest = [smooth(point, index / fps) for index, point in enumerate(noise)]
    after = [smooth(jump, 5 + index / fps) for index in range(max(fps // 10, 1))]
    assert np.std(rest[fps:]) < 1.5 / fps**0.5 * noise.std()
    assert abs(after[-1] - jump) < 0.1 * abs(jump)


@pytest.mark.parametrize("lids", [(1, None), (None, 1), (0, 1)])
def test_the_point_does_not_jump_when_an_eye_drops_out_or_returns(seat, lids):
    stage = seat()
    # Since the calibration, the eyes have come to disagree: alone, each would be 0.1 out.
    stage.person.anatomy = replace(stage.person.anatomy, kappa_deg=(9, 1))
    before = stage.look(MIDDLE, 2)[-1]
    gazes = stage.look(MIDDLE, 1, lids=lids) + stage.look(MIDDLE, 1)
    assert max(abs(gaze.x - before.x) for gaze in gazes) < 0.05


@pytest.mark.parametrize("lids", [SHUT, HIDDEN])
def test_an_unknown_point_is_null_and_never_the_last_one(lids):
    assert set(seated().look(YES, 0.5, lids=lids)) == {(None, None, True)}


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    "head",
    [{}, {"roll_deg": 45}, {"roll_deg": -90}, {"x_mm": 200, "yaw_deg": -15}, {"z_mm": 800, "yaw_deg": 10}],
)
def test_with_no_calibration_the_third_of_the_screen_is_right(head, mirrored):
    stage = seated(mirrored=mirrored, calibrated=False)
    gazes = [stage.look((x, 0.5), 1, head=head)[-1] for x in (1 / 6, 3 / 6, 5 / 6)]
    assert [(int(np.clip(3 * gaze.x, 0, 2)), gaze.calibrated) for gaze in gazes] == [
        (0, False),
        (1, False),
        (2, False),
    ]


def test_the_coarse_point_follows_the_configured_camera_place():
    above, below = (seated(calibrated=False, camera_y=y).look(MIDDLE, 1)[-1] for y in (-0.05, 1.05))
    assert below.y - above.y == pytest.approx(1.1, abs=0.001)
