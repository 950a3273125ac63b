import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.protocol.requests import REQUESTS, Request, read
from edge.protocol.responses import RequestError, Response
from tests.control.desk import MIDDLE

ZONE = {"name": "yes", "x": 0, "y": 0, "width": 0.5, "height": 1}
BAD_NAMES = ["", " ", "\u200b", "a\0b", "a\nb", "x" * 300]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("mode/get", {}, "no request"),
        ("mode/set", b"{", "truncated"),
        ("mode/set", b"\xff\xfe", "malformed"),
        ("mode/set", b"[]", "object"),
        ("mode/set", b'{"transaction": ' + b"[" * 100_000, "bad mode/set"),
        ("mode/set", {}, "mode"),
        ("mode/set", {"mode": "asleep"}, "asleep"),
        ("mode/set", {"mode": "paused", "moed": 1}, "moed"),
        ("mode/set", b'{"mode": "paused"' + b" " * 262_144 + b"}", "too large"),
        ("zones/set", {"zones": [ZONE, ZONE]}, "2 zones are named 'yes'"),
        ("zones/set", {"zones": [ZONE | {"width": 0}]}, "zones[0].width"),
        ("zones/set", {"zones": [ZONE | {"x": 640}]}, "zones[0].x"),
        ("zones/set", {"zones": [ZONE | {"x": float("nan")}]}, "malformed"),
        ("zones/set", {"zones": [ZONE | {"role": "sleep"}]}, "role"),
        ("zones/set", {"zones": [ZONE | {"name": str(index)} for index in range(2001)]}, "2000"),
        ("calibration/collect", {"x": 0.5, "y": 0.5}, "calibration/start"),
        ("calibration/finish", {}, "calibration/start"),
        ("calibration/start", {"keep": True}, "no targets to keep"),
        ("profile/select", {"profile": "nobody"}, "no profile"),
        ("profile/delete", {"profile": "nobody"}, "no profile"),
        ("profile/set", {"profile": "nobody", "dwell_ms": 900}, "no profile"),
        ("profile/set", {"dwell_ms": 0.9}, "dwell_ms"),
        ("profile/set", {"long_blink_min_ms": 3000}, "must be shorter than"),
        ("zones/set", {"zones": [ZONE], "layer": "board"}, "lease_s"),
        ("calibration/accept", {"candidate": 1}, "no longer here"),
        ("recentre/undo", {}, "no recentre"),
        ("profile/undo", {}, "no calibration"),
        *[("calibration/start", {"profile": name}, "name") for name in BAD_NAMES],
        *[(f"profile/{verb}", {"profile": "../x"}, "no profile") for verb in ("select", "delete", "set")],
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_an_error_and_changes_nothing(desk, tmp_path, name, body, cause):
    before = desk.state
    reply = desk.ask(name, body)
    assert reply["status"] == "error"
    assert cause in reply["error"]
    assert desk.state == before
    assert list(tmp_path.iterdir()) == []


_json = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3)
_keys = st.sampled_from(["profile", "x", "y", "zones", "mode", "transaction", "eye", "dwell_ms"])


@given(
    st.sampled_from(list(REQUESTS)),
    st.binary() | st.dictionaries(_keys, _json).map(json.dumps).map(str.encode),
)
def test_any_body_is_read_or_refused_in_a_short_message(name, body):
    try:
        assert isinstance(read(name, body), Request)
    except RequestError as error:
        assert len(str(error)) < 400


@pytest.mark.parametrize("transaction", ["abc", 7, None])
@pytest.mark.parametrize(
    "extra", [{"mode": "resting"}, {"mode": 3}, {"padding": "x" * 300_000}], ids=["ok", "bad", "big"]
)
def test_the_transaction_comes_back(desk, transaction, extra):
    assert desk.ask("mode/set", {"transaction": transaction, **extra})["transaction"] == transaction


@pytest.mark.parametrize("name", REQUESTS)
def test_every_request_has_a_handler_that_gives_its_own_kind_of_answer(anna, name):
    bodies = {"x": 0.5, "y": 0.5, "step": 0, "candidate": 1, "zones": [], "mode": "active", "profile": "anna"}
    bodies["label"] = "trial 1"
    required = [it.name for it in msgspec.structs.fields(REQUESTS[name]) if it.required]
    replies = anna.send(name, {field: bodies[field] for field in required})
    anna.look(MIDDLE, 2)
    [reply] = replies
    assert msgspec.convert(reply, Response[REQUESTS[name].answer()]).status in ("ok", "error")


def test_a_flood_is_answered_and_refused_and_shuts_out_nothing_else(desk):
    replies = [desk.ask("zones/set", {"zones": [ZONE | {"name": str(it)}]}) for it in range(1000)]
    assert [reply["status"] for reply in replies] == ["ok"] * 100 + ["error"] * 900
    assert desk.ok("zones/get")["revision"] == 100
    desk.look(MIDDLE, 1)
    assert desk.ok("zones/set", zones=[])["revision"] == 101


def test_the_off_switch_works_through_a_flood_and_a_hung_disk(desk):
    desk.hung = True
    replies = [desk.send(*it) for it in [("mode/set", {"mode": "active"}), ("profile/list", {})] * 200]
    assert "too many" in replies[-1][0]["error"]
    replies.append(desk.send("mode/set", {"mode": "paused"}))
    assert desk.state.mode == "paused"
    desk.hung = False
    desk.work()
    assert [len(it) for it in replies] == [1] * 401
    assert desk.boot().state.mode == "paused"


def test_requests_that_are_sent_together_take_effect_in_order(anna):
    anna.hung = True
    anna.send("profile/set", {"profile": "ben", "create": True})
    anna.send("profile/select", {"profile": "ben"})
    anna.send("profile/set", {"dwell_ms": 2000})
    anna.hung = False
    anna.work()
    assert [it["preferences"]["dwell_ms"] for it in anna.ok("profile/list")["profiles"]] == [1000, 2000]
