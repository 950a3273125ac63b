"""Home Assistant's device discovery message. No entity listens to `pupils` or `gaze`."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import msgspec

from edge.mqtt.settings import StreamSettings

STATUS_TOPIC = "homeassistant/status"
"""Home Assistant publishes `online` here when it starts, and then wants the discovery message again."""
MAX_LATE_S = 0.5
_TIMELY = f"((as_timestamp(now()) - value_json.time) | abs) < {MAX_LATE_S}"
"""A template keeps nothing between messages, so it goes by the two machines' clocks, not the heartbeat."""

_Entity: TypeAlias = dict[str, object]


class Offer(NamedTuple):
    """What decides which entities there are."""

    profiles: Sequence[str]
    long_blink: bool
    streams: StreamSettings


class Discovery(NamedTuple):
    """Send both payloads in turn: on each connect, on `online`, and when the offer changes."""

    topic: str
    removal: bytes
    """It names the entities that are not offered, which takes away any that Home Assistant still has."""
    payload: bytes


def discovery(prefix: str, device_id: str, version: str, offer: Offer) -> Discovery:
    root = f"{prefix}/{device_id}"
    # Discovery topics allow few characters. Spelling the others in hex keeps different ids apart.
    name = "pupild_" + re.sub(r"[^A-Za-z0-9-]", lambda match: f"_{ord(match[0]):x}_", device_id)
    entities = _controls(root, offer.profiles) | _selections(root) | _counts(root) | _diagnostics(root)
    offered = {
        key: {"unique_id": f"{name}_{key}", **entity}
        for key, entity in entities.items()
        if _is_offered(key, entity, offer)
    }
    removed = {key: {"platform": entity["platform"]} for key, entity in entities.items()}
    device = {
        "device": {
            "identifiers": [name],
            "name": f"pupild {device_id}",
            "model": "pupild eye tracker",
            "sw_version": version,
        },
        "origin": {"name": "pupild", "sw_version": version},
        "availability_topic": f"{root}/availability",
    }
    payloads = (msgspec.json.encode(device | {"components": it}) for it in (removed | offered, offered))
    return Discovery(f"homeassistant/device/{name}/config", *payloads)


def _is_offered(key: str, entity: _Entity, offer: Offer) -> bool:
    """An entity goes with the topic that it reads, and a button with the one that shows what it did."""
    topic = str(entity.get("state_topic", "call" if key == "clear_call" else "state")).rpartition("/")[2]
    return offer.streams.sends(topic) and (key != "long_blink" or offer.long_blink)


def _reading(platform: str, name: str, topic: str, value: str, **more: object) -> _Entity:
    template = "{{ " + value + " }}"
    return {"platform": platform, "name": name, "state_topic": topic, "value_template": template, **more}


def _button(name: str, topic: str, icon: str) -> _Entity:
    return {
        "platform": "button",
        "name": name,
        "icon": icon,
        "command_topic": topic,
        "payload_press": "{}",
        "qos": 1,
    }


def _on_if(condition: str) -> str:
    return f"'ON' if {condition} else 'OFF'"


def _controls(root: str, profiles: Sequence[str]) -> dict[str, _Entity]:
    state = f"{root}/state"
    return {
        "presence": _reading(
            "binary_sensor", "Presence", state, _on_if("value_json.present"), device_class="occupancy"
        ),
        "pause": _reading(
            "switch",
            "Pause",
            state,
            _on_if("value_json.mode == 'paused'"),
            icon="mdi:eye-off",
            command_topic=f"{root}/request/mode/set",
            command_template="{{ {'mode': 'paused' if value == 'ON' else 'active'} | tojson }}",
            qos=1,
        ),
        "profile": _reading(
            "select",
            "Profile",
            state,
            "value_json.profile",
            icon="mdi:account",
            options=list(profiles),
            command_topic=f"{root}/request/profile/select",
            command_template="{{ {'profile': value} | tojson }}",
            qos=1,
        ),
        "recentre": _button("Recentre", f"{root}/request/recentre/run", "mdi:crosshairs"),
        "undo_recentre": _button("Undo recentre", f"{root}/request/recentre/undo", "mdi:undo"),
        "call": _reading(
            "binary_sensor",
            "Call for help",
            f"{root}/call",
            _on_if("value_json.active"),
            icon="mdi:bell-ring",
            json_attributes_topic=f"{root}/call",
            qos=1,
        ),
        "clear_call": _button("Clear call", f"{root}/request/call/clear", "mdi:bell-off"),
    }


def _selections(root: str) -> dict[str, _Entity]:
    """Home Assistant ignores an event whose template comes out empty. A guessed zone is left out."""
    event = "(dict(value_json, zone=None) | tojson if value_json.get('guessed') else value)"
    return {
        kind: _reading(
            "event",
            name,
            f"{root}/event",
            f"{event} if value_json.event_type == '{kind}' and {_TIMELY} else ''",
            event_types=[kind],
            icon="mdi:eye",
        )
        for kind, name in (("long_blink", "Long blink"), ("dwell", "Dwell"))
    }


def _counts(root: str) -> dict[str, _Entity]:
    """Each message holds the day's whole count, so one that comes twice adds nothing.

    After a power cut a count may fall a little, which `total_increasing` would take for a new day.
    """

    def total(name: str, value: str, unit: str, **more: object) -> _Entity:
        return _reading(
            "sensor",
            name,
            f"{root}/today",
            value,
            unit_of_measurement=unit,
            state_class="total",
            last_reset_value_template="{{ as_datetime(value_json.since).isoformat() }}",
            qos=1,
            **more,
        )

    return {
        "footfall": total("Footfall", "value_json.visits", "visits", icon="mdi:walk"),
        "attended_visits": total("Attended visits", "value_json.attended_visits", "visits", icon="mdi:eye"),
        "attention": total("Attention", "value_json.attended_ms / 1000", "s", device_class="duration"),
    }


def _diagnostics(root: str) -> dict[str, _Entity]:
    def figure(name: str, value: str, unit: str, **more: object) -> _Entity:
        measured = {
            "unit_of_measurement": unit,
            "state_class": "measurement",
            "suggested_display_precision": 1,
        }
        return _reading("sensor", name, f"{root}/stats", value, **measured, **more)

    state = f"{root}/state"
    entities = {
        "blocked": _reading("sensor", "Blocked", state, "value_json.blocked or 'no'"),
        "blind": _reading(
            "binary_sensor",
            "Camera fault",
            f"{root}/health",
            _on_if("value_json.camera not in ('ok', 'starting')"),
            device_class="problem",
        ),
        "camera": _reading("sensor", "Camera", f"{root}/health", "value_json.camera", icon="mdi:camera"),
        # Home Assistant reads the word "none" in some entities as no value.
        "calibration": _reading(
            "sensor", "Calibration", state, "value_json.calibration | replace('none', 'uncalibrated')"
        ),
        "late": _reading(
            "binary_sensor",
            "Late or clock wrong",
            f"{root}/stats",
            _on_if(f"not {_TIMELY}"),
            device_class="problem",
        ),
        "fps": figure("Frame rate", "value_json.fps", "FPS"),
        "latency": figure("Latency", "value_json.latency_ms.p50 if value_json.latency_ms else None", "ms"),
        "cpu": figure("CPU", "value_json.cpu_percent", "%"),
        "memory": figure("Memory", "value_json.memory_mb", "MB", device_class="data_size"),
        "temperature": figure("Temperature", "value_json.temperature_c", "°C", device_class="temperature"),
        "throttled": _reading(
            "binary_sensor",
            "Throttled",
            f"{root}/stats",
            f"None if value_json.throttling is none else ({_on_if('value_json.throttling')})",
            device_class="problem",
        ),
    }
    return {key: {**entity, "entity_category": "diagnostic"} for key, entity in entities.items()}
