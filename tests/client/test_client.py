import subprocess
import sys
import time
from itertools import groupby, islice

import pytest

from bench.bridge.device import StandIn
from bench.rig.broker import Broker, free_port
from bench.rig.waiting import until
from edge import Client
from edge.client import NoAnswer, RequestError
from edge.demo.face import photograph_path
from edge.errors import ConfigError, PupildError
from edge.mqtt.settings import MqttSettings
from edge.protocol.events import Blink, Dwell, LongBlink
from edge.protocol.messages import Gaze
from edge.protocol.zones import Zone

YES = {"name": "yes", "x": 0, "y": 0, "width": 0.5, "height": 1}


@pytest.fixture
def client(broker):
    with Client(broker.url, "test") as connected:
        yield connected


def test_importing_it_loads_no_model():
    code = (
        "import sys; from edge import Client; print(*{'numpy', 'cv2', 'ai_edge_litert'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_requests_and_messages_are_typed_and_a_layer_outlives_every_outage(broker, client, start_daemon):
    daemon = start_daemon(broker.url, photograph_path(), config="camera.fps = 10")
    base = client.request("zones/set", zones=[YES], timeout_s=60)
    assert client.request("zones/get").zones == (Zone(**YES),)
    first, second = islice(client.messages("gaze"), 2)
    assert isinstance(first, Gaze) and second.seq > first.seq
    with pytest.raises(RequestError, match="mode") as refusal:
        client.request("mode/set", mode="asleep")
    assert refusal.value.code == "bad_request"
    with pytest.raises(RequestError, match="width"), client.layer([YES | {"width": 0}]):
        pass

    with client.layer([Zone("no", 0.5, 0, 0.5, 1)], lease_s=1.5) as layer:
        laid = client.request("zones/get")
        with pytest.raises(RequestError, match="width"):
            layer.set([YES | {"width": 0}])
        time.sleep(2)
        assert client.request("zones/get") == laid and layer.owns(laid)

        broker.kill()
        until(lambda: client.problem and client.state is None)
        broker.start()
        until(lambda: layer.owns(client.state), "the layer after an outage")

        boot_id = until(lambda: client.info).boot_id
        daemon.kill()
        start_daemon(broker.url, photograph_path(), config="camera.fps = 10")
        until(lambda: client.info and client.info.boot_id != boot_id)
        until(lambda: layer.owns(client.request("zones/get")) and not layer.problem, "the layer again")
    assert client.request("zones/get").revision == base.revision


def test_a_selection_is_dropped_if_the_link_or_the_reader_was_slow(device, client):
    events = client.messages("event")
    until(lambda: client.alive)
    device.event(Dwell("held up", 1), age_s=2)
    device.event(LongBlink(900, "held up", 1), age_s=2)
    device.event(Blink(100), age_s=2)
    device.event(Dwell("left unread", 1))
    time.sleep(0.7)
    device.event(Dwell("on time", 1), age_s=-0.4)
    heard = (event for event in events if event.event_type != "heartbeat")
    assert (next(heard).event_type, next(heard).zone) == ("blink", "on time")


def test_junk_is_passed_over_and_each_reader_gets_everything(device, client, subscriber):
    first, second = client.messages("gaze"), client.messages("gaze", "state")
    assert second.get(30).mode == "active"
    until(lambda: client.alive)
    for junk in (b"\xff", b"[]", b'{"x": "left"}', b"[" * 5000):
        for topic in ("gaze", "event", "call"):
            subscriber.client.publish(f"pupild/test/{topic}", junk, 1).wait_for_publish()
    device.frame(0.25, 0.75)
    assert first.get(30).x == second.get(30).x == 0.25


def test_closing_ends_the_messages(broker):
    with Client(broker.url) as client:
        inbox = client.messages("gaze")
    assert list(inbox) == list(inbox) == []


def test_a_request_that_gets_nowhere_says_why_and_is_never_sent_later(broker, client, subscriber):
    with pytest.raises(NoAnswer, match="'test' is not online"):
        client.request("mode/set", mode="paused", timeout_s=0.1)
    subscriber.client.publish("pupild/test/availability", "online", 1)
    until(lambda: client.online)
    with pytest.raises(TimeoutError, match="did not answer zones/get"):
        client.request("zones/get", timeout_s=0.1)
    subscriber.wait("request/zones/get")
    assert not subscriber.on("request/mode/set")
    with pytest.raises(RequestError, match="no request 'zone/set'"):
        client.request("zone/set")


def test_bad_arguments_are_named():
    for make, cause in (
        (lambda: Client("http://hub"), "mqtt://"),
        (lambda: Client(device_id="a/#"), "device id"),
        (lambda: Client().messages("gase"), "gaze"),
        (lambda: Client().request("zones/get"), "device_id"),
    ):
        with pytest.raises(ConfigError, match=cause):
            make()


def test_no_broker_raises_unless_the_client_is_patient():
    url = f"mqtt://127.0.0.1:{free_port()}"
    with pytest.raises(PupildError, match="cannot reach"), Client(url):
        pass
    with Client(url, "test", patient=True) as client:
        assert "cannot reach" in until(lambda: client.problem)


def test_a_mistyped_id_gets_a_warning_that_names_the_devices(broker, device, caplog):
    with Client(broker.url, "test"), Client(broker.url, "typo"):
        until(lambda: caplog.messages)
    assert caplog.messages == [f"{broker.url} has no device 'typo'; the devices heard are: 'test'"]


def test_a_layer_carries_its_select_by_and_renews_only_its_latest_zones(device, client, subscriber):
    no = YES | {"name": "no"}
    with client.layer([YES], lease_s=0.15, select_by="blink") as layer:
        layer.set([no])
        subscriber.wait("request/zones/set", zones=[no], count=3)
        sent = subscriber.values("request/zones/set")
    assert [zones for zones, _ in groupby(request["zones"] for request in sent)] == [[YES], [no]]
    assert {request["select_by"] for request in sent} == {"blink"}


def test_the_call_outlives_the_device(client, subscriber):
    assert client.call is None
    subscriber.client.publish("pupild/test/call", '{"active": true, "reason": "zone"}', 1, retain=True)
    assert until(lambda: client.call).active and not client.online


def test_a_wrong_password_and_a_port_that_is_no_broker_are_named(tmp_path):
    with Broker(tmp_path, passwords={"anna": "secret"}, websockets=True) as broker:
        for url, cause in (
            (f"mqtt://anna:wrong@127.0.0.1:{broker.port}", "wrong credentials for user 'anna'"),
            (f"mqtt://127.0.0.1:{broker.ws_port}", "did not answer as a broker"),
        ):
            with pytest.raises(PupildError, match=cause), Client(url):
                pass


def test_a_request_of_many_zones_crosses_a_websocket(tmp_path):
    zones = [YES | {"name": f"{number:0200}"} for number in range(1000)]
    with (
        Broker(tmp_path, websockets=True) as broker,
        StandIn(broker.url),
        Client(broker.ws_url, "test") as client,
    ):
        assert client.request("zones/set", zones=zones, layer="many", lease_s=1).revision == 1


def test_a_frozen_broker_is_noticed_and_closing_does_not_wait_for_it(broker, device):
    with Client(MqttSettings(broker.url, keepalive_s=2), "test") as client:
        assert client.wait_online(30)
        broker.freeze()
        until(lambda: client.problem and not client.online)
    broker.thaw()
