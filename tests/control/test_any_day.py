"""Random samples, gaps, requests, restarts and full disks, and what must hold through all of them."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from edge.protocol.events import Dwell, DwellProgress, Event, ZoneEnter, ZoneLeave
from edge.protocol.messages import Summary, Visit
from edge.protocol.state import State
from tests.control.desk import HIDDEN, MIDDLE, NO, SHUT, YES, ZONES, Desk

REST = ZONES[1] | {"name": "rest", "role": "rest"}
SECONDS = st.sampled_from([0.1, 0.4, 0.8, 1.4, 3])
PLACES = st.sampled_from([YES, NO, MIDDLE, (0.5, 2.0)])
FRAMES = [
    {"lids": SHUT},
    {"lids": HIDDEN},
    {"lids": (None, 0.0)},
    {"repeated": True},
    {"stranger": True, "person": 99, "track_id": 99},
    {"alive": False},
    {"status": "too_dark", "left": None, "right": None, "head": None},
]
REQUESTS = [
    *(("mode/set", {"mode": mode}) for mode in ("active", "active", "resting", "paused")),
    ("zones/set", {"zones": ZONES}),
    ("zones/set", {"zones": [ZONES[0], REST]}),
    ("zones/set", {"zones": [ZONES[0], REST], "layer": "board", "lease_s": 3}),
    ("zones/set", {"zones": [], "layer": "board"}),
    ("profile/set", {"dwell_ms": 600}),
    ("profile/set", {"eye": "left"}),
    *(("profile/set", {"select_by": way}) for way in ("dwell", "blink", "both")),
    ("closures/run", {}),
    ("profile/set", {"cumulative_dwell": True}),
    *(("profile/select", {"profile": name}) for name in ("anna", None)),
    ("profile/delete", {"profile": "anna"}),
    *(("calibration/start", body) for body in ({}, {"profile": "ben", "keep": True})),
    *((name, {"x": 0.5, "y": 0.5}) for name in ("calibration/collect", "recentre")),
    ("calibration/run", {"targets": 1, "profile": "eve"}),
    ("calibration/shown", {"step": 0}),
    *((f"calibration/{verb}", {}) for verb in ("finish", "cancel")),
    *((name, {}) for name in ("recentre/run", "recentre/undo", "profile/undo", "profile/list", "call/clear")),
    ("zones/set", b"\xff"),
]


class WatchedDesk(Desk):
    """Checks each message as a subscriber would get it."""

    paused = False

    def boot(self, *camera):
        self.entered, self.dwelling, self.gazed, self.dwelt = None, set(), None, False
        return super().boot(*camera)

    def look(self, target, seconds, **how):
        if how or target != self.gazed:
            self.gazed, self.dwelt = target, False
        return super().look(target, seconds, **how)

    def take_in(self, output):
        assert not (self.paused and (output.sample or output.point))
        for message in output.messages:
            if isinstance(message, State):
                self.paused = message.mode == "paused"
                if self.paused:
                    assert (message.present, message.attending, message.in_place) == (False, False, None)
                    assert (message.blocked, message.run) == ("paused", None)
                    self.assert_closed()
            elif isinstance(message, Event | Visit | Summary):
                assert not self.paused or isinstance(message, Summary), message
                self.follow_event(message)
        return super().take_in(output)

    def follow_event(self, event):
        match event:
            case ZoneEnter(zone, revision):
                assert self.entered is None
                self.entered = zone, revision
            case ZoneLeave(zone, revision):
                assert self.entered == (zone, revision)
                self.entered = None
            case DwellProgress(zone, revision, progress=0):
                self.dwelling.remove((zone, revision))
            case DwellProgress(zone, revision):
                self.dwelling.add((zone, revision))
            case Dwell(zone, revision):
                assert not self.dwelt, "one look selected twice"
                self.dwelt = True
                self.dwelling.discard((zone, revision))

    def assert_closed(self):
        assert (self.entered, self.dwelling) == (None, set())


class Day(RuleBasedStateMachine):
    def __init__(self, folder, fill_disk):
        super().__init__()
        self.temporary, self.fill_disk, self.replies = tempfile.TemporaryDirectory(), fill_disk, []
        self.desk = WatchedDesk(
            Path(shutil.copytree(folder, self.temporary.name, dirs_exist_ok=True)), fps=10
        )
        self.desk.look(MIDDLE, 1)

    def teardown(self):
        self.fill_disk(False)
        self.temporary.cleanup()

    @rule(place=PLACES, seconds=SECONDS)
    def look(self, place, seconds):
        self.desk.look(place, seconds)

    @rule(place=PLACES, seconds=SECONDS, frames=st.sampled_from(FRAMES))
    def something_is_amiss(self, place, seconds, frames):
        desk = self.desk
        desk.look(place, 0.2, **frames)
        desk.take()
        desk.look(place, seconds, **frames)
        if frames != {"lids": (None, 0.0)}:
            assert desk.take("dwell") == []
        if seconds == 3 and frames != {"alive": False}:
            assert desk.state.blocked

    @rule(seconds=SECONDS)
    def no_frames(self, seconds):
        self.desk.no_frames(seconds)
        if seconds > 1:
            assert self.desk.state.blocked
            self.desk.assert_closed()

    @rule(x_mm=st.sampled_from([0, 0, 250]), z_mm=st.sampled_from([550, 550, 800]))
    def move(self, x_mm, z_mm):
        self.desk.posture, self.desk.gazed = replace(self.desk.posture, x_mm=x_mm, z_mm=z_mm), None

    @rule(requests=st.lists(st.sampled_from(REQUESTS), min_size=1, max_size=3))
    def ask(self, requests):
        self.replies += [self.desk.send(*request) for request in requests]

    @rule(disk=st.sampled_from(["well", "well", "full", "hung"]))
    def change_disk(self, disk):
        self.fill_disk(disk == "full")
        self.desk.hung = disk == "hung"
        self.desk.work()

    @rule(power_cut=st.booleans())
    def restart(self, power_cut):
        desk = self.desk
        desk.hung = False
        desk.work()
        if not power_cut:
            desk.take_in(desk.device.close())
            desk.assert_closed()
            assert all(len(it) == 1 for it in self.replies)
        paused, call, saved, self.replies = desk.paused, desk.call, desk.state.saved, []
        desk.boot()
        assert desk.paused >= paused
        assert not saved or (desk.paused, desk.call) == (paused, call)

    @rule(full=st.booleans(), power_cut=st.booleans())
    def pause_over_a_restart(self, full, power_cut):
        self.change_disk("full" if full else "well")
        self.desk.ok("mode/set", mode="paused")
        self.restart(power_cut)
        self.desk.look(YES, 0.5)
        self.desk.ok("mode/set", mode="active")

    @precondition(lambda self: not self.desk.paused)
    @rule()
    def a_long_look_selects_or_is_told_why_not(self):
        desk = self.desk
        desk.look(MIDDLE, 1)
        desk.take()
        told = set()
        for _ in range(25):
            desk.look(YES, 0.1)
            told.add(desk.state.blocked)
        by_dwell = desk.state.preferences.select_by != "blink"
        assert desk.take("dwell") or told != {None} or desk.entered is None or not by_dwell

    @precondition(lambda self: not (self.desk.paused or self.desk.state.run))
    @precondition(lambda self: self.desk.state.preferences.select_by != "dwell")
    @rule()
    def the_user_alone_gets_back_to_selecting(self):
        """One closure ends a rest or an idle calibration, and with both at once it takes two."""
        desk = self.desk
        desk.look(MIDDLE, 2.1)
        desk.take()
        held = (desk.state.calibration == "calibrating") + (desk.state.mode == "resting")
        for _ in range(2 + held):
            desk.look(MIDDLE, 0.8, lids=SHUT)
            desk.look(MIDDLE, 2.3)
        assert desk.take("long_blink"), desk.state.blocked


def test_any_day(annas_folder, fill_disk):
    run_state_machine_as_test(
        lambda: Day(annas_folder, fill_disk),
        settings=settings(
            max_examples=25,
            stateful_step_count=40,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],  # Shrinking a day takes minutes.
            suppress_health_check=list(HealthCheck),
        ),
    )
