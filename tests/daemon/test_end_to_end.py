"""`pupild run` as a process: real frames in, the shipped models, and a real Mosquitto out."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import time
from itertools import pairwise
from urllib.error import HTTPError
from urllib.request import urlopen

import cv2
import pytest

from bench.rig.broker import Broker
from bench.rig.subscriber import Subscriber
from bench.rig.waiting import until
from edge.demo import face
from edge.web.listener import page_url

POSES = [face.pose_at(step / 10) for step in (*range(10), *range(10, 0, -1))]
HANGING = """
import atexit, sys, time
from edge.cli import main
from edge.sources.playback import Playback

def frames(self, play=Playback.frames):
    for frame in play(self):
        yield frame
        if frame.seq == 15:
            time.sleep(1000)

Playback.frames = frames
atexit.register(time.sleep, 1000)
sys.exit(main())
"""
NOT_LINUX = """
import os, sys
del os.geteuid
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "resource", "termios"]))

def hide(event, args):
    if event == "open" and str(args[0]).startswith(("/proc", "/sys")):
        raise FileNotFoundError(args[0])

sys.addaudithook(hide)
from edge.cli import main
sys.exit(main())
"""


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    for number, pose in enumerate(POSES):
        cv2.imwrite(str(folder / f"{number:02}.pgm"), face.render(pose).image)
    return folder


def test_the_right_pupils_come_out_and_offline_follows_sigkill(broker, subscriber, start_daemon, frames):
    daemon = start_daemon(broker.url, frames)
    subscriber.wait("pupils", count=40)
    daemon.kill()
    subscriber.wait("availability", "offline".__eq__)

    heard = subscriber.on("pupils")
    for message in heard:
        pupils = message.value
        truth = face.render(POSES[pupils["seq"] % len(POSES)])
        assert (pupils["status"], message.qos) == ("tracking", 0)
        for side, point in (("left", truth.left), ("right", truth.right)):
            error_px = math.dist((pupils[side]["x"], pupils[side]["y"]), point)
            assert error_px < 0.05 * math.dist(truth.left, truth.right)
        assert (
            0 < pupils["inference_ms"] <= pupils["latency_ms"] <= (message.time - pupils["time"]) * 1000 + 50
        )
    assert all(before.value["seq"] < after.value["seq"] for before, after in pairwise(heard))
    assert subscriber.wait("gaze", lambda gaze: gaze["x"] is not None)["calibrated"] is False
    with Subscriber(broker.port) as latecomer:
        assert latecomer.wait("availability") == "offline"
        assert latecomer.wait("info")["frame"] == {"width": 640, "height": 480}
        assert latecomer.wait("state", camera="ok", present=True, mode="active")
        assert latecomer.wait("call") == {"active": False, "reason": None, "id": None}
        assert latecomer.wait("health") and latecomer.wait("today")
        assert len(latecomer.messages) == 6


def test_under_systemd_from_ready_to_a_clean_stop(tmp_path, start_daemon, frames):
    """The secrets are credentials, the broker comes late, and steady state writes nothing."""
    broker = Broker(tmp_path / "broker", passwords={"eyes": "s3cret-word"})
    (tmp_path / "mqtt-password").write_text("s3cret-word\n")
    (tmp_path / "web-token").write_text("s3cret-token-0123456789\n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"pupild-test-{os.getpid()}"
        systemd.bind(f"\0{name}")
        systemd.settimeout(60)
        env = {
            "NOTIFY_SOCKET": f"@{name}",
            "WATCHDOG_USEC": "2000000",
            "CREDENTIALS_DIRECTORY": str(tmp_path),
        }
        daemon = start_daemon(broker.url, frames, config='mqtt.username = "eyes"', env=env)

        def told(text):
            return until(lambda: text in systemd.recv(4096).decode(), text)

        assert systemd.recv(4096) == b"READY=1"
        told(f"STATUS=camera ok | cannot reach {broker.url}")
        with broker, Subscriber(broker.port, login=("eyes", "s3cret-word")) as subscriber:
            told("STATUS=camera ok | publishing")
            subscriber.wait("state", present=True)
            with pytest.raises(HTTPError, match="401"):
                urlopen(page_url("127.0.0.1", daemon.web_port))
            with urlopen(page_url("127.0.0.1", daemon.web_port, "s3cret-token-0123456789")) as page:
                assert page.status == 200
            log = daemon.log
            for _ in range(3):
                told("WATCHDOG=1")
            assert daemon.log == log
            daemon.process.terminate()
            told("STOPPING=1")
            assert daemon.process.wait(60) == 0
            subscriber.wait("availability", "offline".__eq__)
    assert [(file.name, file.stat().st_size) for file in daemon.state_dir.iterdir()] == [("lock", 0)]
    assert "s3cret" not in daemon.log + str(subscriber.messages)


def test_it_runs_without_what_only_linux_has(tmp_path, broker, subscriber, start_daemon, frames):
    env = {"PUPILD_STATE_DIR": "", "XDG_STATE_HOME": str(tmp_path)}
    daemon = start_daemon(broker.url, frames, env=env, program=(sys.executable, "-c", NOT_LINUX))
    assert subscriber.wait("stats", lambda stats: stats["fps"])["memory_mb"] is None
    assert subscriber.request("mode/set", mode="paused")["data"]["saved"]
    assert daemon.stop() == 0


def test_a_kill_frees_the_state_directory_and_loses_no_spooled_visit(tmp_path, start_daemon, frames):
    for number in range(100):
        shutil.copy(frames / f"{number % len(POSES):02}.pgm", tmp_path / f"a{number:03}.pgm")
        cv2.imwrite(str(tmp_path / f"b{number:03}.pgm"), face.photograph()[330:] + number % 2)
    broker = Broker(tmp_path / "broker")
    first = start_daemon(broker.url, tmp_path)
    spool = first.state_dir / "spool.jsonl"
    until(lambda: spool.exists() and spool.read_bytes())
    env = {"PUPILD_STATE_DIR": str(first.state_dir)}
    second = start_daemon(broker.url, frames, env=env, folder=tmp_path / "second")
    assert second.process.wait(60) == 1
    assert f"another pupild is using {first.state_dir}" in second.log
    first.kill()
    kept = json.loads(json.loads(spool.read_text().split("\n")[1])["payload"])
    with broker, Subscriber(broker.port) as subscriber:
        start_daemon(broker.url, frames)
        assert subscriber.wait("visit") == kept


def test_a_hung_camera_ends_the_process_though_its_clean_up_hangs(broker, subscriber, start_daemon, frames):
    program = (sys.executable, "-c", HANGING)
    daemon = start_daemon(broker.url, frames, config="camera.timeout_s = 1", program=program)
    assert daemon.process.wait(60) == 1
    assert "no frame for 1 s" in subscriber.wait("state", camera="hung")["camera_detail"]
    subscriber.wait("availability", "offline".__eq__)
    assert "camera hung" in daemon.log


@pytest.mark.parametrize(
    ("flags", "config", "code", "cause"),
    [
        (["--source", "absent.mp4"], "", 1, "absent.mp4"),
        (["--model", "huge"], "", 2, "tracker.model = 'huge'"),
        ([], "[mqtt]\nport = 1", 2, "unknown key 'mqtt.port'"),
    ],
)
def test_a_bad_start_is_one_line(broker, start_daemon, frames, flags, config, code, cause):
    daemon = start_daemon(broker.url, frames, *flags, config=config)
    assert daemon.process.wait(60) == code
    (line,) = daemon.log.splitlines()
    assert cause in line


@pytest.mark.parametrize("disk", ["ro", "size=4k"])
def test_a_read_only_or_full_disk_does_not_stop_it(broker, subscriber, start_daemon, frames, tmp_path, disk):
    unshare = ("unshare", "--user", "--map-root-user", "--mount")
    if subprocess.run([*unshare, "mount", "-t", "tmpfs", "disk", tmp_path], capture_output=True).returncode:
        pytest.skip("this user may not mount a disk in a namespace")
    script = (
        f'mkdir "$PUPILD_STATE_DIR" && mount -t tmpfs -o {disk} disk "$PUPILD_STATE_DIR" || exit;'
        'head -c 4096 /dev/zero > "$PUPILD_STATE_DIR/filler"; exec "$0" -m edge "$@"'
    )
    start_daemon(broker.url, frames, program=(*unshare, "sh", "-c", script, sys.executable))
    subscriber.wait("pupils")
    assert subscriber.request("mode/set", mode="resting")["data"] == {"mode": "resting", "saved": False}
    state = subscriber.wait("state", lambda state: state["problem"], mode="resting")
    assert ("Read-only" if disk == "ro" else "No space") in state["problem"]
    now = time.time()
    subscriber.wait("pupils", lambda pupils: pupils["time"] > now, status="tracking")
