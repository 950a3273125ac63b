"""`pupild backup` and `restore`, between two folders that stand for two Pis."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge import config
from edge.backup import archive, swap
from edge.cli import main, restore
from edge.demo.face import photograph_path
from edge.storage import Storage

TESTS = Path(__file__).parent
SECRET_CONFIG = """
# The old password was hunter2.
[camera]
source = "rtsp://admin:hunter2@127.0.0.1/live?pwd=hunter2"
[gaze]
dwell_ms = 1234
[mqtt]
broker = "mqtt://pi:hunter2@localhost"
password = "hunter2"
"""


class Pi:
    def __init__(self, folder, text=""):
        self.folder, self.config, self.state = folder, folder / "config.toml", folder / "state"
        self.state.mkdir(parents=True)
        self.write(text)

    def write(self, text):
        self.config.write_text(f"state_dir = '{self.state}'\n{text}")

    def run(self, *arguments):
        return main([*map(str, arguments), "--config", str(self.config)])

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file() and path.name != "lock")
        return {path: path.read_bytes() for path in paths}

    @property
    def settings(self):
        return config.load(self.config)


@pytest.fixture
def old(tmp_path):
    pi = Pi(tmp_path / "old", SECRET_CONFIG)
    shutil.copytree(TESTS / "control/state_v1", pi.state, dirs_exist_ok=True)
    return pi


@pytest.fixture
def new(tmp_path):
    pi = Pi(tmp_path / "new", "device_id = 'fresh'")
    (pi.state / "state.json").write_text('{"version": 1}')
    return pi


@pytest.fixture
def saved(old, tmp_path):
    assert old.run("backup", tmp_path / "saved.zip") == 0
    return tmp_path / "saved.zip"


def rewritten(path, changes):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in (members | changes).items():
            target.writestr(name, data)
    return path


def test_a_new_pi_gets_the_id_settings_profiles_and_zones(old, new, saved, capsys):
    assert new.run("restore", saved) == 0
    before, after = Storage(old.state).load(), Storage(new.state).load()
    assert (after.listed, after.state.zones, after.state.profile) == (
        before.listed,
        before.state.zones,
        "anna",
    )
    assert after.profile.all_sittings == before.profile.all_sittings and after.state.zones
    assert (new.settings.device_id, new.settings.gaze.dwell_ms) == (old.settings.device_id, 1234)
    assert new.settings.state_dir == new.state and "fresh" in (new.folder / "config.toml.~1~").read_text()
    assert "Set these again: mqtt.password, mqtt.broker, camera.source" in capsys.readouterr().out


def test_a_backup_is_private_and_holds_no_secret(saved):
    with zipfile.ZipFile(saved) as members:
        assert not any(b"hunter2" in members.read(name) for name in members.namelist())
    assert saved.stat().st_mode & 0o077 == 0


def test_a_restore_on_the_same_pi_keeps_its_secrets(old, saved):
    before = old.settings
    assert old.run("restore", saved) == 0
    assert old.settings == before


def test_secrets_move_if_they_are_asked_for_and_go_where_systemd_takes_them(old, new, tmp_path, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(old.folder))
    (old.folder / "web-token").write_text("a-token-of-the-page\n")
    before = old.settings
    assert old.run("backup", tmp_path / "saved.zip", "--secrets") == 0
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(new.folder))
    assert new.run("restore", tmp_path / "saved.zip") == 0
    assert (new.settings.camera, new.settings.mqtt, new.settings.web) == (
        before.camera,
        before.mqtt,
        before.web,
    )
    assert "password" not in tomllib.loads(new.config.read_text())["mqtt"]


def test_a_pause_moves_and_a_call_does_not(old, new, tmp_path):
    (old.state / "state.json").write_text(json.dumps({"version": 1, "call": {"active": True}}))
    (old.state / "paused").touch()
    assert old.run("backup", tmp_path / "saved.zip") == new.run("restore", tmp_path / "saved.zip") == 0
    state = Storage(new.state).load().state
    assert (state.mode, state.call.active) == ("paused", False)


def test_a_damaged_profile_is_named_and_the_rest_is_saved(old, tmp_path, capsys):
    (old.state / "profiles/ben.json").write_text("{")
    assert old.run("backup", tmp_path / "saved.zip") == 1
    assert "ben.json is damaged" in capsys.readouterr().err
    assert set(archive.unpack(tmp_path / "saved.zip").files) == {"state.json", "profiles/anna.json"}


def test_a_backup_overwrites_only_a_backup(old, saved):
    before = old.files()
    assert (old.run("backup", saved), old.run("backup", old.config), old.files()) == (0, 2, before)


def test_the_first_format_restores_over_a_broken_config(new, monkeypatch):
    monkeypatch.setenv("PUPILD_STATE_DIR", str(new.state))
    new.config.write_text("[not TOML")
    assert new.run("restore", TESTS / "backup_v1.zip") == 0
    assert (new.settings.device_id, list(Storage(new.state).load().listed)) == ("bedside", ["anna"])


def manifest(version=1, **tables):
    fields = {"version": version, "pupild": "9", "settings": {"device_id": "a", **tables}, "left_out": []}
    return {"backup.json": json.dumps(fields)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"profiles/ben.json": "{}"}, "profiles/ben.json: Object missing"),
        ({"state.json": '{"version": 2}'}, "state.json: Invalid"),
        (manifest(version=2), "later release"),
        (manifest(camera={"zom": 2}), "the backup's config: unknown key 'camera.zom'"),
        (manifest(mqtt={"broker": "mqtts://localhost", "ca_file": "/absent.pem"}), "/absent.pem"),
        ({"profiles/ben.json": bytes(2**20)}, "at most"),
    ],
)
def test_a_backup_that_cannot_be_used_whole_changes_nothing(new, saved, capsys, monkeypatch, changes, cause):
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    before = new.files()
    assert new.run("restore", rewritten(saved, changes)) != 0
    assert cause in capsys.readouterr().err and new.files() == before


def test_nothing_is_written_outside_the_state_directory(new, saved, tmp_path):
    profile = (TESTS / "control/state_v1/profiles/anna.json").read_bytes()
    strays = {"profiles/../../stray.json": profile, "../stray.json": profile}
    assert new.run("restore", rewritten(saved, strays | manifest(state_dir=str(tmp_path / "stray")))) == 0
    assert list(tmp_path.rglob("stray*")) == []


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.floats(0, 0.999))
def test_a_backup_that_is_cut_short_changes_nothing(new, saved, share):
    before, data = new.files(), saved.read_bytes()
    saved.with_name("cut.zip").write_bytes(data[: int(len(data) * share)])
    assert (new.run("restore", saved.with_name("cut.zip")), new.files()) == (1, before)


@pytest.mark.parametrize("writes", range(3))
def test_a_disk_that_fills_up_midway_leaves_every_file_as_it_was(new, saved, monkeypatch, capsys, writes):
    before, allowed, write = new.files(), iter(range(writes)), swap.write_private

    def write_until_full(*arguments):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        write(*arguments)

    monkeypatch.setattr(swap, "write_private", write_until_full)
    assert (new.run("restore", saved), new.files()) == (1, before)
    assert "No space left" in capsys.readouterr().err


def test_a_service_that_does_not_start_gets_its_old_files_back(new, saved, tmp_path, monkeypatch):
    log, fake = tmp_path / "log", tmp_path / "systemctl"
    fake.write_text(f"#!/bin/sh\n[ $1 != start ] || grep -q fresh {new.config} || exit 1\necho $1 >>{log}\n")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(config, "DEFAULT_PATH", new.config)
    monkeypatch.setattr(restore, "UNIT", fake)
    before = new.files()
    assert (new.run("restore", saved), new.files(), log.read_text().split()[-1]) == (1, before, "start")


def test_a_daemon_that_is_running_is_not_written_under(saved, broker, subscriber, start_daemon, monkeypatch):
    daemon = start_daemon(broker.url, photograph_path())
    subscriber.wait("state")
    monkeypatch.setenv("PUPILD_STATE_DIR", str(daemon.state_dir))
    assert main(["restore", str(saved), "--config", str(daemon.config)]) == 1
    assert daemon.config.read_text() == "" and not (daemon.state_dir / "profiles").exists()


@pytest.mark.parametrize("command", [["pair"], ["backup", "a.zip"], ["restore", "a.zip"]])
def test_on_windows_it_says_to_run_it_on_the_pi(command):
    code = "import os, sys; del os.geteuid; sys.modules['pwd'] = None; import edge.__main__"
    done = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "on the Pi itself" in done.stderr
