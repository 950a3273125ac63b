"""A new device or profile selects by dwell, and no upgrade takes a switch away."""

from edge.gaze.settings import GazeSettings
from tests.control.desk import ZONES, Desk


def way(desk):
    return desk.state.preferences.select_by, desk.state.ask_select_by


def test_a_new_device_and_its_profiles_select_by_dwell(desk):
    desk.ok("zones/set", zones=ZONES)
    assert way(desk) == way(desk.restart()) == ("dwell", False)
    desk.calibrate(profile="anna")
    assert way(desk) == way(desk.restart()) == ("dwell", False)


def test_an_old_profile_keeps_its_switch_until_the_person_chooses(version_1, tmp_path):
    desk = Desk(tmp_path)
    assert way(desk) == ("both", True)
    desk.ok("profile/set", dwell_ms=1500)
    assert way(desk.restart()) == ("both", True)
    desk.ok("profile/set", select_by="both")
    assert way(desk) == way(desk.restart()) == ("both", False)


def test_an_old_profile_that_is_damaged_keeps_its_switch(version_1, tmp_path):
    (tmp_path / "state.json").write_text('{"version": 1, "profile": "anna", "preferences": {"eye": "right"}}')
    version_1.write_text("{")
    assert Desk(tmp_path).state.preferences.select_by == "both"


def test_an_old_device_with_no_profile_keeps_its_switch_and_is_asked_once(tmp_path):
    (tmp_path / "state.json").write_text('{"version": 1}')
    desk = Desk(tmp_path)
    desk.ok("zones/set", zones=ZONES)
    assert way(desk) == way(desk.restart()) == ("both", True)
    assert way(desk.boot(gaze=GazeSettings(select_by="dwell"))) == ("dwell", False)
    desk.boot().ok("profile/set", select_by="blink")
    assert way(desk) == way(desk.restart()) == ("blink", False)


def test_a_new_profile_on_an_old_device_selects_by_dwell(tmp_path):
    (tmp_path / "state.json").write_text('{"version": 1}')
    desk = Desk(tmp_path)
    assert desk.ok("profile/set", profile="ben", create=True)["preferences"]["select_by"] == "dwell"
    desk.calibrate(profile="anna")
    assert way(desk) == ("dwell", False)
    desk.ok("profile/select", profile=None)
    assert way(desk) == ("both", True)
