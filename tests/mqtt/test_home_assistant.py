"""Discovery, against Home Assistant's rules and with its templates run on the daemon's real messages."""

import json
import re
import time

import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.rig.waiting import until
from edge.demo.face import photograph_path
from edge.mqtt.home_assistant import STATUS_TOPIC, Offer, discovery
from edge.mqtt.settings import StreamSettings

TOPIC = "homeassistant/device/pupild_test/config"


def render(template, value, now=None):
    """As Home Assistant does, but stricter: a field that the message lacks is an error."""
    variables = {"value": value, "value_json": json.loads(value) if value.startswith("{") else None}
    variables |= {"now": lambda: now or time.time(), "as_timestamp": float}
    return jinja2.Template(template, undefined=jinja2.StrictUndefined).render(variables)


def entities(profiles=(), long_blink=True, payload="payload"):
    offer = Offer(profiles, long_blink, StreamSettings())
    return json.loads(getattr(discovery("pupild", "test", "1.0", offer), payload))["components"]


@given(st.lists(st.text(min_size=1, max_size=8), min_size=2, max_size=2, unique=True))
def test_each_device_id_has_its_own_valid_topic(ids):
    first, second = (
        discovery("pupild", name, "1.0", Offer([], True, StreamSettings())).topic for name in ids
    )
    assert first != second
    assert re.fullmatch(r"homeassistant/device/[a-zA-Z0-9_-]+/config", first)


def test_nothing_listens_to_a_frame_rate_stream():
    topics = {entity.get("state_topic") for entity in entities().values()} - {None}
    assert topics == {
        f"pupild/test/{name}" for name in ("state", "health", "today", "call", "stats", "event")
    }


def test_someone_who_selects_by_dwell_has_no_long_blink_entity():
    assert set(entities()) - set(entities(long_blink=False)) == {"long_blink"}
    assert entities(long_blink=False, payload="removal")["long_blink"] == {"platform": "event"}


def test_under_summary_there_are_only_totals_the_cameras_health_and_the_call(
    broker, subscriber, start_daemon
):
    start_daemon(broker.url, photograph_path(), "--home-assistant", config='preset = "summary"')
    subscriber.wait("health", camera="ok")
    today = json.dumps(subscriber.wait("today"))
    parts = [message.value for message in subscriber.messages if message.topic == TOPIC][-1]["components"]
    assert set(parts) == {"footfall", "attended_visits", "attention", "camera", "blind", "call", "clear_call"}
    assert [float(render(parts[name]["value_template"], today)) for name in ("footfall", "attention")] == [
        0,
        0,
    ]
    assert render(parts["blind"]["value_template"], '{"camera": "covered"}') == "ON"


@pytest.mark.parametrize("kind", ["dwell", "long_blink"])
def test_an_event_entity_passes_only_its_own_events(kind):
    entity = entities()[kind]
    assert entity["event_types"] == [kind]
    for other in ("dwell", "long_blink", "dwell_progress", "blink", "heartbeat"):
        event = json.dumps({"event_type": other, "zone": "{{ 1 }}", "time": 1000})
        assert render(entity["value_template"], event, 1000) == (event if other == kind else "")


@pytest.mark.parametrize("kind", ["dwell", "long_blink"])
@pytest.mark.parametrize(
    ("late_s", "fires"), [(0.02, True), (-0.2, True), (0.6, False), (2.5, False), (-60, False)]
)
def test_a_late_selection_is_dropped_and_a_sensor_says_why(kind, late_s, fires):
    message, parts = json.dumps({"event_type": kind, "time": 1000}), entities()
    assert bool(render(parts[kind]["value_template"], message, 1000 + late_s)) == fires
    assert render(parts["late"]["value_template"], message, 1000 + late_s) == ("OFF" if fires else "ON")


def test_a_guessed_zone_is_not_passed_on():
    event = json.dumps({"event_type": "long_blink", "zone": "yes", "guessed": True, "time": 1000})
    assert json.loads(render(entities()["long_blink"]["value_template"], event, 1000))["zone"] is None


def test_a_profile_name_stays_text():
    name = 'Zoë "O\'Neil" {{ 1 }}'
    select = entities([name])["profile"]
    assert select["options"] == [name]
    assert json.loads(render(select["command_template"], name)) == {"profile": name}


def test_the_entities_work_on_a_real_daemon(broker, subscriber, start_daemon):
    def announced():
        return [message.value for message in subscriber.messages if message.topic == TOPIC]

    def shown(name):
        topic = parts[name]["state_topic"].removeprefix(subscriber.base)
        return render(parts[name]["value_template"], subscriber.on(topic)[-1].payload.decode())

    def command(name, value):
        subscriber.client.publish(
            parts[name]["command_topic"], render(parts[name]["command_template"], value)
        )

    start_daemon(broker.url, photograph_path(), "--home-assistant")
    subscriber.wait("state", present=True)
    parts = announced()[-1]["components"]
    assert (shown("presence"), shown("pause"), shown("camera")) == ("ON", "OFF", "ok")

    for position in ("ON", "OFF"):
        command("pause", position)
        until(lambda position=position: shown("pause") == position)

    assert shown("call") == "OFF"
    for button in ("recentre", "undo_recentre", "clear_call"):
        topic = parts[button]["command_topic"]
        subscriber.client.publish(topic, parts[button]["payload_press"])
        assert subscriber.wait("response/" + topic.partition("/request/")[2]).get("code") != "bad_request"

    count = len(announced())
    subscriber.client.publish(STATUS_TOPIC, "online")
    until(lambda: len(announced()) > count)

    assert subscriber.request("profile/set", profile="anna", create=True)["status"] == "ok"
    until(lambda: announced()[-1]["components"]["profile"]["options"] == ["anna"])
    command("profile", "anna")
    until(lambda: shown("profile") == "anna")

    subscriber.wait("stats")
    assert all(float(shown(name)) > 0 for name in ("fps", "latency", "cpu", "memory"))
    assert shown("throttled") in ("ON", "OFF", "None")
    assert re.fullmatch(r"None|[\d.]+", shown("temperature"))
