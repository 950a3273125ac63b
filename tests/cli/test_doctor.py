import os

import pytest

from edge.cli import doctor, main
from edge.daemon import board
from edge.demo import face
from tests.rig.broker import free_port
from tests.rig.service import Service


@pytest.fixture
def examine(tmp_path, monkeypatch, capsys):
    """Runs doctor on a made-up Pi, whose `systemctl` prints `unit`."""
    monkeypatch.setattr(doctor, "LISTEN_S", 0.1)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def examine(url, source, *, config="", unit="ActiveState=inactive", celsius=50, throttled=0):
        (tmp_path / "systemctl").write_text(f"#!/bin/sh\necho '{unit}'\n")
        (tmp_path / "systemctl").chmod(0o755)
        for name, text in (("TEMPERATURE_FILE", f"{celsius}000\n"), ("THROTTLING_FILE", f"{throttled:x}\n")):
            (tmp_path / name).write_text(text)
            monkeypatch.setattr(board, name, tmp_path / name)
        (tmp_path / "doctor.toml").write_text(config)
        flags = [
            "--config",
            tmp_path / "doctor.toml",
            "--broker",
            url,
            "--source",
            source,
            "--device-id",
            "test",
        ]
        return main(["doctor", *map(str, flags)]), capsys.readouterr().out

    return examine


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
    assert board.throttling() == ["under_voltage", "throttled", "under_voltage_earlier", "throttled_earlier"]


def test_a_bad_config_exits_2(examine, broker):
    code, report = examine(broker.url, "x", config="camera.fps = 0")
    assert code == 2
    assert "camera.fps = 0" in report


def test_it_asks_a_running_daemon_and_leaves_the_camera_alone(
    examine, broker, subscriber, tmp_path, monkeypatch
):
    monkeypatch.setattr(doctor, "LISTEN_S", 60)
    with Service(tmp_path, broker.url, face.MovingFace()):
        subscriber.wait("state")
        code, report = examine(broker.url, tmp_path / "would fail if opened")
        assert subscriber.values("availability") == ["online"]
    assert code == 0
    assert "ok    camera  as the running daemon reports" in report


def test_without_a_broker_it_asks_systemd(examine):
    unit = "ActiveState=active\nStatusText=camera busy: held by motion | cannot reach it"
    code, report = examine(f"mqtt://127.0.0.1:{free_port()}", face.photograph_path(), unit=unit)
    assert code == 1
    assert "FAIL  camera  busy: held by motion" in report
    assert "not heard on the broker: cannot reach it" in report
