"""Caps and switches, against a real Mosquitto."""

from contextlib import closing

from bench.rig.subscriber import DEVICE_ID, Subscriber
from bench.rig.waiting import until
from edge.mqtt.settings import MqttSettings, Stream, StreamSettings, Switch
from edge.mqtt.transport import MqttTransport
from edge.protocol.events import Blink, Dwell, DwellProgress, Heartbeat, ZoneLeave
from edge.protocol.messages import Conventions, Info

INFO = Info(1, "1.0", DEVICE_ID, "boot", "default", {}, None, Conventions(0, False))


def connected(broker, folder, **streams):
    transport = MqttTransport(MqttSettings(broker.url), StreamSettings(**streams), INFO, folder, print)
    until(lambda: "publishing" in transport.link.status)
    return closing(transport)


def test_a_cap_spares_selections_and_the_end_of_a_dwell_and_leaves_no_gap(tmp_path, broker, subscriber):
    spared = [Dwell("yes", 1), DwellProgress("yes", 1, progress=0.0), ZoneLeave("yes", 1), Heartbeat()]
    with connected(broker, tmp_path, event=Stream(max_hz=1)) as transport:
        for step in range(20):
            for event in (DwellProgress("yes", 1, progress=0.5), Blink(100), *spared):
                transport.publish("event", event, step / 10)
        subscriber.wait("event", event_type="heartbeat", count=20)
    events = subscriber.values("event")
    thinned = [event for event in events if event["event_type"] == "blink" or event.get("progress") == 0.5]
    assert (len(events), len(thinned)) == (82, 2)
    assert [event["event_seq"] for event in events] == list(range(82))


def test_a_state_retained_before_its_topic_was_switched_off_is_cleared(tmp_path, broker, subscriber):
    subscriber.client.publish(f"{subscriber.base}state", '{"present": true}', 1, True).wait_for_publish()
    with connected(broker, tmp_path, state=Switch(enabled=False)):
        subscriber.wait("state", lambda state: state == "")
    with Subscriber(broker.port) as latecomer:
        latecomer.wait("availability")
        assert latecomer.on("state") == []
