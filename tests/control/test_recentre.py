import math
from dataclasses import replace

import pytest

from tests.control.desk import MIDDLE, YES


def miss(desk, target=(0.6, 0.5)):
    point = desk.look(target, 1.5)
    return math.dist((point.x, point.y), target)


def drift(desk, up_deg):
    desk.person.anatomy = replace(desk.person.anatomy, kappa_deg=(4, 1 + up_deg))


def test_there_must_be_something_to_recentre(desk):
    for name, body in (("recentre", {"x": 0.5, "y": 0.5}), ("recentre/run", {})):
        assert "nothing to recentre" in desk.ask(name, body)["error"]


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


def by_gesture(desk):
    aside = (-0.7, 0.5)
    desk.look(aside, 0.6)
    for seconds in (0.2, 0.2, 0.2, 1):
        desk.look(aside, seconds, lids=(0, 0))
        desk.look(aside, 0.3)
    desk.look(MIDDLE, 0.7)


@pytest.mark.parametrize("asks", [by_zone, by_gesture])
def test_the_person_recentres_alone_from_far_off(anna, asks):
    drift(anna, 9)
    assert miss(anna) > 0.25
    asks(anna)
    run = anna.state.run
    assert run.kind == "recentre"
    anna.look((run.x, run.y), 3.5)
    assert (anna.state.run, anna.state.notice.code) == (None, "recentred")
    assert miss(anna) < 0.06
    assert anna.take("long_blink") == []


def test_a_recentre_that_sees_no_look_ends_by_itself(anna):
    anna.ok("recentre/run")
    anna.leave(6)
    assert (anna.state.run, anna.state.notice.code) == (None, "not_recentred")
    assert anna.dwells()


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
