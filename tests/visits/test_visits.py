"""Visits and presence: from made-up samples, and from pictures."""

from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.faces import people
from bench.faces.stage import Figure, demo_portrait, draw, film, track, visits_in, wall
from edge import Tracker
from edge.gaze.aim import Aim
from edge.gaze.settings import GazeSettings
from edge.policy.zones import Layout
from edge.protocol.events import Arrived, Departed
from edge.protocol.messages import Visit
from edge.protocol.zones import Zone
from edge.sample import Sample
from edge.visits.visits import Visits

HOUR = 1_700_002_800
HALVES = Layout((Zone("left", 0, 0, 0.5, 1), Zone("right", 0.5, 0, 0.5, 1)), revision=3)
NOBODY = Sample(0, 640, 480, "no_face")
LEFT, RIGHT, AWAY = 0.2 + 0.5j, 0.8 + 0.5j, 3 + 0.5j


@cache
def seen():
    return Tracker().process(draw(wall(), [Figure(demo_portrait(), 320, 240, 60)]), 0)


def face(person, **fields):
    return replace(seen(), person=person, **{"alive": True} | fields)


class Kiosk:
    def __init__(self):
        self.visits, self.news, self.time_s = Visits(GazeSettings()), [], 0.0

    def show(self, seconds, sample=NOBODY, point=LEFT, layout=HALVES, others=()):
        for _ in range(round(seconds * 10)):
            self.time_s = now = round(self.time_s + 0.1, 3)
            stamped = sample and replace(
                sample, time_s=now, others=tuple(replace(o, time_s=now) for o in others)
            )
            aim = Aim(point, calibrated=True)
            self.news += self.visits.step(stamped, now, HOUR + now, aim, layout)
        return self

    def told(self, *kinds):
        return [one for one in self.news if isinstance(one, kinds)]

    @property
    def comings(self):
        return [type(one) for one in self.told(Arrived, Departed)]


def test_a_visit_has_its_start_distance_attention_and_zones():
    kiosk = Kiosk().show(5).show(2, face(1)).show(1, face(1), RIGHT)
    assert (kiosk.visits.present, kiosk.visits.attending) == (True, True)
    kiosk.show(3, face(1), AWAY)
    assert (kiosk.visits.present, kiosk.visits.attending) == (True, False)
    (visit,) = kiosk.show(2.1).told(Visit)
    assert (visit.start, visit.duration_ms, visit.zones_revision) == (HOUR + 5, 5900, 3)
    assert visit.distance_mm == pytest.approx(560, abs=70)
    assert visit.attended_ms == pytest.approx(3400, abs=200)
    assert visit.zones == {"left": pytest.approx(1700, abs=100), "right": 1000}
    assert (kiosk.comings, kiosk.visits.present) == ([Arrived, Departed], False)


def test_zones_of_one_name_in_two_revisions_are_kept_apart():
    (visit,) = Kiosk().show(2, face(1)).show(1, face(1), layout=Layout(HALVES.zones, 4)).show(3).told(Visit)
    assert visit.zones_revision is None
    assert visit.by_revision == {3: {"left": visit.zones["left"] - 1000}, 4: {"left": 1000}}


@pytest.mark.parametrize("missing", [NOBODY, None], ids=["no face", "no frames"])
def test_a_short_absence_is_one_visit_and_counts_as_no_attention(missing):
    kiosk = Kiosk().show(2, face(1)).show(1.5, missing)
    assert (kiosk.visits.present, kiosk.visits.attending) == (True, False)
    (visit,) = kiosk.show(2, face(1)).show(2.1, missing).told(Visit)
    assert visit.attended_ms < 4000 < visit.duration_ms


def test_nobody_departs_while_a_face_may_yet_prove_to_be_theirs():
    kiosk = Kiosk().show(2, face(1)).show(1.5).show(0.6, face(None, stranger=True)).show(1, face(1))
    assert kiosk.comings == [Arrived]


def test_the_pointer_passes_on_with_a_departure_though_nobody_has_left():
    kiosk = Kiosk().show(2, face(1), others=[face(2)]).show(2, face(2), others=[face(1)])
    assert (kiosk.comings, kiosk.told(Visit)) == ([Arrived, Departed, Arrived], [])
    assert [visit.duration_ms for visit in kiosk.show(3.1).told(Visit)] == [3900, 3900]


def test_a_stranger_makes_a_visit_but_does_not_arrive():
    kiosk = Kiosk().show(2, face(2, stranger=True)).show(3.1)
    assert (kiosk.comings, len(kiosk.told(Visit))) == ([], 1)


def test_a_poster_makes_no_visit_and_is_not_present_for_long():
    kiosk = Kiosk().show(1, face(1, alive=None)).show(1, face(1, alive=False))
    assert (kiosk.visits.present, kiosk.show(4).told(Visit)) == (False, [])


def test_a_sight_from_before_a_pause_begins_no_visit_after_it():
    kiosk = Kiosk().show(2, face(1), others=[face(2)])
    kiosk.visits.interrupt()
    for time_s, seen_s in ((60, 2), (60.1, 60.1), (60.5, 60.5)):
        sample = replace(NOBODY, time_s=time_s, others=(face(2, time_s=seen_s),))
        kiosk.visits.step(sample, time_s, HOUR + time_s, None, HALVES)
    assert [visit.duration_ms for visit in kiosk.visits.interrupt()] == [400]


def test_a_stop_keeps_the_open_visits():
    news = Kiosk().show(2, face(1), others=[face(2)]).visits.close()
    assert sorted(type(one).__name__ for one in news) == ["Departed", "Visit", "Visit"]


def test_arrivals_and_departures_say_why():
    kiosk = Kiosk().show(1, face(1, reason="vacant")).show(1, face(2, reason="claim")).show(3)
    kiosk.show(1, face(2, reason="returned")).news += kiosk.visits.interrupt()
    reasons = [one.reason for one in kiosk.told(Arrived, Departed)]
    assert reasons == ["vacant", "claim", "claim", "left", "returned", "paused"]


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_visit_is_the_same_at_any_frame_rate(fps):
    counted = []
    visits = Visits(GazeSettings(), lambda *ended: counted.append(ended))
    for time_s in (seq / fps for seq in range(4 * fps + 1)):
        aim = Aim(LEFT if time_s < 3 else RIGHT, calibrated=True)
        visits.step(face(1, time_s=time_s), time_s, HOUR + time_s, aim, HALVES)
    visits.close()
    ((visit, cells_ms),) = counted
    assert visit.duration_ms == 4000
    assert visit.zones == pytest.approx({"left": 2700, "right": 1000}, abs=120)
    assert cells_ms == {4: visit.zones["left"], 7: visit.zones["right"]}


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0.1, 0.5, 1.9, 3.2]),
            st.lists(st.integers(1, 4), unique=True, max_size=3),
            st.booleans(),
            st.sampled_from([LEFT, AWAY, None]),
        ),
        max_size=8,
    )
)
def test_every_arrival_is_closed_and_the_times_add_up(scenes):
    kiosk = Kiosk()
    for seconds, persons, stranger, point in scenes:
        first = face(persons[0], stranger=stranger) if persons else None
        kiosk.show(seconds, first, point, others=[face(person) for person in persons[1:]])
    kiosk.news += kiosk.visits.close()
    assert kiosk.comings == [Arrived, Departed] * (len(kiosk.comings) // 2)
    for visit in kiosk.told(Visit):
        assert sum(visit.zones.values()) <= visit.attended_ms <= visit.duration_ms <= 1000 * kiosk.time_s


@pytest.mark.parametrize("story", [people.turning_away, people.poster, people.screen, people.eight_people])
def test_stories_in_pictures(story):
    script, seconds, due = story([demo_portrait()] * 8)
    assert len(visits_in(track(film(script, seconds, wall())))) == due


@pytest.mark.parametrize("cast", range(3))
def test_five_people_make_five_visits(shared_data, cast):
    assert people.played(shared_data, people.five_people, cast) == (5, 5)


@pytest.mark.parametrize(
    ("clip", "due"), [("three_people.gif", 3), ("two_people.gif", 2), ("head_turns.mp4", 1)]
)
def test_each_person_in_a_real_clip_makes_a_visit(shared_data, clip, due):
    assert len(visits_in(people.clip_samples(shared_data / "video" / clip))) == due
