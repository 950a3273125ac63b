"""Home Assistant's device discovery message."""

import re
from collections.abc import Sequence

import msgspec

STATUS_TOPIC = "homeassistant/status"
"""Home Assistant publishes `online` here when it starts, and then wants the discovery message again."""


def discovery(prefix: str, device_id: str, version: str, profiles: Sequence[str]) -> tuple[str, bytes]:
    """The topic and payload. Send it on each connect, on `online`, and when the profiles change."""
    root = f"{prefix}/{device_id}"
    name = "pupild_" + re.sub(r"[^A-Za-z0-9-]", lambda match: f"_{ord(match[0]):x}_", device_id)
    components = {
        "presence": {
            "platform": "binary_sensor",
            "name": "Presence",
            "device_class": "occupancy",
            "state_topic": f"{root}/state",
            "value_template": "{{ 'ON' if value_json.present else 'OFF' }}",
        },
        "profile": {
            "platform": "select",
            "name": "Profile",
            "options": list(profiles),
            "state_topic": f"{root}/state",
            "value_template": "{{ value_json.profile }}",
            "command_topic": f"{root}/request/profile/select",
            "command_template": "{{ {'profile': value} | tojson }}",
        },
    }
    return f"homeassistant/device/{name}/config", msgspec.json.encode(
        {
            "device": {"identifiers": [name], "name": f"pupild {device_id}", "sw_version": version},
            "origin": {"name": "pupild", "sw_version": version},
            "availability_topic": f"{root}/availability",
            "components": {key: {"unique_id": f"{name}_{key}", **part} for key, part in components.items()},
        }
    )
