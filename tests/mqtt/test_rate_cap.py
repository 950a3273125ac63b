import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.mqtt.rate_cap import RateCap
from edge.mqtt.settings import Stream


def test_a_stream_that_is_off_allows_nothing():
    assert not any(map(RateCap(Stream(enabled=False)).allows, range(100)))


@given(fps=st.integers(6, 120), max_hz=st.none() | st.floats(0.5, 200))
def test_the_rate_is_the_lower_of_the_camera_and_the_cap(fps, max_hz):
    cap, noise = RateCap(Stream(max_hz=max_hz)), random.Random(0)
    sent = sum(cap.allows((seq + noise.uniform(0, 0.2)) / fps) for seq in range(20 * fps))
    expected = 20 * min(fps, max_hz or fps)
    assert sent <= expected + 2
    assert sent == pytest.approx(expected, rel=0.2, abs=2)
