"""The loop with scripted sources: streams, requests, modes and faults."""

import json
import threading
import time
from itertools import count, pairwise, takewhile

import pytest
from websockets.sync.client import connect

from bench.rig.broker import free_port
from bench.rig.service import Service
from bench.rig.subscriber import Subscriber
from bench.rig.waiting import until
from edge import Tracker
from edge.daemon import stats
from edge.daemon.loop import HungError
from edge.demo import face
from edge.mqtt.home_assistant import STATUS_TOPIC
from edge.mqtt.link import Link
from edge.sources.frame import CameraError, Frame
from edge.sources.playback import in_real_time

FPS = 30


class Stage:
    """Shows `image` until the test changes it. An exception is raised instead, and None ends the frames."""

    def __init__(self):
        self.image = face.render(face.Pose()).image
        self.shown = 0
        self.connected = threading.Event()
        self.connected.set()

    def visit(self):
        """Three seconds of a face, with a blink in them."""
        for closed, frames in ((False, 2 * FPS), (True, FPS // 5), (False, FPS)):
            self.image, last = face.render(face.Pose(closed=closed)).image, self.shown + frames
            until(lambda last=last: self.shown >= last)

    def frames(self):
        self.connected.wait()
        return in_real_time(self._script())

    def _script(self):
        for seq in count():
            image = self.image
            if image is None:
                return
            if isinstance(image, Exception):
                raise image
            self.shown += 1
            yield Frame(face.with_noise(image, seq), seq, seq / FPS)


@pytest.fixture
def stage():
    return Stage()


@pytest.fixture
def service(tmp_path, broker, subscriber, stage, monkeypatch):
    monkeypatch.setattr(stats, "PERIOD_S", 0.5)
    monkeypatch.setattr("edge.sources.feed.RETRY_S", 0.05)
    return lambda settings=None: Service(tmp_path, broker.url, stage, settings)


def after(subscriber, name, **fields):
    """The first message about a frame that is captured from now on."""
    now = time.time()
    return subscriber.wait(name, lambda message: message["time"] > now, **fields)


def test_events_are_stamped_and_stats_add_up(service, subscriber):
    with service():
        arrived = subscriber.wait("event", event_type="arrived")
        subscriber.wait("event", event_type="heartbeat", count=2)
        report = subscriber.wait("stats", lambda report: report["fps"], count=2)
    events = subscriber.values("event")
    assert [event["event_seq"] for event in events] == list(range(len(events)))
    assert {event["boot_id"] for event in events} == {subscriber.wait("info")["boot_id"]}
    assert arrived["time"] == pytest.approx(subscriber.wait("pupils", seq=arrived["seq"])["time"], abs=0.1)
    assert report["fps"] < 2 * FPS
    assert 0 < report["latency_ms"]["p50"] <= report["latency_ms"]["p95"] <= report["latency_ms"]["p99"]
    assert min(report["stages_ms"]["inference"], report["cpu_percent"], report["memory_mb"]) > 0
    states = subscriber.values("state")
    assert all(before != following for before, following in pairwise(states))


def test_an_empty_room_takes_few_frames_until_someone_comes(service, subscriber, stage):
    someone, stage.image = stage.image, face.render(face.Pose(x=5)).image
    with service():
        subscriber.wait("stats", lambda report: 0 < report["fps"] < 8, count=2)
        assert subscriber.values("state")[-1]["blocked"] == "no_face"
        assert "slow_camera" not in {state["blocked"] for state in subscriber.values("state")}
        subscriber.clear()
        stage.image = someone
        subscriber.wait("pupils", status="tracking")
        subscriber.wait("stats", lambda report: report["fps"] > FPS / 2)


def test_a_pause_leaves_only_the_heartbeat_and_survives_a_restart(service, subscriber):
    with service():
        subscriber.wait("pupils")
        assert subscriber.request("mode/set", mode="paused")["status"] == "ok"
        subscriber.wait("state", mode="paused")
        subscriber.clear()
    with service():
        subscriber.wait("event", count=2)
        assert subscriber.wait("state")["mode"] == "paused"
        assert {event["event_type"] for event in subscriber.values("event")} == {"heartbeat"}
        assert subscriber.on("pupils") == subscriber.on("gaze") == []
        subscriber.request("mode/set", mode="active")
        subscriber.wait("pupils", status="tracking")


def test_nothing_is_tracked_while_paused(service, subscriber, monkeypatch):
    """So the times in `stats` cannot tell whether someone is there."""
    with service():
        subscriber.wait("pupils")
        subscriber.request("mode/set", mode="paused")
        monkeypatch.setattr(Tracker, "process", lambda *_, **__: 1 / 0)
        subscriber.clear()
        subscriber.wait("stats", lambda report: report["fps"], count=2)
        assert subscriber.on("pupils") == []


def test_an_answer_follows_the_state_that_it_changed(service, subscriber):
    with service():
        subscriber.wait("pupils")
        subscriber.request("mode/set", mode="resting")
    topics = [each.topic for each in subscriber.messages if b'"mode":"resting"' in each.payload]
    assert topics[0].endswith("/state")


def test_a_refused_save_is_made_once_the_disk_allows(tmp_path, service, subscriber):
    (blocker := tmp_path / "state").touch()
    with service():
        subscriber.wait("pupils")
        assert subscriber.request("mode/set", mode="paused")["data"]["saved"] is False
        subscriber.clear()
        blocker.unlink()
        subscriber.wait("state", saved=True, problem=None)
    subscriber.clear()
    with service():
        subscriber.wait("event")
        assert subscriber.values("state")[-1]["mode"] == "paused"


@pytest.mark.parametrize(
    ("preset", "topics"),
    [("kiosk", {"state", "event", "visit", "stats", "summary"}), ("summary", {"summary"})],
)
def test_a_preset_sends_only_its_topics_and_no_blinks(service, subscriber, stage, preset, topics):
    with service({"preset": preset}) as running:
        stage.visit()
        assert subscriber.request("trace/get")["status"] == "error"
    subscriber.wait("availability", "offline".__eq__)
    names = {message.topic.removeprefix(subscriber.base) for message in subscriber.messages}
    assert names == topics | {
        "availability",
        "info",
        "health",
        "today",
        "call",
        "request/trace/get",
        "response/trace/get",
    }
    assert "blink" not in {event["event_type"] for event in subscriber.values("event")}
    assert {each.qos for each in subscriber.on("visit") + subscriber.on("summary")} == {1}
    assert {file.name for file in running.config.state_dir.iterdir()} == {"lock", "counts.json"}


def test_a_visit_cut_short_by_a_stop_during_an_outage_comes_after_the_restart(service, broker, stage):
    broker.kill()
    with service():
        stage.visit()
    broker.start()
    with Subscriber(broker.port) as subscriber, service() as running:
        assert subscriber.wait("visit")["duration_ms"] > 1000
        until(lambda: not (running.config.state_dir / "spool.jsonl").exists())


def test_online_follows_a_state_whose_camera_is_starting_until_its_first_frame(service, subscriber, stage):
    stage.connected.clear()
    with service():
        subscriber.wait("availability")
        assert subscriber.values("state")[0]["camera"] == "starting"
        stage.connected.set()
        subscriber.wait("state", camera="ok")


def test_a_call_is_retained_and_outlasts_a_restart(service, subscriber, broker):
    with service():
        subscriber.wait("availability")
        assert subscriber.request("call/raise")["status"] == "ok"
        call = subscriber.wait("call", active=True)
    subscriber.clear()
    with service():
        assert subscriber.wait("call") == call
        with Subscriber(broker.port) as latecomer:
            assert latecomer.wait("call") == call
            assert (latecomer.on("call")[0].retain, latecomer.on("call")[0].qos) == (True, 1)


def test_the_page_gets_what_mqtt_is_denied(service, subscriber, stage):
    port = free_port()
    with service({"web.port": port, "streams.event.max_hz": 0.001, "streams.gaze.enabled": False}):
        subscriber.wait("availability")
        with connect(f"ws://127.0.0.1:{port}/live", proxy=None, open_timeout=60, max_queue=None) as page:
            heard = []
            while "".join(heard).count('"event_type":"blink"') < 2:
                stage.visit()
                page.send("request/zones/get {}")
                heard += takewhile(lambda text: not text.startswith("response/"), page)
    assert any(text.startswith("gaze ") for text in heard)
    assert [event["event_type"] for event in subscriber.values("event")].count("blink") <= 1


def test_caps_and_off_switches(service, subscriber):
    with service(
        {"streams.pupils.max_hz": 5, "streams.event.enabled": False, "streams.stats.enabled": False}
    ):
        subscriber.wait("pupils", count=7)
    times = [pupils["time"] for pupils in subscriber.values("pupils")]
    assert times[6] - times[0] > 1.0
    assert subscriber.on("event") == subscriber.on("stats") == []
    assert len(subscriber.on("gaze")) > len(times)


def test_bad_requests_get_errors_and_change_nothing(service, subscriber):
    pause = {"mode": "paused"}
    topic = f"{subscriber.base}request/mode/set"
    subscriber.client.publish(
        topic, json.dumps(pause | {"transaction": 7}), 1, retain=True
    ).wait_for_publish()
    with service():
        assert "retained" in subscriber.wait("response/mode/set", status="error", transaction=7)["error"]
        assert "too large" in subscriber.request("mode/set", **pause, padding="x" * 300_000)["error"]
        assert subscriber.request("no/such", **pause)["status"] == "error"
        assert subscriber.request("calibration/start", profile="two\nlines")["status"] == "error"
        for body in (b"\xff\x00", b"[]", b'{"mode": "paused"', b"[" * 100_000, b"x" * 5_000_000):
            subscriber.client.publish(topic, body, 1)
        subscriber.wait("response/mode/set", status="error", count=7)
        after(subscriber, "pupils")
    assert {state["mode"] for state in subscriber.values("state")} == {"active"}
    assert subscriber.values("availability")[:2] in (["online"], ["online", "offline"])


def test_each_request_of_a_flood_is_answered_while_frames_flow(service, subscriber):
    with service():
        subscriber.wait("pupils")
        for number in range(900):
            subscriber.client.publish(
                f"{subscriber.base}request/profile/list", json.dumps({"transaction": number})
            )
        until(lambda: len(subscriber.on("response/profile/list")) >= 900)
        after(subscriber, "pupils")
    assert sorted(each["transaction"] for each in subscriber.values("response/profile/list")) == [*range(900)]


def test_a_source_that_is_busy_ends_and_changes_size(service, subscriber, stage, caplog):
    image, stage.image = stage.image, CameraError("busy", "held by another program")
    with service():
        assert subscriber.wait("state", camera="busy")["camera_detail"] == "held by another program"
        assert subscriber.wait("info")["frame"] is None
        assert subscriber.wait("event", event_type="heartbeat")["seq"] is None
        assert subscriber.request("profile/list")["status"] == "ok"
        assert caplog.text.count("camera busy") == 1
        stage.image = image
        subscriber.wait("pupils", status="tracking")
        stage.image = None
        subscriber.wait("state", camera="missing")
        larger = face.render(face.Pose(), (1280, 720))
        stage.image = larger.image
        size = {"width": 1280, "height": 720}
        subscriber.wait("info", frame=size)
        left = subscriber.wait("pupils", frame=size, status="tracking", count=3)["left"]
        assert (left["x"], left["y"]) == pytest.approx(larger.left, abs=6)
    numbers = [pupils["seq"] for pupils in subscriber.values("pupils")]
    assert numbers == sorted(set(numbers))


@pytest.mark.parametrize("jump_s", [-1e9, 1e6])
def test_a_jump_of_the_wall_clock_moves_only_the_stamps(service, subscriber, monkeypatch, jump_s):
    with service():
        first = subscriber.wait("event", event_type="arrived")
        wall = time.time
        monkeypatch.setattr(time, "time", lambda: wall() + jump_s)

        def jumped(message):
            return abs(message["time"] - first["time"] - jump_s) < 120

        assert 0 < subscriber.wait("pupils", jumped, count=3)["latency_ms"] < 60_000
        heartbeat = subscriber.wait("event", jumped, event_type="heartbeat")
        assert 0 < heartbeat["uptime_ms"] - first["uptime_ms"] < 60_000
        assert not {"long_blink", "dwell"} & {event["event_type"] for event in subscriber.values("event")}
    assert len(subscriber.on("info")) == 1


def test_a_slow_tracker_drops_frames_and_builds_no_queue(service, subscriber, monkeypatch):
    process = Tracker.process
    monkeypatch.setattr(Tracker, "process", lambda *args, **how: time.sleep(0.15) or process(*args, **how))
    with service():
        eighth = subscriber.wait("pupils", count=8)
        assert subscriber.wait("stats", lambda report: report["dropped_frames"])
    assert eighth["seq"] > 14


def test_frames_are_tracked_while_the_broker_is_frozen(service, subscriber, broker, monkeypatch):
    process, tracked = Tracker.process, []
    monkeypatch.setattr(Tracker, "process", lambda *args, **how: tracked.append(1) or process(*args, **how))
    monkeypatch.setattr("edge.mqtt.transport.encode", lambda _: b" " * 50_000)
    with service():
        subscriber.wait("pupils")
        broker.freeze()
        tracked.clear()
        assert until(lambda: len(tracked) > 30)
        broker.thaw()


def test_a_dead_mqtt_thread_ends_the_daemon(service, monkeypatch):
    monkeypatch.setattr(Link, "_run", lambda _: None)
    with pytest.raises(HungError, match="thread has died"), service() as running:
        running.ended.exception(60)


def test_home_assistant_is_told_again_when_it_comes_online(service, subscriber):
    def told():
        return [message.value for message in subscriber.messages if message.topic.endswith("/config")]

    with service({"mqtt.home_assistant": True}):
        until(lambda: len(told()) == 2)
        subscriber.client.publish(STATUS_TOPIC, "online")
        until(lambda: len(told()) == 4)
    assert told()[:2] == told()[2:]
    assert told()[0]["availability_topic"] == f"{subscriber.base}availability"


def test_a_stop_leaves_no_thread(service, subscriber):
    before = set(threading.enumerate())
    with service():
        subscriber.wait("pupils")
    assert until(lambda: set(threading.enumerate()) <= before)
