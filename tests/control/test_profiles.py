import errno
import math
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.gaze.stage import GRID, MIDDLE, NO, YES

VERSION_1 = Path(__file__).parent / "state_v1"
ZONES = [
    {"name": "<b>yes</b> ✓", "x": 0, "y": 0, "width": 0.35, "height": 1},
    {"name": "rest", "x": 0.65, "y": 0, "width": 0.35, "height": 1, "role": "rest"},
]


@pytest.fixture
def anna(tmp_path):
    """The path of a profile, in a state directory as the first release wrote it."""
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    return tmp_path / "profiles/anna.json"


def test_version_1_files_open_whole(anna, start):
    desk = start()
    assert (desk.state.mode, desk.state.profile, desk.state.problem) == ("resting", "anna", None)
    assert desk.ok("zones/get") == {"revision": 1, "zones": ZONES}
    assert desk.ok("profile/list")["preferences"] == {
        "eye": "right",
        "dwell_ms": 800,
        "long_blink_min_ms": 700,
        "long_blink_max_ms": 2000,
        "closure_threshold": 0.3,
    }
    # The person drifted after calibrating, so this holds only if the recentre was read too.
    desk.person.anatomy = replace(desk.person.anatomy, kappa_deg=(4, 5))
    assert math.dist(desk.look((0.6, 0.5), 2)[-1][:2], (0.6, 0.5)) < 0.07
    assert desk.last.eye == "right"


@pytest.mark.parametrize("name", ["anna", "Zoë O'Neil (bed)", "अनन्या", "安娜"])
def test_the_profile_zones_and_mode_survive_a_restart(start, name):
    desk = start()
    error = desk.calibrate(profile=name)["error"]
    assert desk.ok("zones/set", zones=ZONES) == {"revision": 1, "saved": True}
    desk.ok("mode/set", mode="paused")
    desk = start()
    state = desk.state
    assert (state.mode, state.profile, state.zones_revision, state.calibration_error) == (
        "paused",
        name,
        1,
        error,
    )
    desk.ok("mode/set", mode="active")
    desk.look(MIDDLE, 1)
    desk.look(YES, 2)
    desk.look(NO, 2)
    assert desk.selected() == [("dwell", ZONES[0]["name"]), ("dwell", "rest")]
    assert start().state.mode == "resting"


def test_each_profile_has_its_own_preferences(desk):
    desk.calibrate(profile="anna")
    desk.ok("profile/set", profile="anna", dwell_ms=3000, eye="left")
    desk.calibrate(profile="ben")
    desk.ok("zones/set", zones=ZONES)
    for name, eye, dwells in (("anna", "left", 0), ("ben", "auto", 1)):
        desk.ok("profile/select", profile=name)
        desk.look(MIDDLE, 1)
        desk.look(YES, 2)
        assert (desk.last.eye, len(desk.selected())) == (eye, dwells)
    desk.calibrate(profile="anna")
    assert [it["preferences"]["dwell_ms"] for it in desk.ok("profile/list")["profiles"]] == [3000, 1000]


def test_someone_who_cannot_calibrate_can_have_a_profile_for_blinks(start):
    desk = start()
    desk.ok("profile/set", profile="ben", create=True, closure_threshold=0.6)
    desk.ok("profile/select", profile="ben")
    desk = start()
    desk.look(MIDDLE, 1, lids=(0.45, 0.45))
    desk.look(MIDDLE, 1)
    assert (desk.selected(), desk.state.calibration) == ([("long_blink", None)], "none")


def test_deleting_the_profile_in_use(anna, start):
    desk = start()
    desk.ok("profile/delete", profile="anna")
    for state in (desk.state, start().state):
        assert (state.profile, state.profiles, state.calibration) == (None, (), "none")
    assert not anna.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:900],
        lambda _: b"",
        lambda _: b"\xff" * 99,
        lambda text: text.replace(b":1,", b":2,", 1),
    ],
    ids=["cut short", "empty", "noise", "a later version"],
)
def test_a_damaged_profile_is_reported_and_set_aside_and_never_overwritten(anna, start, damage):
    broken = damage(anna.read_bytes())
    for _ in range(2):
        anna.write_bytes(broken)
        desk = start()
        assert "anna.json is damaged" in desk.state.problem
        assert (desk.state.profile, desk.state.calibration) == (None, "none")
    desk.calibrate(profile="anna")
    assert desk.state.problem is None
    kept = desk.ok("profile/list")["damaged"]
    assert [anna.with_name(name).read_bytes() for name in kept] == [broken] * 2


def test_a_damaged_state_file_costs_no_profile(anna, start, tmp_path):
    (tmp_path / "state.json").write_text("{")
    state = start().state
    assert "state.json is damaged" in state.problem
    assert (state.mode, state.profiles) == ("active", ("anna",))


def test_a_profile_saved_by_a_windows_editor_opens(anna, start):
    anna.write_text(anna.read_text().replace(",", ",\r\n"), encoding="utf-8-sig")
    assert start().state.calibration == "calibrated"


def test_a_profile_from_other_camera_settings_is_not_used(anna, start):
    desk = start(camera="zoomed")
    assert (desk.state.profile, desk.state.calibration) == ("anna", "other_camera")
    assert not desk.look(YES, 1)[-1].calibrated
    assert not desk.ok("profile/list")["profiles"][0]["usable"]
    assert "other camera settings" in desk.ask("profile/select", {"profile": "anna"})["error"]
    assert start().state.calibration == "calibrated"


def test_a_profile_from_another_size_of_frame_is_not_used(anna, start):
    desk = start()
    desk.look(YES, 1, change=lambda sample: replace(sample, width=848))
    assert desk.last.state.calibration == "other_camera"
    assert desk.state.calibration == "calibrated"


def test_a_full_disk_loses_nothing_and_stops_nothing(anna, start, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    desk = start()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    monkeypatch.setattr(os, "fsync", full)
    assert desk.ok("mode/set", mode="active") == {"mode": "active", "saved": False}
    desk.ok("calibration/start", profile="anna")
    for target in GRID:
        desk.ask_looking("calibration/collect", target)
    assert "No space left" in desk.ask("calibration/finish")["error"]
    assert (desk.state.mode, desk.state.calibration) == ("active", "calibrated")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    monkeypatch.undo()
    assert desk.ok("calibration/finish")["saved"]
    assert desk.state.problem is None
