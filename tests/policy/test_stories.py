"""Recorded tracks through the pointer and the policy. Those of real clips skip without the data."""

from statistics import median

import pytest

from bench.selection import clips
from bench.selection.acts import FPS, MEANT, SHOWN, UNMEANT
from bench.selection.tracks import joined, load, thinned
from edge.policy.showing import as_shown
from edge.protocol.preferences import Preferences
from tests.policy.record_tracks import RECORDED

BLINK = Preferences(select_by="blink")
rates = pytest.mark.parametrize("fps", clips.RATES)


def story(*acts, fps=FPS):
    return list(thinned(joined([load(RECORDED)[act] for act in acts], FPS), fps))


def clicks(samples, preferences=BLINK):
    return len(clips.player(preferences).play(samples).selections)


@rates
@pytest.mark.parametrize("act", UNMEANT)
def test_an_everyday_act_asks_for_nothing_however_often(act, fps):
    assert clips.asked(story(*[act] * 6, fps=fps)).total() == 0


@rates
@pytest.mark.parametrize("act", UNMEANT)
def test_nor_does_it_select_for_someone_who_selects_by_blink(act, fps):
    assert clicks(story(act, act, fps=fps)) == 0


@rates
@pytest.mark.parametrize("act", [act for act in MEANT if act != "hold"])
def test_a_deliberate_closure_either_selects_or_counts_toward_a_call(act, fps):
    samples = story(*[act] * 5, fps=fps)
    by_blink, by_default = clips.player(BLINK).play(samples), clips.asked(samples)
    assert (len(by_blink.selections), by_blink.calls) == (5, 0)
    assert (by_default["selections"], by_default["calls"], by_default["claims"]) == (0, 1, 1)


@rates
@pytest.mark.parametrize("select_by", ["dwell", "blink"])
def test_three_holds_call(select_by, fps):
    played = clips.player(Preferences(select_by=select_by)).play(story(*["hold"] * 3, fps=fps))
    assert (played.selections, played.calls) == ([], 1)


@rates
def test_a_closure_straight_after_a_blink_selects(fps):
    blink, closure = (load(RECORDED)[act] for act in ("blink", "closure"))
    assert clicks(thinned(joined([blink[:-7], closure[13:]], FPS), fps)) == 1


@pytest.mark.parametrize(("act", "count"), [("squint, chin up", 0), ("closure, low lids", 1)])
def test_narrow_eyes_select_only_when_their_lids_meet(act, count):
    assert clicks(story(act)) == count


@pytest.mark.xfail(strict=True, reason="the tracker reads these eyes as shut, and the head keeps still")
@pytest.mark.parametrize(
    "act", ["squint, infrared", "look far down, infrared", "lids sink in 0.6 s, low lids"]
)
def test_nor_does_an_everyday_act_call_where_the_lids_are_hard_to_read(act):
    assert clips.asked(story(*[act] * 6)).total() == 0


def test_a_wink_with_a_turn_of_the_head_selects_for_someone_who_uses_that_eye():
    assert [clicks(story("wink"), Preferences(select_by="blink", eye=eye)) for eye in ("left", "auto")] == [
        1,
        0,
    ]


@pytest.mark.parametrize(("act", "count"), [("blink", 1), ("squint", 0)])
def test_lids_that_fall_and_stay_low_have_not_blinked(act, count):
    events = clips.player(Preferences(long_blink_min_ms=700)).play(story(act)).events
    assert sum(event.event_type == "blink" for _, event in events) == count


@rates
@pytest.mark.parametrize("act", SHOWN)
def test_an_unusual_closure_selects_and_calls_once_it_has_been_shown(act, fps):
    thrice, down = story(*[act] * 3, fps=fps), story("look at the bottom edge", fps=fps)
    own = as_shown(BLINK, thrice, story(*[act] * 3, "look at the bottom edge", fps=fps)[len(thrice) :])
    assert (clicks(thrice), clicks(thrice, own), clicks(down, own), clicks(story("blink"), own)) == (
        0,
        3,
        0,
        0,
    )
    assert clips.player(own, select_by="dwell").play(story(*[act] * 5, fps=fps)).calls == 1


def test_an_ordinary_closure_that_is_shown_sets_only_its_length():
    own = as_shown(Preferences(closure_threshold=0.4, closure_head_deg=30), story(*["closure"] * 3), [])
    assert own == Preferences(long_blink_min_ms=own.long_blink_min_ms)
    assert 600 <= own.long_blink_min_ms <= 750


@pytest.mark.parametrize(
    ("closing", "down", "outcome"),
    [
        ("half closure", "look far down", "alike"),
        ("closure with a nod", "cough", "alike"),
        ("blink", "blink", "unseen"),
    ],
)
def test_showing_says_what_cannot_be_told_apart(closing, down, outcome):
    thrice = story(*[closing] * 3)
    assert as_shown(BLINK, thrice, story(*[closing] * 3, down)[len(thrice) :]) == outcome


@pytest.fixture(scope="module")
def real(shared_data):
    def clip(name):
        if not (shared_data / "closures").exists():
            pytest.skip("needs the clips of closures.json")
        return clips.labelled(shared_data, name)[0]

    return clip


def looped(clip, *spans, times=1):
    fps = 1 / median(b.time_s - a.time_s for a, b in zip(clip.track, clip.track[1:], strict=False))
    return list(joined([[clip.track[frame] for span in spans for frame in span]] * times, fps))


@rates
@pytest.mark.parametrize(
    "name", ["blinks.mp4", "Admiral.gif", "d3.mp4", "d14.mp4", "sleepy.mp4", "talking_face.webm"]
)
def test_by_blink_each_real_deliberate_closure_selects_and_nothing_else(real, name, fps):
    clip = real(name)
    for label in clip.labels:
        assert set(clips.selected(clip, label, fps)) == {label in clips.MEANT}, label
    assert clips.asked(thinned(clip.track, fps)).total() == 0


def test_a_real_closure_just_after_an_ordinary_blink_selects(real):
    assert clicks(looped(real("blinks.mp4"), range(200, 295), range(316, 346))) == 2


@pytest.mark.parametrize("eye", ["left", "right"])
def test_a_real_wink_selects_once_that_eye_is_chosen(real, eye):
    assert clicks(real("d3.mp4").track[:70], Preferences(select_by="blink", eye=eye)) == 1


def test_someone_who_has_shown_a_nod_still_makes_short_blinks_freely(real):
    clip = real("Admiral.gif")
    assert clicks(looped(clip, range(len(clip.track)), times=2), clips.shown_in(clip, "deliberate_long")) == 6


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("talking_face.webm", [range(210, 295)]),
        ("sleepy.mp4", [range(70), range(69, -1, -1)]),
        ("d3.mp4", [range(90, 270)]),
        ("d14.mp4", [range(110, 220)]),
    ],
)
def test_a_real_look_down_or_yawn_asks_for_nothing_however_often(real, name, spans):
    assert clips.asked(looped(real(name), *spans, times=6)).total() == 0
