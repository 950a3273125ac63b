import json
import math
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.storage.files import file_stem
from tests.control.desk import MIDDLE, NO, YES, Desk

ZONES = [
    {"name": "<b>yes</b> ✓", "x": 0, "y": 0, "width": 0.35, "height": 1},
    {"name": "rest", "x": 0.65, "y": 0, "width": 0.35, "height": 1, "role": "rest"},
]
NAMES = [
    "Zoë O'Neil (bed)",
    "अनन्या",
    "山田　太郎",
    "ジョン・スミス",
    "علی‌رضا",
    "Gal·la",
    "Smith, John",
    "../x",
    ".",
    "/" * 120,
]


def test_the_first_releases_state_directory_opens_whole_and_unchanged(version_1, tmp_path):
    files = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}
    desk = Desk(tmp_path)
    assert (desk.state.mode, desk.state.profile, desk.state.problem) == ("resting", "anna", None)
    assert desk.ok("zones/get") == {"revision": 1, "zones": ZONES, "layer": None}
    preferences = json.loads(files[version_1])["preferences"]
    assert desk.ok("profile/list")["preferences"].items() >= preferences.items()
    # The person drifted after calibrating, so this holds only if the recentre was read too.
    desk.person.anatomy = replace(desk.person.anatomy, kappa_deg=(4, 5))
    point = desk.look((0.6, 0.5), 2)
    assert math.dist((point.x, point.y), (0.6, 0.5)) < 0.07
    assert desk.device.expected.preferences.eye == "right"
    desk.restart()
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.json")} == files


def test_the_profile_zones_and_mode_survive_a_restart(anna):
    error = anna.state.calibration_error
    assert anna.ok("zones/set", zones=ZONES) == {"revision": 2, "saved": True}
    anna.ok("mode/set", mode="paused")
    state = anna.boot().state
    assert (state.mode, state.profile, state.zones_revision, state.calibration_error) == (
        "paused",
        "anna",
        2,
        error,
    )
    anna.ok("mode/set", mode="active")
    anna.look(MIDDLE, 1)
    anna.look(YES, 2)
    anna.look(NO, 2)
    assert anna.selected() == [("dwell", ZONES[0]["name"]), ("dwell", "rest")]
    assert anna.boot().state.mode == "resting"


def test_any_printable_name_works_and_stays_in_its_folder(anna, tmp_path):
    for name in NAMES:
        assert anna.calibrate([], profile=name, keep=True)["saved"]
        assert anna.boot().state.profile == name
    assert anna.state.profiles == tuple(sorted(["anna", *NAMES]))
    assert {path.parent for path in tmp_path.rglob("*.json")} == {tmp_path, tmp_path / "profiles"}
    for name in NAMES:
        anna.ok("profile/delete", profile=name)
    assert [path.name for path in (tmp_path / "profiles").iterdir()] == ["anna.json"]


@given(st.lists(st.text(min_size=1, max_size=30), min_size=2, max_size=2, unique=True))
def test_each_name_has_a_safe_file_of_its_own(names):
    first, second = map(file_stem, names)
    assert first != second
    assert not set(first) & set('/\\:*?"<>|\0')
    assert not first.startswith(".")


def test_each_profile_has_its_own_preferences_and_labels(anna):
    anna.ok("profile/set", profile="anna", dwell_ms=3000, eye="left", labels=["Tea", "Pain"])
    anna.calibrate(profile="ben")
    for name, eye, dwells, labels in (("anna", "left", False, ("Tea", "Pain")), ("ben", "auto", True, None)):
        anna.ok("profile/select", profile=name)
        assert (anna.device.expected.preferences.eye, anna.dwells(), anna.restart().state.labels) == (
            eye,
            dwells,
            labels,
        )


def test_two_editors_each_change_only_what_they_send(anna):
    anna.ok("profile/set", profile="anna", dwell_ms=3000)
    anna.ok("profile/set", profile="anna", pointer="gaze+head")
    assert (anna.state.preferences.dwell_ms, anna.state.preferences.pointer) == (3000, "gaze+head")


def test_someone_who_cannot_calibrate_can_have_a_profile_for_blinks(desk):
    desk.ok("profile/set", profile="ben", create="new", closure_threshold=0.6, select_by="blink")
    assert desk.ask("profile/set", {"profile": "ben", "create": "new"})["code"] == "name_taken"
    desk.ok("profile/select", profile="ben")
    desk.restart().look(MIDDLE, 1, lids=(0.45, 0.45))
    desk.look(MIDDLE, 1)
    assert (desk.selected(), desk.state.calibration) == ([("long_blink", None)], "none")


def test_the_sleep_guard_outlasts_a_change_of_settings(anna):
    anna.look(MIDDLE, 5, lids=(0, 0))
    anna.ok("profile/set", dwell_ms=900)
    anna.look(MIDDLE, 0.5)
    anna.blink()
    assert anna.selected() == []


def test_deleting_the_profile_in_use_leaves_nothing_of_it(anna, tmp_path):
    assert anna.dwells()
    anna.ok("profile/delete", profile="anna")
    for state in (anna.state, anna.restart().state):
        assert (state.profile, state.profiles, state.calibration) == (None, (), "none")
    assert list((tmp_path / "profiles").iterdir()) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:900],
        lambda _: b"",
        lambda _: b"\xff" * 99,
        lambda text: text.replace(b'"version":1', b'"version":2'),
        lambda text: text.replace(b'"width":640', b'"width":0'),
    ],
    ids=["cut short", "empty", "noise", "a later version", "no width"],
)
def test_a_damaged_profile_is_set_aside_and_reported_until_someone_acts(anna, tmp_path, damage):
    anna.ok("profile/set", long_blink_min_ms=1500)
    path = tmp_path / "profiles/anna.json"
    path.write_bytes(broken := damage(path.read_bytes()))
    for _ in range(2):
        anna.boot().ok("zones/set", zones=[])
        state = anna.state
        assert "anna.json is damaged" in state.problem
        assert (state.profile, state.profiles, state.calibration) == (None, (), "none")
        assert state.preferences.long_blink_min_ms == 1500
    anna.calibrate([MIDDLE], profile="anna")
    assert (anna.state.problem, anna.state.preferences.long_blink_min_ms) == (None, 1500)
    [kept] = anna.ok("profile/list")["damaged"]
    assert path.with_name(kept).read_bytes() == broken


def test_deleting_a_damaged_profile_ends_its_report(version_1, tmp_path):
    version_1.write_text("{")
    desk = Desk(tmp_path)
    assert "damaged" in desk.ask("profile/select", {"profile": "anna"})["error"]
    desk.ok("profile/delete", profile="anna")
    assert desk.state.problem is desk.boot().state.problem is None


def test_a_profile_saved_by_a_windows_editor_opens(version_1, tmp_path):
    version_1.write_text(version_1.read_text().replace(",", ",\r\n"), encoding="utf-8-sig")
    assert Desk(tmp_path).state.calibration == "calibrated"


def test_a_profile_from_other_camera_settings_is_not_used(anna):
    anna.restart(camera="zoomed")
    assert (anna.state.profile, anna.state.calibration) == ("anna", "other_camera")
    assert not anna.look(YES, 1).calibrated
    assert not anna.ok("profile/list")["profiles"][0]["usable"]
    anna.ok("profile/select", profile=None)
    anna.ok("profile/select", profile="anna")
    assert (anna.state.profile, anna.state.calibration) == ("anna", "other_camera")
    assert anna.state.people[0].calibration == "other_camera"
    assert anna.restart().state.calibration == "calibrated"


def test_a_calibration_under_new_camera_settings_keeps_the_old_one_for_its_own(anna):
    first = anna.state.calibration_error
    anna.restart(camera="zoomed").calibrate(profile="anna")
    second = anna.state.calibration_error
    assert first != second
    for camera, error in (("camera", first), ("zoomed", second), ("camera", first)):
        anna.restart(camera=camera).ok("profile/set", labels=[camera])
        assert (anna.state.calibration, anna.state.calibration_error) == ("calibrated", error)


def test_a_new_name_may_not_differ_from_another_by_capitals_alone(anna):
    refusal = anna.ask("profile/set", {"profile": "Anna", "create": "new"})
    assert (refusal["code"], refusal["error"]) == ("name_taken", "there is already a profile named anna")


def test_a_damaged_state_is_a_problem_until_a_profile_is_chosen(anna, tmp_path):
    (tmp_path / "state.json").write_text('{"vers')
    anna.boot().ok("mode/set", mode="active")
    for state in (anna.state, anna.restart().state):
        assert "choose a profile" in state.problem
    anna.ok("profile/select", profile="anna")
    assert anna.state.problem is anna.restart().state.problem is None


@pytest.mark.parametrize(
    ("width", "height", "state"), [(848, 480, "other_camera"), (1640, 1232, "calibrated")]
)
def test_a_profile_holds_at_any_size_of_frame_of_the_same_shape(anna, width, height, state):
    anna.look(YES, 1, width=width, height=height)
    assert anna.state.calibration == state
    anna.look(YES, 1)
    assert anna.state.calibration == "calibrated"


def test_a_calibration_on_a_full_disk_is_in_use_and_is_saved_when_there_is_room(anna, fill_disk, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    fill_disk()
    assert not anna.calibrate(profile="ben")["saved"]
    assert (anna.state.profile, anna.state.calibration, anna.state.saved) == ("ben", "calibrated", False)
    assert "No space left" in anna.state.problem
    assert [it["name"] for it in anna.ok("profile/list")["profiles"]] == ["anna", "ben"]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    fill_disk(False)
    anna.look(MIDDLE, 2.5)
    assert (anna.state.saved, anna.state.problem, anna.boot().state.profile) == (True, None, "ben")


def test_listing_costs_by_the_count_of_profiles_and_not_their_contents(version_1, tmp_path):
    for number in range(99):
        version_1.with_stem(f"p{number}").hardlink_to(version_1)
    desk = Desk(tmp_path)
    tracemalloc.start()
    listed = desk.ok("profile/list")["profiles"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(listed) == 100
    assert peak < 100 * version_1.stat().st_size / 5
    assert "100 profiles" in desk.ask("profile/set", {"profile": "more", "create": True})["error"]
