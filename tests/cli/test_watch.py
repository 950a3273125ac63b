import subprocess

from rich.console import Console

from edge.cli import main
from edge.cli.watch import Fleet
from edge.demo import face
from tests.rig.broker import free_port
from tests.rig.daemon import PUPILD
from tests.rig.service import Service
from tests.rig.waiting import until


def shown(fleet, now_s):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(fleet.table("broker", now_s))
    return capture.get()


def test_it_shows_every_device_and_outlives_the_broker(broker, subscriber, tmp_path):
    subscriber.client.publish("pupild/kitchen/availability", "offline", 1, retain=True).wait_for_publish()
    screen = tmp_path / "screen"
    with screen.open("w") as output, Service(tmp_path, broker.url, face.MovingFace(fps=10)) as service:
        command = [*PUPILD, "watch", "--config", tmp_path / "config.toml", "--broker", broker.url]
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


def test_text_stays_text_and_old_samples_go():
    fleet = Fleet()
    fleet.hear("pupild/[red]a/availability", b"online", 0)
    fleet.hear("pupild/[red]a/event", b'{"event_type": "dwell", "zone": "[/b]\\u001b[2J"}', 0)
    fleet.hear("pupild/[red]a/event", b'{"event_type": "heartbeat"}', 0)
    fleet.hear("pupild/[red]a/pupils", b'{"left": {"x": 371.4, "y": 203.2}, "right": null}', 0)
    fleet.hear("pupild/[red]a/state", b"\xff not JSON", 0)
    assert all(text in shown(fleet, 1) for text in ("[red]a", "dwell [/b]?[2J", "371,203"))
    assert "371" not in shown(fleet, 10)
