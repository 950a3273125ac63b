import gzip
import json
import tracemalloc

import pytest

from bench.rig.actor import Actor
from edge.cli import main
from edge.control.replay import Miss, Replay, read
from edge.protocol.events import Event, Selection
from tests.control.desk import HIDDEN, MIDDLE, NO, YES, ZONES
from tests.control.record_traces import BUTTONS, TRACES


def played(data):
    scene, entries = read(gzip.decompress(data).splitlines())
    replay = Replay(scene)
    misses = [it.what for it in replay.play(entries) if isinstance(it.what, Miss)]
    assert replay.agrees
    return replay.events, misses


def test_a_trace_replays_to_the_same_events_through_every_kind_of_change(anna):
    assert anna.dwells()
    anna.ok("zones/set", layer="board", lease_s=4, zones=[ZONES[1] | {"role": "rest"}])
    anna.look(NO, 2)
    anna.ok("profile/set", dwell_ms=600)
    anna.no_frames(3)
    anna.ok("mode/set", mode="active")
    anna.ask_looking("recentre", MIDDLE)
    anna.ok("mode/set", mode="paused")
    anna.look(YES, 2)
    anna.ok("mode/set", mode="active")
    anna.calibrate([MIDDLE])
    assert anna.dwells()
    anna.leave(3, for_good=True)
    anna.look(MIDDLE, 1)
    anna.blink()
    events, _ = played(anna.trace())
    assert [it.what for it in events] == [it for it in anna.messages if isinstance(it, Event)]


def test_only_the_last_five_minutes_are_kept_and_they_replay_alike(anna):
    anna.fps = 8
    anna.ok("zones/set", layer="board", lease_s=200, zones=[ZONES[0] | {"name": "tea"}])
    for _ in range(45):
        anna.look(YES, 1.5)
        anna.look(MIDDLE, 4)
        anna.blink()
        anna.look(NO, 2)
    events, _ = played(anna.trace())
    assert 300 - 4 < anna.time_s - events[0].time_s < 325
    assert {it.what.zone for it in events if it.what.event_type == "dwell"} == {"tea", "yes", "no"}


def test_a_trace_holds_no_bystander_and_nothing_from_a_pause(anna):
    anna.look(MIDDLE, 1, others=(anna.person.sample(YES, time_s=4321.5),))
    anna.ok("mode/set", mode="paused")
    anna.look(MIDDLE, 1, width=1234567)
    anna.ok("mode/set", mode="active")
    text = gzip.decompress(anna.trace())
    assert b"4321.5," not in text
    assert b":1234567," not in text


@pytest.mark.parametrize(
    ("story", "what", "why"),
    [
        (lambda desk: desk.look(YES, 0.8), "a dwell on 'yes' ended", "looked_away"),
        (lambda desk: (desk.look(YES, 0.8), desk.no_frames(1)), "a dwell on 'yes' ended", "no_frames"),
        (
            lambda desk: (desk.look(YES, 0.8), desk.look(YES, 1, lids=HIDDEN)),
            "a dwell on 'yes' ended",
            "no_face",
        ),
        (lambda desk: (desk.look(YES, 0.8), desk.ok("zones/set", zones=[])), "a dwell on 'yes'", "changed"),
        (lambda desk: desk.blink(0.4), "a closure of 400 ms", "too_short"),
        (lambda desk: desk.blink(3), "a long closure", "asleep"),
        (lambda desk: (desk.ok("calibration/start"), desk.look(YES, 2)), "a look at 'yes'", "calibrating"),
    ],
)
def test_each_near_miss_is_explained(anna, story, what, why):
    anna.ok("profile/set", select_by="both")
    anna.look(MIDDLE, 1)
    story(anna)
    anna.look(MIDDLE, 1)
    [miss] = played(anna.trace())[1]
    assert (miss.what[: len(what)], miss.why) == (what, why)
    assert anna.selected() == []


@pytest.mark.parametrize(
    ("story", "meant", "reasons"),
    [
        ("every_button", [("dwell", name) for name in BUTTONS], set()),
        ("slumped_with_a_drooping_lid", [("dwell", name) for name in BUTTONS], set()),
        ("blinks_and_near_misses", [("long_blink", "20")], {"looked_away", "asleep"}),
    ],
)
def test_the_rendered_person_selects_what_they_meant_and_nothing_else(story, meant, reasons):
    scene, entries = read(gzip.decompress((TRACES / f"{story}.trace").read_bytes()).splitlines())
    happened = [it.what for it in Replay(scene).play(entries)]
    assert [(it.event_type, it.zone) for it in happened if isinstance(it, Selection)] == meant
    assert reasons <= {it.why for it in happened if isinstance(it, Miss)}


def test_replay_prints_a_line_for_each_event_and_near_miss(anna, tmp_path, capsys):
    anna.look(NO, 0.7)
    assert anna.dwells()
    (tmp_path / "trace").write_bytes(anna.trace())
    assert main(["replay", str(tmp_path / "trace")]) == 0
    printed, warnings = capsys.readouterr()
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [it["zone"] for it in lines if it.get("event_type") == "dwell"] == ["yes"]
    assert ([it["reason"] for it in lines if "near_miss" in it], warnings) == (["looked_away"], "")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-500], lambda _: b"", lambda _: b"words", lambda _: gzip.compress(b"{}"), None],
)
def test_replay_names_a_file_that_is_no_whole_trace(anna, tmp_path, capsys, damage):
    if damage:
        (tmp_path / "trace").write_bytes(damage(anna.trace()))
    assert main(["replay", str(tmp_path / "trace")]) == 1
    assert "cannot replay" in capsys.readouterr().err


def test_trace_saves_a_running_daemons_and_replay_gives_its_events(
    tmp_path, broker, subscriber, start_daemon, capsys
):
    actor, path = Actor(tmp_path / "script"), tmp_path / "saved.trace"
    start_daemon(broker.url, "unused", program=actor.program)
    subscriber.wait("state", present=True)
    subscriber.request("zones/set", zones=[{"name": "all", "x": -9, "y": -9, "width": 19, "height": 19}])
    subscriber.wait("event", event_type="zone_enter")
    command = ["trace", str(path), "--broker", broker.url, "--device-id", subscriber.base.split("/")[1]]
    assert main(command) == 0
    events, _ = played(path.read_bytes())
    assert {"arrived", "zone_enter"} <= {it.what.event_type for it in events}
    assert path.stat().st_mode & 0o077 == 0
    subscriber.request("mode/set", mode="paused")
    assert main(command) == 1
    assert "paused" in capsys.readouterr().err


def test_replay_refuses_gigabytes_of_zeros_without_reading_them(tmp_path, capsys):
    (tmp_path / "trace").write_bytes(gzip.compress(bytes(15 << 20)) * 100)
    tracemalloc.start()
    assert main(["replay", str(tmp_path / "trace")]) == 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 << 20
    assert "not a whole trace" in capsys.readouterr().err
