"""The shipped unit and broker settings. The installer itself runs only in the VM: see tests/vm."""

import shutil
import subprocess

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from bench.rig.broker import Broker, free_port, listening
from bench.rig.daemon import ROOT
from bench.rig.subscriber import Subscriber
from bench.rig.waiting import until

DEPLOY = ROOT / "deploy"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
@pytest.mark.parametrize("unit", ["pupild.service", "pupild-usb.service"])
def test_the_units_exposure_is_2_or_lower(unit):
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=20", DEPLOY / unit]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def lan(tmp_path):
    """The shipped settings, moved to free loopback ports: the local, MQTT and websocket ones."""
    broker, port = Broker(tmp_path), free_port()
    shutil.copy(DEPLOY / "mosquitto/pupild-lan.acl", tmp_path)
    (tmp_path / "pupild-lan.passwords").write_text("reader:secret\ncontroller:secret\n")
    subprocess.run(["mosquitto_passwd", "-U", tmp_path / "pupild-lan.passwords"], check=True)
    settings = (
        (DEPLOY / "mosquitto/pupild-lan.conf")
        .read_text()
        .replace("listener 1883", f"listener {broker.port}")
        .replace("listener 1884\n", f"listener {port} 127.0.0.1\n")
        .replace("listener 9002\n", f"listener {broker.ws_port} 127.0.0.1\nsocket_domain ipv4\n")
        .replace("/etc/mosquitto", str(tmp_path))
    )
    (tmp_path / "mosquitto.conf").write_text(f"user {tmp_path.owner()}\n{settings}")
    with broker:
        until(lambda: listening(broker.ws_port))
        yield {"local": broker.port, "tcp": port, "websockets": broker.ws_port}


def connect(lan, transport, *login):
    client, answers = Client(CallbackAPIVersion.VERSION2, transport=transport), []
    client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.append(reason)
    if login:
        client.username_pw_set(*login)
    client.connect("127.0.0.1", lan[transport])
    until(lambda: client.loop(0.05) or answers)
    return client if answers and not answers[0].is_failure else None


@pytest.mark.parametrize("transport", ["tcp", "websockets"])
def test_the_lan_needs_a_password_and_only_a_controller_may_ask(lan, transport):
    assert connect(lan, transport) is None
    assert connect(lan, transport, "reader", "wrong") is None
    with Subscriber(lan["local"]) as device, Subscriber(lan["tcp"], login=("reader", "secret")) as reader:
        for role in ("reader", "controller"):
            client = connect(lan, transport, role, "secret")
            for name in ("event", "request/mode/set"):
                sent = client.publish(f"pupild/test/{name}", role, qos=1)
                until(lambda client=client, sent=sent: client.loop(0.05) or sent.is_published())
        device.client.publish("pupild/test/state", "ok")
        assert reader.wait("state") == device.wait("state")
        assert [message.value for message in device.messages] == ["controller", "ok"]


@pytest.mark.parametrize("after", ["", "dtparam=audio=on\n"])
def test_the_usb_overlay_comes_back_after_rpi_usb_gadget_has_deleted_it(tmp_path, after):
    boot, overlay = tmp_path / "config.txt", "dtoverlay=dwc2,dr_mode=peripheral\n"
    script = (DEPLOY / "usb-gadget").read_text().replace("/boot/firmware/config.txt", str(boot))

    def gadget(verb):
        subprocess.run(["bash", "-c", script.replace("    sync\n", ""), "usb-gadget", verb], check=True)
        return boot.read_text()

    boot.write_text("camera_auto_detect=1\n")
    enabled = gadget("enable-port")
    assert gadget("enable-port") == enabled and enabled.endswith(overlay)
    boot.write_text(enabled.replace(overlay, after))
    mended = gadget("enable-port")
    assert (mended.count(overlay), mended.count("# pupild"), after in mended) == (1, 1, True)
    assert gadget("disable-port").split() == ["camera_auto_detect=1", "[all]", *after.split(), "[all]"]
