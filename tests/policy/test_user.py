"""Who is the user, on recorded tracks. `python -m bench faces DATA --record` records them again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.faces.user import faults, load, replay
from bench.faces.user_stories import STORIES
from edge.policy import user, user_choice
from edge.policy.user import Expected
from edge.policy.user_choice import UserChoice
from edge.sample import Sample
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


def track(person, spot, first_s, time_s, moves=True):
    place = Place(complex(*spot[:2]), spot[2]).in_shares(640, 480)
    sample = Sample(time_s, 640, 480, "tracking", track_id=person, person=person)
    return Track(sample, place, place, first_s, moves, False, False, False)


@given(
    st.lists(
        st.tuples(st.lists(st.tuples(st.sampled_from(SPOTS), st.booleans()), max_size=3), st.integers(1, 40))
    ),
    st.sampled_from([Expected(), Expected(named=True), Expected(places=(HOME,), named=True)]),
)
def test_whoever_came_and_went_someone_who_sits_alone_in_the_users_place_soon_has_the_device(
    scenes, expected
):
    choice, start_s, person = UserChoice(expected), 0, 0
    for cast, seconds in [*scenes, ([(HOME, True)], 4)]:
        for half in range(2 * seconds):
            time_s = start_s + half / 2
            tracks = [
                track(person + n, spot, start_s, time_s, moves) for n, (spot, moves) in enumerate(cast, 1)
            ]
            choice.choose(tracks, time_s)
        start_s, person = start_s + seconds, person + len(cast)
    assert choice.user.track.sample.person == person
