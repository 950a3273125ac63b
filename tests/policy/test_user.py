"""Who is the user, on recorded tracks. `python -m bench faces DATA --record` records them again."""

from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.faces.user import faults, load, replay
from bench.faces.user_stories import STORIES
from edge.policy import user, user_choice
from edge.policy.user import Expected
from edge.policy.user_choice import UserChoice
from edge.protocol.preferences import Preferences
from edge.sample import Head, Sample
from edge.vision.place import Place
from edge.vision.track import Track

HOME = (190, 230, 64)
SPOTS = [HOME, (190, 230, 90), (470, 230, 64), (470, 230, 90), (470, 230, 30)]


def faults_in(name):
    return list(faults(STORIES[name], replay(STORIES[name], load()[name])))


@pytest.mark.parametrize("name", STORIES)
def test_story(name):
    assert faults_in(name) == []


@pytest.mark.parametrize("rule", user.RULES, ids=lambda rule: rule.reason)
def test_each_rule_is_needed_by_a_story(rule, monkeypatch):
    monkeypatch.setattr(user_choice, "RULES", [other for other in user.RULES if other is not rule])
    assert any("wrong user" in fault for name in STORIES for fault in faults_in(name))


def choosing(expected):
    choice = UserChoice()
    choice.expect(expected, (640, 480), 0)
    return choice


def track(person, spot, first_s, time_s, moves=True):
    place = Place(complex(*spot[:2]), spot[2]).in_shares(640, 480)
    sample = Sample(time_s, 640, 480, "tracking", track_id=person, person=person)
    return Track(sample, place, place, first_s, moves, False, False, False)


def reasons(expected, *stays):
    """Each stay is a person, a spot, and from when to when. Returns each handover's person and reason."""
    choice, handovers = choosing(expected), []
    for time_s in (tick / 10 for tick in range(10 * stays[-1][3])):
        choice.choose([track(who, spot, a, time_s) for who, spot, a, b in stays if a <= time_s < b], time_s)
        handovers.append((choice.user.track.sample.person, choice.user.reason))
    return [handover for handover, _ in groupby(handovers)]


def test_a_face_of_unsure_likeness_has_a_named_users_device_only_until_they_are_back():
    stays = (1, HOME, 0, 2), (2, SPOTS[2], 3, 12), (1, HOME, 10, 12)
    assert reasons(Expected(named=True), *stays) == [(1, "vacant"), (2, "vacant"), (1, "returned")]


def test_a_face_of_unsure_likeness_well_behind_a_named_users_place_waits_half_a_minute():
    for seconds, handovers in ((32, 1), (34, 2)):
        assert (
            len(reasons(Expected(named=True), (1, HOME, 0, 2), (2, (470, 230, 40), 3, seconds))) == handovers
        )


def test_a_user_who_has_slid_from_their_place_and_keeps_dead_still_is_no_picture():
    choice = choosing(Expected(places=(HOME,), named=True))
    choice.choose([track(1, HOME, 0, 0)], 0)
    for time_s in range(1, 5):
        choice.choose([track(1, SPOTS[2], 0, time_s, moves=False), track(2, SPOTS[1], 1, time_s)], time_s)
    assert (choice.user.track.sample.person, choice.user.rank) == (1, user.Rank.IN_PLACE)


@given(
    st.lists(
        st.tuples(
            st.lists(st.tuples(st.sampled_from(SPOTS), st.booleans()), max_size=3),
            st.sampled_from([1, 4, 32]),
        ),
        max_size=4,
    ),
    st.sampled_from([Expected(), Expected(named=True), Expected(places=(HOME,), named=True)]),
)
def test_whoever_came_and_went_someone_who_sits_alone_in_the_users_place_soon_has_the_device(
    scenes, expected
):
    choice, start_s, person = choosing(expected), 0, 0
    for cast, seconds in [*scenes, ([(HOME, True)], 4)]:
        for half in range(2 * seconds):
            time_s = start_s + half / 2
            tracks = [
                track(person + n, spot, start_s, time_s, moves) for n, (spot, moves) in enumerate(cast, 1)
            ]
            choice.choose(tracks, time_s)
        start_s, person = start_s + seconds, person + len(cast)
    assert choice.user.track.sample.person == person


@pytest.mark.parametrize(
    ("threshold", "pitch_deg", "claimed"), [(None, 0, False), (0.5, 0, True), (0.5, -15, False)]
)
def test_a_claim_goes_by_the_profiles_threshold_and_looks_down_make_none(threshold, pitch_deg, claimed):
    """The lids of the face that is left out come down six times, but never shut."""
    _, (first,) = load()["A poster was there first"][5]
    choice = choosing(Expected(Preferences(closure_threshold=threshold), named=True))
    choice.choose([track(1, HOME, 0, 0), track(2, SPOTS[2], 0, 0)], 0)
    for time_s in (tick / 15 for tick in range(1, 180)):
        low = time_s > 2 and time_s % 1.6 < 0.8
        eye = replace(first.sample.left, openness=0.3 if low else 0.9)
        sample = replace(
            first.sample, time_s=time_s, person=2, left=eye, right=eye, head=Head(0, pitch_deg * low, 0)
        )
        choice.choose([track(2, SPOTS[2], 0, time_s)._replace(sample=sample)], time_s)
    assert (choice.user.reason == "claim") == claimed
