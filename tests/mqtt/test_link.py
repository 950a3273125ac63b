"""Outages of a real Mosquitto."""

import logging
import time
import tracemalloc
from contextlib import ExitStack

import pytest

from bench.rig.broker import Broker
from bench.rig.subscriber import Subscriber
from bench.rig.waiting import until
from edge.mqtt import link as link_module
from edge.mqtt.link import Link
from edge.mqtt.settings import MqttSettings
from edge.mqtt.spool import Entry, Spool

ROOT = "pupild/test"
MAX_HELD = 100


@pytest.fixture
def start_link(monkeypatch, tmp_path):
    monkeypatch.setattr("edge.mqtt.spool.MAX_ENTRIES", MAX_HELD)
    monkeypatch.setattr(link_module, "RETRY_S", 0.05)
    with ExitStack() as stack:

        def start(url, receive=print, boot_id="first", **fields):
            link = Link(
                MqttSettings(url, **fields), ROOT, boot_id, [f"{ROOT}/request/#"], receive, Spool(tmp_path)
            )
            link.keep(f"{ROOT}/info", boot_id.encode())
            link.go_online()
            link.start()
            stack.callback(link.close)
            return link

        yield start


def await_status(link, text):
    until(lambda: text in link.status, text)


def test_an_outage_keeps_state_and_visits_and_nothing_else(tmp_path, start_link, caplog):
    broker = Broker(tmp_path)
    link = start_link(broker.url)
    await_status(link, "cannot reach")
    time.sleep(0.3)
    assert len(caplog.records) == 1
    for outage in ("absent", "killed"):
        link.keep(f"{ROOT}/state", b"old")
        link.keep(f"{ROOT}/state", outage.encode())
        link.send(f"{ROOT}/event", b"stale")
        link.answer(f"{ROOT}/response/x", b"stale")
        for number in range(MAX_HELD + 5):
            link.hold(Entry("visit", str(number)))
        # The link's thread waits here until the subscriber is in place.
        with ExitStack() as stack:
            with link._lock:
                stack.enter_context(broker)
                subscriber = stack.enter_context(Subscriber(broker.port))
            subscriber.wait("visit", count=MAX_HELD)
            until(lambda: not link._spool.waiting and not (tmp_path / "spool.jsonl").exists())
            assert subscriber.values("visit") == [str(number) for number in range(5, MAX_HELD + 5)]
            others = [(m.topic, m.value, m.qos) for m in subscriber.messages if "visit" not in m.topic]
            assert others == [
                (f"{ROOT}/info", "first", 1),
                (f"{ROOT}/availability", "online", 1),
                (f"{ROOT}/state", outage, 1),
            ]
        await_status(link, "cannot reach")
    assert "taken over" not in caplog.text


def test_a_stop_while_the_broker_is_frozen_keeps_its_visits(tmp_path, broker, subscriber, start_link):
    link = start_link(broker.url)
    await_status(link, "publishing")
    link.hold(Entry("visit", "delivered"))
    until(lambda: not link._spool.waiting)
    assert not (tmp_path / "spool.jsonl").exists()
    broker.freeze()
    link.hold(Entry("visit", "unacknowledged"))
    link.hold(Entry("summary", "unsent"))
    link.close()
    assert [entry.payload for entry in Spool(tmp_path).waiting] == ["unacknowledged", "unsent"]


def test_a_frozen_broker_costs_no_memory_and_is_dropped(broker, subscriber, start_link):
    link = start_link(broker.url, keepalive_s=2)
    await_status(link, "publishing")
    broker.freeze()
    frozen_s = time.monotonic()
    tracemalloc.start()
    for number in range(5000):
        link.send(f"{ROOT}/pupils", b"%4000d" % number)
    link.keep(f"{ROOT}/state", b"changed meanwhile")
    link.hold(Entry("visit", "made meanwhile"))
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes < 200_000
    assert link.dropped > 4000
    until(lambda: "publishing" not in link.status)
    assert time.monotonic() - frozen_s < 30
    broker.thaw()
    subscriber.wait("state", "changed meanwhile".__eq__)
    subscriber.wait("visit")
    until(lambda: subscriber.values("availability")[-1] == "online")
    assert len(subscriber.on("pupils")) < 1000


def test_a_flood_that_outlasts_the_keepalive_does_not_drop_the_link(broker, subscriber, start_link):
    def receive(message):
        time.sleep(0.01)
        link.answer(f"{ROOT}/response/x", message.payload)

    link = start_link(broker.url, receive, keepalive_s=2)
    subscriber.wait("info")
    for number in range(450):
        subscriber.client.publish(f"{ROOT}/request/x", number)
    subscriber.wait("response/x", count=450)
    assert subscriber.values("availability") == ["online"]


def test_a_wrong_password_is_named_once_and_never_shown(tmp_path, start_link, caplog):
    with Broker(tmp_path, passwords={"eyes": "right"}) as broker:
        start_link(broker.url, username="eyes", password="hunter2")
        until(lambda: broker.log.read_text().count("not authorised") >= 3)
    assert caplog.text.count("wrong credentials for user 'eyes'") == 1
    assert "hunter2" not in caplog.text


def test_both_devices_say_so_when_they_share_an_id(broker, subscriber, start_link, caplog, monkeypatch):
    monkeypatch.setattr(link_module, "RETRY_S", 0.3)
    first = start_link(broker.url)
    until(lambda: first._info_echoed)
    second = start_link(broker.url, boot_id="second")
    until(lambda: len({each.thread for each in caplog.records if "taken over" in each.message}) == 2)
    flaps = len(subscriber.on("info"))
    time.sleep(1)
    assert len(subscriber.on("info")) <= flaps + 1
    assert sum("lost the connection" in link.status for link in (first, second)) == 1


def test_a_restart_is_not_taken_for_a_rival(broker, subscriber, start_link, caplog):
    for boot_id in ("first", "second"):
        link = start_link(broker.url, boot_id=boot_id)
        until(lambda link=link: link._info_echoed)
        link.close()
    subscriber.wait("availability", "offline".__eq__, count=2)
    assert subscriber.values("availability") == ["online", "offline"] * 2
    assert [record for record in caplog.records if record.levelno > logging.INFO] == []


def test_the_thread_outlives_errors_in_a_handler_and_in_paho(broker, subscriber, start_link, monkeypatch):
    heard = []

    def receive(message):
        heard.append(message.payload)
        raise ValueError("a bug in the handler")

    link = start_link(broker.url, receive)
    subscriber.wait("info")
    for count in (1, 2):
        subscriber.client.publish(f"{ROOT}/request/x", b"{}")
        until(lambda count=count: len(heard) == count)
    with monkeypatch.context() as patch:
        patch.setattr(link._connection._client, "loop_misc", lambda: 1 / 0)
        await_status(link, "ZeroDivisionError")
    subscriber.wait("info", count=2)
    assert link.alive
