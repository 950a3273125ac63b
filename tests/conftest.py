"""Fixtures for the whole suite."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bench.rig.broker import Broker
from bench.rig.daemon import ROOT, Daemon
from bench.rig.subscriber import Subscriber
from edge.sources.video import silence_opencv

# FFmpeg takes its log level at its first use, which here may be a test writing a clip.
silence_opencv()
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of measuring sets. Tests that need it are skipped without it."""
    folder = Path(os.environ.get("PUPIL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no data in {folder}; set PUPIL_DATA")
    return folder


@pytest.fixture(scope="session")
def render_data(shared_data):
    """The same folder, for tests that render a person."""
    if not (shared_data / "ict-facekit").is_dir():
        pytest.skip("no mesh; run python -m bench fetch")
    return shared_data


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker") as running:
        yield running


@pytest.fixture
def subscriber(broker):
    with Subscriber(broker.port) as listening:
        yield listening


@pytest.fixture
def start_daemon(tmp_path):
    """Takes `Daemon`'s arguments after the folder. Starting again keeps the state directory."""
    started = []
    with ExitStack() as stack:

        def start(*args, folder=tmp_path / "daemon", **keywords):
            started.append(stack.enter_context(Daemon(folder, *args, **keywords)))
            return started[-1]

        yield start
    for daemon in started:
        print(daemon.log)
