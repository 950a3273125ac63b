import math
import os
import time
from dataclasses import replace

import pytest

from tests.control.desk import MIDDLE, YES


def miss(desk, target=(0.6, 0.5)):
    point = desk.look(target, 1.5)
    return math.dist((point.x, point.y), target)


def drift(desk, up_deg):
    desk.person.anatomy = replace(desk.person.anatomy, kappa_deg=(4, 1 + up_deg))


def test_there_must_be_something_to_recentre(desk):
    assert "nothing to recentre" in desk.ask("recentre", {"x": 0.5, "y": 0.5})["error"]


def test_recentre_corrects_drift_and_every_place_counts_for_good(anna):
    home = anna.posture
    anna.posture = replace(home, x_mm=200)
    drift(anna, 3)
    anna.look(MIDDLE, 1)
    assert anna.state.in_place is False
    assert anna.ask_looking("recentre", MIDDLE)["data"]["shift"][1] > 0.07
    assert miss(anna.restart()) < 0.06
    anna.posture = home
    drift(anna, 0)
    assert miss(anna) < 0.06
    assert anna.state.in_place


@pytest.mark.parametrize("wrong", [{"target": (0.9, 0.5)}, {"target": MIDDLE, "stranger": True, "person": 2}])
def test_a_look_elsewhere_or_another_face_is_refused(anna, wrong):
    before = (anna.folder / "profiles/anna.json").read_bytes()
    assert anna.ask_looking("recentre", MIDDLE, lambda: anna.look(seconds=0.25, **wrong))["status"] == "error"
    assert miss(anna) < 0.05
    assert (anna.folder / "profiles/anna.json").read_bytes() == before


def test_undo_takes_back_the_recentre_and_what_was_learnt_since_even_after_a_restart(anna):
    before = anna.storage.read_profile("anna")
    anna.ask_looking("recentre", MIDDLE, lambda: anna.look((0.57, 0.5), 0.25))
    assert miss(anna) > 0.05
    assert anna.dwells()
    assert anna.restart().state.undo == ("recentre",)
    assert anna.ok("recentre/undo") == {"profile": "anna", "saved": True}
    assert (anna.storage.read_profile("anna"), anna.state.undo) == (before, ())
    assert miss(anna) < 0.04


def by_zone(desk):
    desk.ok(
        "zones/set", zones=[{"name": "r", "x": 0, "y": -1, "width": 0.35, "height": 3, "role": "recentre"}]
    )
    desk.look(MIDDLE, 1)
    desk.look(YES, 1.5)


def test_the_person_recentres_alone_from_far_off(anna):
    drift(anna, 9)
    assert miss(anna) > 0.25
    by_zone(anna)
    run = anna.state.run
    assert run.kind == "recentre"
    anna.look((run.x, run.y), 3.5)
    assert (anna.state.run, anna.state.notice.code) == (None, "recentred")
    assert miss(anna) < 0.06
    assert anna.take("long_blink") == []


def test_head_pointing_is_recentred_with_no_calibration(desk):
    desk.ok("profile/set", pointer="head")
    desk.look(MIDDLE, 2)
    desk.posture = replace(desk.posture, yaw_deg=6)
    assert desk.look(MIDDLE, 1).x > 0.6
    desk.ask_looking("recentre", MIDDLE)
    assert miss(desk, MIDDLE) < 0.05
    desk.ok("recentre/undo")


def test_what_selections_teach_is_written_seldom_and_kept(anna, monkeypatch):
    writes, write = [], anna.storage.write_profile
    monkeypatch.setattr(anna.storage, "write_profile", lambda *it: (writes.append(it), write(*it)))
    assert all(anna.dwells() for _ in range(5))
    assert (writes, anna.state.saved) == ([], True)
    anna.no_frames(600)
    assert len(writes) == 1
    assert anna.dwells()
    assert len(anna.restart().storage.read_profile("anna").learnt.hits) == 6


@pytest.mark.parametrize("then", [(0.42, 0.5), (0.42, 0.83), (0.17, 0.83)])
def test_eyes_that_read_the_recentre_zone_and_move_on_shift_nothing(anna, then):
    zone = {"name": "r", "x": 0.045, "y": 0.33, "width": 0.25, "height": 0.33, "role": "recentre"}
    anna.ok("zones/set", zones=[zone])
    anna.look(MIDDLE, 1)
    anna.look(YES, 1.3)
    anna.look(then, 5)
    assert (anna.state.notice.code, anna.state.undo) == ("not_recentred", ())
    assert miss(anna) < 0.05


def test_many_recentres_in_bed_leave_the_chair_as_their_place(anna):
    bed, chair = anna.posture, replace(anna.posture, x_mm=200)
    for posture in (chair, *[bed] * 6, chair):
        anna.leave(3)
        anna.posture = posture
        anna.look(MIDDLE, 1.5)
        in_place = anna.state.in_place
        anna.ask_looking("recentre", MIDDLE)
    assert in_place


def test_one_dot_that_was_not_looked_at_is_not_added_to_a_good_profile(anna):
    anna.ok("calibration/run", profile="anna", targets=1)
    anna.follow(gaze=lambda _: (0.85, 0.5))
    body = {"candidate": anna.state.candidate.id, "profile": "anna", "how": "add"}
    assert "far from the target" in anna.ask("calibration/accept", body)["error"]
    assert miss(anna) < 0.05


@pytest.mark.parametrize(("off_s", "kept"), [(60, True), (12 * 3600, False)])
def test_drift_goes_on_fading_while_the_device_is_off(anna, off_s, kept):
    anna.ok("zones/set", zones=[{"name": "b", "x": 0.35, "y": 0.3, "width": 0.3, "height": 0.4}])
    drift(anna, 3)
    for _ in range(6):
        anna.look((0.1, 0.5), 1)
        anna.look(MIDDLE, 1.6)
    anna.ok("zones/set", zones=[])
    anna.take_in(anna.device.close())
    os.utime(anna.folder / "profiles/anna.json", (time.time() - off_s,) * 2)
    drift(anna, 0)
    assert (miss(anna.boot()) > 0.05) == kept


def test_a_drift_larger_than_the_recentre_zone_asks_for_a_check(anna):
    anna.ask_looking("recentre", MIDDLE)
    zone = {"name": "r", "x": 0.4, "y": 0.4, "width": 0.2, "height": 0.2, "role": "recentre"}
    anna.ok("zones/set", zones=[zone])
    drift(anna, 6)
    anna.look((0.1, 0.5), 1)
    anna.look((0.5, 1 - anna.look(MIDDLE, 0.6).y), 1.4)
    anna.look(MIDDLE, 4)
    assert (anna.state.notice.code, anna.state.offer_check) == ("not_recentred", True)
