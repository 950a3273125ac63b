"""The published schemas, against the types that they come from and against real messages."""

import json

import pytest
from jsonschema import Draft202012Validator, ValidationError

from bench.rig.actor import Actor
from bench.rig.daemon import ROOT
from edge.protocol.schemas import schemas

FOLDER = ROOT / "schemas"


def published(topic):
    return json.loads((FOLDER / f"{topic}.json").read_text())


def without_prose(schema):
    return json.loads(
        json.dumps(schema),
        object_hook=lambda table: {key: table[key] for key in table if key != "description"},
    )


def test_the_schemas_are_valid_and_up_to_date():
    topics = [path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.json")]
    files = {topic: published(topic) for topic in topics}
    for schema in files.values():
        Draft202012Validator.check_schema(schema)
    assert without_prose(files) == without_prose(schemas()), "run: python -m edge.protocol.schemas schemas"


def test_real_messages_fit(tmp_path, broker, subscriber, start_daemon):
    actor = Actor(tmp_path / "script")
    start_daemon(broker.url, "unused", program=actor.program)
    subscriber.wait("state", present=True)
    subscriber.request("zones/set", zones=[{"name": "all", "x": -9, "y": -9, "width": 19, "height": 19}])
    subscriber.wait("event", event_type="zone_enter")
    assert subscriber.request("calibration/collect", x=0.5, y=0.5)["status"] == "error"
    actor.pose(closed=True)  # A face that never moves or blinks is a poster, and makes no visit.
    subscriber.wait("pupils", lambda it: it["left"] and it["left"]["state"] == "closed", count=3)
    actor.pose(x=5)
    subscriber.wait("visit")
    subscriber.wait("stats")

    validators = {topic: Draft202012Validator(published(topic)) for topic in schemas()}
    seen = set()
    for message in list(subscriber.messages):
        topic = message.topic.removeprefix(subscriber.base)
        if topic != "availability":
            validators[topic].validate(message.value)
            seen.add(topic)
    assert seen >= {topic for topic in validators if "/" not in topic} - {"response", "summary"}
    assert {"response/zones/set", "response/calibration/collect"} <= seen

    pupils = subscriber.wait("pupils", status="tracking")
    for wrong in ({"status": "fine"}, {"left": {"x": 1}}, {"seq": None}):
        with pytest.raises(ValidationError):
            validators["pupils"].validate(pupils | wrong)
