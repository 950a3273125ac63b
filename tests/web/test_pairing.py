"""`pupild pair`, on scratch folders. Whatever listens on every address does so in a namespace of ours."""

import getpass
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

from bench.rig.daemon import PUPILD, ROOT, Daemon
from bench.rig.waiting import until
from edge.cli import main, pair
from edge.demo.face import photograph_path
from edge.web.pairing import Pairing, read_pairing
from tests.rig.network import DEVICE_ADDRESS, device_and_tablet, namespaces_allowed

HERE = Path(__file__).parent
TABLET = (sys.executable, str(HERE / "tablet.py"))
needs_namespaces = pytest.mark.skipif(not namespaces_allowed(), reason="user namespaces are not allowed here")


class Installation:
    """A config, a state directory and Mosquitto's folder, laid out as the installer leaves them."""

    def __init__(self, folder, user):
        self.folder, self.state, self.mosquitto = folder, folder / "state", folder / "mosquitto"
        self.includes = self.mosquitto / "conf.d"
        self.includes.mkdir(parents=True)
        (self.mosquitto / "mosquitto.conf").write_text(f"user {user}\ninclude_dir {self.includes}\n")
        shutil.copy(ROOT / "deploy/mosquitto/pupild.conf", self.includes)
        self.config = folder / "pupild.toml"
        self.config.write_text(f'device_id = "test"\nstate_dir = "{self.state}"\n')
        self.pair = ["pair", "--config", str(self.config), "--mosquitto", str(self.mosquitto)]

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    @contextmanager
    def booted(self, device):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        command = [*device.enter, program, "-c", self.mosquitto / "mosquitto.conf"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as broker, ExitStack() as stack:
            stack.callback(broker.kill)
            assert any(line.endswith(" running\n") for line in broker.stderr)
            program = (*device.enter, *PUPILD)
            daemon = Daemon(self.folder, "mqtt://localhost:1883", photograph_path(), program=program)
            stack.enter_context(daemon).wait_log("the setup page is at")
            yield daemon


@needs_namespaces
def test_a_tablet_on_another_host_from_pairing_to_revoking(tmp_path):
    installed = Installation(tmp_path, "root")
    with device_and_tablet() as (device, tablet):

        def visit(*arguments):
            done = tablet.run(*TABLET, *arguments)
            assert done.returncode == 0, done.stderr
            return done.stdout.strip()

        def run_pair(*flags):
            done = device.run(*PUPILD, *installed.pair, "--no-restart", *flags)
            assert done.returncode == 0, done.stderr
            return done.stdout

        printed = run_pair("--host", DEVICE_ADDRESS)
        said = dict(re.findall(r"^(Page|Broker|User|Password) +(\S+)$", printed, re.MULTILINE))
        url, broker, login = said["Page"], said["Broker"], (said["User"], said["Password"])
        bare = url.partition("?")[0]

        with installed.booted(device) as daemon:
            assert visit("get", url) == "200"
            assert visit("get", bare) == "401"
            assert visit("get", url, "foreign.test") == "403"
            assert visit("get", f"http://{DEVICE_ADDRESS}:{daemon.web_port}/") == "closed"
            assert visit("get", f"http://{DEVICE_ADDRESS}:1883/") == "closed"
            assert device.run(*TABLET, "get", f"http://localhost:{daemon.web_port}/").stdout == "200\n"
            assert visit("mqtt", broker) == visit("mqtt", broker, login[0], "wrong") == "Not authorized"
            assert device.run("mosquitto_pub", "-r", "-q", "1", "-t", "door/code", "-m", "1").returncode == 0
            heard = visit("mqtt", broker, *login).split()
            assert "pupild/test/response/profile/list" in heard
            assert all(topic.startswith("pupild/test/") for topic in heard)
            assert url.partition("=")[2] not in daemon.log

        with installed.booted(device):
            assert "pupild/test/response/profile/list" in visit("mqtt", broker, *login)
            with subprocess.Popen(
                [*tablet.enter, *TABLET, "watch", url], stdout=subprocess.PIPE, text=True
            ) as open_page:
                try:
                    assert open_page.stdout.readline() == "picture\n"
                    run_pair("--revoke")
                    assert open_page.communicate(timeout=60)[0] == "dropped\n"
                finally:
                    open_page.kill()
            assert visit("get", url) == "401"

        with installed.booted(device):
            assert visit("get", url) == visit("mqtt", broker, *login) == "closed"
            until(lambda: device.run("mosquitto_sub", "-t", "pupild/test/state", "-C", "1").stdout)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """With a `systemctl` that only takes notes, and that fails while the broker listens on port 666."""
    installation = Installation(tmp_path / "system", getpass.getuser())
    installation.restarts = tmp_path / "restarts"
    systemctl = tmp_path / "systemctl"
    systemctl.write_text(
        f'#!/bin/sh\n[ "$1" = restart ] && echo "$2" >>{installation.restarts}\n'
        f'! grep -rq "listener 666" {installation.includes}\n'
    )
    systemctl.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(pair, "_is_free", lambda port: port != 9999)
    return installation


def test_pairing_again_only_prints_the_same_link(installed, capsys):
    assert main(installed.pair) == 0
    printed, files = capsys.readouterr().out, installed.files()
    assert main(installed.pair) == 0
    assert (capsys.readouterr().out, installed.files()) == (printed, files)
    assert installed.restarts.read_text().split() == ["mosquitto", "pupild"]


def test_the_qr_code_holds_the_link(installed, capsys):
    main([*installed.pair, "--host", "Bedside.local"])
    code, _, text = capsys.readouterr().out.partition("Page")
    rows = [[cell in lit for cell in line] for line in code.splitlines() for lit in ("█▀", "█▄")]
    image = np.kron(np.array(rows, np.uint8) * 255, np.ones((8, 8), np.uint8))
    link = f"http://bedside.local:8481/?token={read_pairing(installed.state).token}"
    assert cv2.QRCodeDetector().detectAndDecode(image)[0] == text.split()[0] == link


def test_secrets_are_private_and_renewing_replaces_them(installed):
    main(installed.pair)
    first = read_pairing(installed.state)
    holders = [
        path for path, content in installed.files().items() if first.broker_password.encode() in content
    ]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("pairing.json", 0o600)]
    main([*installed.pair, "--renew"])
    second = read_pairing(installed.state)
    assert second.token != first.token and second.broker_password != first.broker_password


def test_revoking_leaves_every_file_as_it_was(installed):
    before = installed.files()
    assert main(installed.pair) == 0 and installed.files() != before
    assert main([*installed.pair, "--revoke"]) == 0 and installed.files() == before


def test_revoking_with_no_restart_says_that_the_password_still_works(installed, capsys):
    main(installed.pair)
    assert main([*installed.pair, "--revoke", "--no-restart"]) == 0
    said = capsys.readouterr().out
    assert "earlier password still works" in said and "password no longer works" not in said


@pytest.mark.parametrize("elsewhere", [[], ["--mosquitto", "elsewhere"]])
def test_revoking_finds_the_folder_that_was_paired(installed, capsys, elsewhere):
    before = installed.files()
    main(installed.pair)
    assert main(["pair", "--config", str(installed.config), "--revoke", *elsewhere]) == 0
    assert "password no longer works" in capsys.readouterr().out
    assert installed.files() == before


def test_a_listener_that_is_not_found_is_not_called_revoked(installed, capsys, tmp_path):
    main(installed.pair)
    shutil.copy(HERE / "fixtures/pairing-v1.json", installed.state / "pairing.json")
    assert main([*installed.pair, "--revoke", "--mosquitto", str(tmp_path)]) != 0
    said = capsys.readouterr()
    assert "may still work" in said.err and "password no longer works" not in said.out
    assert main([*installed.pair, "--revoke"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"No link is paired in {installed.state}.",
        "The broker's password no longer works.",
    ]


def test_pairing_after_the_device_is_renamed_moves_the_rights(installed, capsys):
    main(installed.pair)
    first = read_pairing(installed.state)
    installed.config.write_text(installed.config.read_text().replace('"test"', '"ward"'))
    assert main(installed.pair) == 0
    assert "Topics    pupild/ward/#" in capsys.readouterr().out
    assert "topic read pupild/ward/#" in (installed.mosquitto / "zz-pupild-pair.acl").read_text()
    assert installed.restarts.read_text().split() == ["mosquitto", "pupild"] * 2
    assert read_pairing(installed.state) == first


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--broker-port", "666"], "could not restart mosquitto"),
        (["--broker-port", "9999"], "port 9999 is taken"),
        (["--page-port", "8480"], "a port of its own"),
    ],
)
def test_a_failure_is_named_and_undone(installed, capsys, flags, cause):
    before = installed.files()
    assert main([*installed.pair, *flags]) != 0
    assert cause in capsys.readouterr().err
    assert installed.files() == before


@pytest.mark.parametrize("settings", ["listener 1883\nallow_anonymous true", "password_file /somewhere"])
def test_a_broker_with_its_own_access_settings_is_left_alone(installed, capsys, settings):
    (installed.includes / "own.conf").write_text(settings)
    before = installed.files()
    assert main(installed.pair) == 0
    assert "left alone" in capsys.readouterr().out
    assert installed.files().keys() - before.keys() == {installed.state / "pairing.json"}
    assert installed.restarts.read_text().split() == ["pupild"]


def test_a_broker_with_settings_for_each_listener_gains_only_ours(installed):
    (installed.includes / "own.conf").write_text("per_listener_settings true\nlistener 1883\n")
    main(installed.pair)
    added = (installed.includes / "zz-pupild-pair.conf").read_text()
    assert re.findall(r"^\S*listener.*", added, re.MULTILINE) == ["listener 9001"]


def test_a_version_1_pairing_opens_whole(tmp_path):
    shutil.copy(HERE / "fixtures/pairing-v1.json", tmp_path / "pairing.json")
    assert read_pairing(tmp_path) == Pairing(
        host="bedside.local",
        page_port=8481,
        token="fixture-token-0123456789",
        broker_port=9001,
        broker_password="fixture-password",
    )
