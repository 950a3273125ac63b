import pytest

from tests.rig.browser import chromium

pytest.register_assert_rewrite("tests.web.bedside")
from tests.web.bedside import Bedside  # noqa: E402


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def annas_state(tmp_path_factory):
    with Bedside(tmp_path_factory.mktemp("anna"), None) as bedside:
        bedside.ask("calibration/start", profile="Anna")
        for x, y in [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]:
            bedside.actor.look(x, y)
            bedside.ask("calibration/collect", x=x, y=y)
        bedside.ask("calibration/finish")
        bedside.ask("profile/set", labels=["Yes", "No"], learn_drift=False)
        bedside.daemon.stop()
    return bedside.daemon.state_dir


@pytest.fixture
def bedside(tmp_path, browser):
    """A new device."""
    with Bedside(tmp_path, browser) as running:
        yield running


@pytest.fixture
def anna(tmp_path, browser, annas_state):
    """A device that Anna has calibrated, and is using."""
    with Bedside(tmp_path, browser, annas_state) as running:
        yield running
