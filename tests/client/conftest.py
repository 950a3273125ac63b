import pytest

from bench.bridge.device import StandIn


@pytest.fixture
def device(broker):
    with StandIn(broker.url, beat_s=0.2) as running:
        yield running
