import cmath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.vision.crop import Window, cut

YS, XS = np.indices((601, 803))
SPOT = 400.3 + 290.6j


@settings(max_examples=40)
@given(st.floats(0.5, 9), st.floats(-3, 3), st.booleans(), st.sampled_from([(), (1,), (3,)]))
def test_a_spot_is_where_its_window_says_at_any_scale_and_in_colour(scale, turn, flipped, channels):
    grey = np.uint8(250 * np.exp(-((np.abs(XS + 1j * YS - SPOT) / (4 * scale)) ** 2)))
    image = np.dstack([grey] * channels[0]) if channels else grey
    step = cmath.rect(scale, turn)
    window = Window(SPOT + step * (5.2 - 3.1j), step, (64, 48), flipped)
    crop = cut(image, window).astype(float)
    ys, xs = np.indices(crop.shape)
    found = (crop * (xs - 31.5 + 1j * (ys - 23.5))).sum() / crop.sum()
    assert found == pytest.approx(window.to_crop(SPOT), abs=0.05)


@pytest.mark.parametrize(("scale", "share"), [(2.0, 0.5), (4.0, 0.25)])
def test_more_pixels_mean_less_noise(scale, share):
    noise = np.uint8(np.random.default_rng(0).normal(128, 20, XS.shape).clip(0, 255))
    assert cut(noise, Window(SPOT, scale + 0j, (64, 48))).std() < 20 * share


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (50, 50, 3)])
@pytest.mark.parametrize("centre", [0j, -5000 + 20j, 5000 + 5000j])
def test_a_window_beyond_the_frame_repeats_its_edge(shape, centre):
    assert (cut(np.full(shape, 7, np.uint8), Window(centre, 6 + 1j, (64, 48))) == 7).all()
