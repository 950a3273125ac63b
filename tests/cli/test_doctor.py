import os
import re
import threading
from contextlib import nullcontext

import cv2
import numpy as np
import pytest

from bench.rig.broker import free_port
from bench.rig.service import Service
from bench.rig.waiting import until
from edge.cli import doctor, main
from edge.daemon import health, stats
from edge.demo import face
from edge.doctor import camera, checks
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

TOKEN = "a-secret-of-the-page"


@pytest.fixture
def examine(tmp_path, monkeypatch, capsys):
    """Runs doctor on a made-up Pi, whose `systemctl` prints `unit`."""
    monkeypatch.setattr(checks, "LISTEN_S", 0.1)
    monkeypatch.setattr(camera, "STEADY_S", 0.1)
    monkeypatch.setattr(health, "SYS", tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (zone := tmp_path / "class/thermal/thermal_zone0").mkdir(parents=True)

    def examine(url, source, *flags, config="", unit="ActiveState=inactive", celsius=50, throttled=0):
        for program, output in (("systemctl", unit), ("vcgencmd", f"throttled={throttled:#x}")):
            (tmp_path / program).write_text(f"#!/bin/sh\necho '{output}'\n")
            (tmp_path / program).chmod(0o755)
        (zone / "temp").write_text(f"{celsius}000\n")
        (tmp_path / "doctor.toml").write_text(config)
        flags += ("--config", tmp_path / "doctor.toml", "--broker", url, "--source", source)
        return main(["doctor", "--device-id", "test", *map(str, flags)]), capsys.readouterr().out

    return examine


class Still:
    """A camera that sends nothing until it is `seated`."""

    def __init__(self, image):
        self.image, self.seated = image, threading.Event()

    def frames(self):
        self.seated.wait(60)
        return in_real_time(Frame(self.image, seq, seq / 10, may_repeat=True) for seq in range(10**6))


def rows(report):
    assert report.startswith("```text\n") and report.endswith("\n```\n")
    return dict(line.split(maxsplit=1) for line in report.splitlines()[1:-1])


def test_a_sound_machine_passes(examine, broker):
    code, report = examine(broker.url, face.photograph_path())
    assert code == 0
    assert "gives 512×600" in report
    assert "warn  daemon  not running" in report


def test_each_fault_comes_with_its_remedy(examine, tmp_path):
    url = f"mqtt://127.0.0.1:{free_port()}"
    code, report = examine(url, tmp_path / "absent.mp4", celsius=83, throttled=0x50005)
    lines = report.splitlines()
    remedies = {line.split()[1]: lines[row + 1] for row, line in enumerate(lines) if line.startswith("FAIL")}
    assert code == 1
    for subject, word in {"broker": "mosquitto", "camera": "source", "power": "5.1 V", "heat": "fan"}.items():
        assert word in remedies[subject]


def test_a_covered_lens_fails(examine, broker, tmp_path, monkeypatch):
    monkeypatch.setattr(camera, "STEADY_S", 60)
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((48, 64), np.uint8))
    code, report = examine(broker.url, tmp_path / "black.png")
    assert code == 1 and re.search(r"FAIL  camera  covered: .*\n +Take off the lens cap", report)


def test_it_waits_for_a_running_daemons_first_frame(examine, broker, subscriber, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "LISTEN_S", 60)
    source = Still(face.photograph())
    with Service(tmp_path, broker.url, source):
        subscriber.wait("state", camera="starting")
        code, report = examine(broker.url, "picamera", config="camera.timeout_s = 0.1")
        assert code == 1 and re.search(r"FAIL  camera  starting: no frame.*\n.*reseat", report)
        threading.Timer(1, source.seated.set).start()
        assert examine(broker.url, "picamera")[0] == 0


def test_a_bad_config_exits_2(examine, broker):
    code, report = examine(broker.url, "x", config="camera.fps = 0")
    assert code == 2
    assert "camera.fps = 0" in report


def test_it_asks_a_running_daemon_and_leaves_the_camera_alone(
    examine, broker, subscriber, tmp_path, monkeypatch
):
    monkeypatch.setattr(checks, "LISTEN_S", 60)
    with Service(tmp_path, broker.url, face.MovingFace()):
        subscriber.wait("state")
        code, report = examine(broker.url, tmp_path / "would fail if opened", config=f"web.token = '{TOKEN}'")
        assert subscriber.values("availability") == ["online"]
    assert code == 0
    assert "ok    camera  as the running daemon reports" in report and f"/?token={TOKEN}" in report


def test_without_a_broker_it_asks_systemd(examine):
    unit = "ActiveState=active\nStatusText=camera busy: held by motion | cannot reach it"
    code, report = examine(f"mqtt://127.0.0.1:{free_port()}", face.photograph_path(), unit=unit)
    assert code == 1
    assert "FAIL  camera  busy: held by motion" in report
    assert "not heard on the broker: cannot reach it" in report


def test_a_service_that_never_finishes_starting_fails(examine, broker, monkeypatch):
    monkeypatch.setattr(checks, "RESTART_S", 0.2)
    code, report = examine(broker.url, "picamera", unit="ActiveState=activating")
    assert code == 1 and "FAIL  daemon  it does not finish starting" in report


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(doctor, "REPORT_S", 2)
    monkeypatch.setattr(stats, "PERIOD_S", 0.5)


@pytest.mark.parametrize("running", [False, True])
def test_a_report_has_the_figures_and_no_secret(
    examine, brief, broker, subscriber, tmp_path, monkeypatch, running
):
    with Service(tmp_path, broker.url, face.MovingFace()) if running else nullcontext():
        if running:
            monkeypatch.setattr(checks, "LISTEN_S", 60)
            subscriber.wait("state", present=True)
        config = f"web.token = '{TOKEN}'"
        code, report = examine(
            broker.url, face.photograph_path(), "--report", config=config, throttled=0x50000
        )
    row = rows(report)
    assert code == 0 and ("running daemon" in row["measured"]) == running
    assert f"numpy {np.__version__}" in row["versions"] and "camera ok" in row["checks"]
    assert float(row["rate"].split()[0]) > 0 and re.fullmatch(
        r"in view in [1-9]\d* of \d+ periods", row["face"]
    )
    assert (
        ("publish" in row["stages"]) == running and "inference" in row["stages"] and "p99" in row["latency"]
    )
    assert row["heat"] == "50 °C at first, 50 °C at most"
    assert row["power"] == "under_voltage_earlier, throttled_earlier"
    assert not any(
        secret in report for secret in (TOKEN, "127.0.0.1", str(tmp_path), face.photograph_path().name)
    )


@pytest.mark.parametrize("flags", [(), ("--report",)])
def test_a_stream_that_cannot_be_opened_fails_without_its_password(examine, brief, broker, flags):
    code, report = examine(broker.url, f"rtsp://me:hunter2@127.0.0.1:{free_port()}/?pwd=hunter2", *flags)
    assert code == 1 and re.search("camera +missing", report) and "hunter2" not in report


def test_a_pi_that_heat_has_slowed_is_warned_of(examine, broker):
    _, report = examine(broker.url, face.photograph_path(), throttled=0xE0000)
    assert re.search("warn +power +the Pi has been slowed: .*throttled_earlier", report)


def test_a_paused_daemon_gives_no_figures(examine, brief, broker, subscriber, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "LISTEN_S", 60)
    with Service(tmp_path, broker.url, face.MovingFace()):
        subscriber.wait("state")
        subscriber.request("mode/set", mode="paused")
        row = rows(examine(broker.url, face.photograph_path(), "--report", "--model", "paper")[1])
    assert "paused" in row["measured"] and "model default" in row["measured"] and "load" not in row


def test_a_report_leaves_the_camera_to_a_service_that_is_not_heard(examine, brief):
    unit = "ActiveState=active\nStatusText=camera ok | cannot reach it"
    row = rows(examine(f"mqtt://127.0.0.1:{free_port()}", face.photograph_path(), "--report", unit=unit)[1])
    assert (row["measured"].startswith("nothing"), row["frame"]) == (True, "none")


def test_a_covered_lens_fails_under_the_summary_preset(examine, broker, subscriber, tmp_path):
    (source := Still(np.zeros((48, 64), np.uint8))).seated.set()
    with Service(tmp_path, broker.url, source, {"preset": "summary"}):
        subscriber.wait("health", camera="covered")
        until(lambda: "FAIL  camera  covered" in examine(broker.url, "auto", unit="ActiveState=active")[1])
    assert subscriber.wait("summary")["duration_s"] == 0 and subscriber.values("state") == []
