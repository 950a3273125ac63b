import pytest

from tests.rig.browser import chromium

pytest.register_assert_rewrite("tests.web.bedside")
from tests.web.bedside import ANNA, Bedside  # noqa: E402


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def annas_state(tmp_path_factory):
    with Bedside(tmp_path_factory.mktemp("anna"), None) as bedside:
        bedside.sit_down()
        bedside.ask("calibration/start", profile="Anna")
        for x, y in [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]:
            bedside.actor.look(x, y)
            bedside.ask("calibration/collect", x=x, y=y)
        bedside.ask("calibration/finish")
        bedside.ask("profile/set", **ANNA)
        bedside.daemon.stop()
    return bedside.daemon.state_dir


@pytest.fixture
def bedside(tmp_path, browser):
    """A new device."""
    with Bedside(tmp_path, browser) as running:
        running.sit_down()
        yield running


@pytest.fixture(scope="module")
def annas_device(tmp_path_factory, browser, annas_state):
    with Bedside(tmp_path_factory.mktemp("device"), browser, annas_state) as running:
        yield running


@pytest.fixture
def anna(annas_device):
    """A device that Anna has calibrated, and is using. A file's tests share it, so keep her calibration."""
    annas_device.stir()  # Or her minute without a move could run out in the middle of this test.
    annas_device.sit_down()
    yield annas_device
    annas_device.tidy()
