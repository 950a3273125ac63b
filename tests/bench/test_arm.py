"""The arithmetic of `bench arm`. Running the emulator takes minutes and a download, so it is left out."""

import pytest

from bench.arm import estimate
from bench.arm.counts import Count, by_stage, summary

MILLION = 1_000_000
COUNT = Count(
    [
        {
            "stages": {"refiner": 2 * MILLION, "other": MILLION, "decoding": 9 * MILLION},
            "runs": {"refiner": 1},
            "system_calls": 0,
        },
        {
            "stages": {"refiner": 4 * MILLION, "gaze": MILLION},
            "runs": {"refiner": 2, "gaze": 1},
            "system_calls": 100,
        },
    ],
    100,
)


def test_decoding_is_shown_apart_and_the_worst_frame_is_split_by_stage():
    assert "| daemon | 4.00 | 5.0 | 4.50 | 100% |" in summary({"daemon": COUNT})
    assert "| Network `refiner` | 3.00 | 4.00 | 4.00 | 1.50 |" in by_stage(COUNT)
    assert "| All else | 0.50 | 0.00 | 1.00 | – |" in by_stage(COUNT)


def test_the_estimate_prices_networks_other_code_and_system_calls_apart():
    network, other = estimate.NETWORK_MILLIONS_PER_MS, estimate.OTHER_MILLIONS_PER_MS
    expected = [2 / network + 1 / other, 5 / network + 100 * estimate.SYSTEM_CALL_MS]
    assert estimate.frames_ms(COUNT) == pytest.approx(expected)
