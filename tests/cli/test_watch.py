import subprocess
import sys
import time

from msgspec.structs import replace
from rich.console import Console

from bench.bridge.device import READY
from bench.rig.broker import free_port
from bench.rig.service import Service
from bench.rig.waiting import until
from edge.cli import main
from edge.cli.watch import Fleet
from edge.client import Delivery
from edge.demo import face
from edge.protocol.events import Dwell, Heartbeat
from edge.protocol.messages import Gaze, Health, Today
from edge.protocol.state import Call

AS_ON_WINDOWS = "import os, sys; del os.geteuid; from edge.cli import main; sys.exit(main())"


def shown(fleet, now_s):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(fleet.table("broker", now_s))
    return capture.get()


def test_it_shows_every_device_and_outlives_the_broker(broker, subscriber, tmp_path):
    subscriber.client.publish("pupild/kitchen/availability", "offline", 1, retain=True).wait_for_publish()
    screen = tmp_path / "screen"
    with screen.open("w") as output, Service(tmp_path, broker.url, face.MovingFace(fps=10)) as service:
        command = [
            sys.executable,
            "-c",
            AS_ON_WINDOWS,
            "watch",
            "--config",
            tmp_path / "config.toml",
            "--broker",
            broker.url,
        ]
        watch = subprocess.Popen(command, stdout=output)
        try:
            row = [service.config.device_id, "online", "ok", "active"]
            until(lambda: row in [line.split()[:4] for line in screen.read_text().splitlines()])
            assert "kitchen offline" in " ".join(screen.read_text().split())
            broker.kill()
            until(lambda: "trying again" in screen.read_text())
            assert watch.poll() is None
        finally:
            watch.terminate()
            watch.wait()


def test_no_broker_is_one_line(tmp_path, capsys):
    (tmp_path / "config.toml").touch()
    url = f"mqtt://127.0.0.1:{free_port()}"
    assert main(["watch", "--config", str(tmp_path / "config.toml"), "--broker", url]) == 1
    assert capsys.readouterr().err == f"pupild: cannot reach {url}: Connection refused\n"


def heard(*messages):
    fleet = Fleet()
    for topic, message in messages:
        fleet.hear(Delivery("[red]a", topic, message, 0))
    return fleet


def test_text_stays_text_and_old_samples_go():
    fleet = heard(
        ("availability", "online"),
        ("event", Dwell("[/b]\x1b[2J", 1)),
        ("event", Heartbeat()),
        ("gaze", Gaze(0.25, 0.75, True, seq=0, time=0)),
    )
    assert all(text in shown(fleet, 1) for text in ("[red]a", "dwell [/b]?[2J", "0.25 0.75"))
    assert "0.25" not in shown(fleet, 10)


def test_it_says_why_nothing_selects_and_a_call_outlasts_its_device():
    messages = ("state", replace(READY, blocked="eyes_hidden")), ("call", Call(True, "closures", "1"))
    online, offline = (shown(heard(("availability", link), *messages), 99) for link in ("online", "offline"))
    assert "eyes_hidden" in online and "eyes_hidden" not in offline
    assert "HELP (closures)" in online and "HELP (closures)" in offline


def test_devices_that_are_calling_down_or_blind_come_first():
    fleet = Fleet()
    for device, link, camera in (
        ("a", "online", "ok"),
        ("b", "online", "frozen"),
        ("c", "offline", "ok"),
        ("d", "online", "ok"),
    ):
        today = Today(0, 7, last_visit=int(time.time()) - 200)
        for topic, message in (("availability", link), ("health", Health(camera, None)), ("today", today)):
            fleet.hear(Delivery(device, topic, message, 0))
    fleet.hear(Delivery("d", "call", Call(True, "zone", "1"), 0))
    title, *lines = (" ".join(line.split()) for line in shown(fleet, 1).splitlines() if line.strip(" ─"))
    assert title == "broker, 1 calling, 1 down, 1 blind"
    assert lines == [
        "Device Link Camera Call Last visit Visits",
        "d online ok HELP (zone) 3 min 7",
        "c offline - - 3 min 7",
        "b online frozen - 3 min 7",
        "a online ok - 3 min 7",
    ]
