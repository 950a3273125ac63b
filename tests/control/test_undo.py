"""Undo touches one person's calibration, and can itself be taken back."""

from dataclasses import replace

import pytest


def errors(desk):
    return {it.name: it.error for it in desk.state.people}


@pytest.fixture
def both(anna):
    """Anna has been calibrated again, and Ben after her, twice. Gives each one's earlier error."""
    earlier = errors(anna)
    anna.person.anatomy = replace(anna.person.anatomy, kappa_deg=(1, 4))
    anna.calibrate(profile="anna")
    anna.calibrate(profile="ben")
    earlier["ben"] = errors(anna)["ben"]
    anna.calibrate(profile="ben")
    assert not earlier.items() & errors(anna).items()
    return earlier


def test_undo_touches_only_the_person_named_and_can_be_redone(anna, both):
    later = errors(anna)
    anna.ok("profile/undo", profile="anna")
    assert (errors(anna), anna.state.profile) == (later | {"anna": both["anna"]}, "ben")
    assert [it.undo for it in anna.state.people] == ["redo", "undo"]
    assert anna.ask("profile/undo", {"profile": "anna"})["code"] == "gone"
    anna.ok("profile/undo", profile="anna", redo=True)
    assert errors(anna) == errors(anna.restart()) == later


def test_with_no_name_it_is_the_profile_in_use(anna, both):
    later = errors(anna)
    anna.ok("profile/undo")
    assert errors(anna) == later | {"ben": both["ben"]}
    assert (anna.state.calibration_error, anna.state.undo) == (both["ben"], ())


def test_a_nameless_result_does_not_undo_the_profile_beneath_it(anna, both):
    later = errors(anna)
    anna.calibrate()
    assert anna.state.undo == ()
    assert anna.ask("profile/undo")["code"] == "gone"
    assert errors(anna) == later


def test_settings_that_were_changed_since_stay(anna, both):
    anna.ok("profile/set", profile="anna", dwell_ms=2500, labels=["Tea"])
    anna.ok("profile/undo", profile="anna")
    anna.ok("profile/select", profile="anna")
    assert (anna.state.preferences.dwell_ms, anna.state.labels) == (2500, ("Tea",))


def test_a_deleted_profile_comes_back_into_use(anna):
    error = anna.state.calibration_error
    anna.ok("profile/delete", profile="anna")
    assert (anna.state.people, anna.state.deleted) == ((), ("anna",))
    anna.ok("profile/undo", profile="anna")
    for state in (anna.state, anna.restart().state):
        assert (state.profile, state.calibration_error, state.deleted) == ("anna", error, ())
