"""Who is the user, in stories. Most give every part to the demo's face, so that likeness is no help."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.faces.stage import Figure, demo_portrait, film, london, track, wall
from edge import Tracker
from edge.demo.face import with_noise
from edge.sample import Expected

USER = Figure(demo_portrait(), 190, 230, 64)
BESIDE = replace(USER, x=470)
HOME = ((USER.x, USER.y, USER.size),)
PARTS = [
    (USER, True),
    (replace(USER, hidden=True), True),
    (replace(USER, size=90), True),
    (BESIDE, False),
    (BESIDE, True),
    (replace(BESIDE, size=90), True),
    (replace(BESIDE, size=36), True),
    (replace(BESIDE, size=40, on_screen=True), True),
]
"""Each figure, and whether it moves."""


def play(script, seconds, *, fps=15, **expected):
    tracker = Tracker(live=True)
    tracker.expect(Expected(**expected))
    return track(film(script, seconds, wall(), fps), tracker)


def during(samples, start_s, end_s=np.inf):
    chosen = [sample for sample in samples if start_s <= sample.time_s < end_s]
    assert chosen
    return chosen


def can_select(sample):
    return sample.status == "tracking" and not sample.stranger


def has_the_pointer(figure, samples):
    return all(can_select(sample) and figure.is_in(sample) for sample in samples)


def closing(figure, time_s, start_s, times=1):
    """Closures of 0.8 s, one every 1.6 s."""
    return replace(figure, shut=0 <= time_s - start_s < 1.6 * times and (time_s - start_s) % 1.6 < 0.8)


@pytest.mark.parametrize("expected", [{}, {"places": HOME, "named": True}], ids=["anyone", "named"])
def test_a_carer_who_leans_in_and_shuts_their_eyes_does_not_take_over(expected):
    carer = replace(BESIDE, size=90)
    samples = play(
        lambda t: [USER.swaying(t), *[closing(carer.swaying(t), t, 3, 3)] * (t > 1)], 8, **expected
    )
    assert has_the_pointer(USER, during(samples, 0.3))
    assert all(len(sample.others) == 1 and carer.is_in(sample.others[0]) for sample in during(samples, 2))


def test_a_carer_who_hides_the_user_is_a_stranger():
    def script(t):
        carer = replace(USER, x=float(np.interp(t, (1.5, 2.5, 7.5, 8.5), (480, 200, 200, 480))), size=90)
        return [USER.swaying(t), *[closing(carer.swaying(t), t, 5)] * (t > 0.5)]

    samples = play(script, 10, fps=30)
    assert not any(map(can_select, during(samples, 2.5, 7.5)))
    assert has_the_pointer(USER, during(samples, 9))


@pytest.mark.parametrize("scale", [0.8, 1.0])
@pytest.mark.parametrize("poster", [True, False], ids=["poster", "person"])
@pytest.mark.parametrize("hidden_s", [0.5, 6])
def test_the_user_is_back_at_once_after_their_eyes_were_hidden(scale, poster, hidden_s):
    other = replace(BESIDE, size=USER.size * scale)

    def script(t):
        user = replace(USER.swaying(t), hidden=2 < t < 2 + hidden_s)
        return [user, *[other if poster else other.swaying(t)] * (t > 0.5)]

    samples = play(script, 4.5 + hidden_s)
    assert not any(other.is_in(sample) for sample in during(samples, 0, 3.5))
    assert has_the_pointer(USER, during(samples, 3.5 + hidden_s))
    if poster:
        assert not any(other.is_in(sample) for sample in samples)


@pytest.mark.parametrize(("poster_size", "roll_deg", "within_s"), [(64, 0, 1.5), (40, 0, 3), (64, 90, 3)])
def test_a_face_that_never_moves_loses_to_one_that_does(poster_size, roll_deg, within_s):
    poster, user = replace(BESIDE, size=poster_size), replace(USER, roll_deg=roll_deg)
    samples = play(lambda t: [poster, *[user.swaying(t)] * (t > 2)], 3 + within_s)
    assert poster.is_in(during(samples, 1)[0])
    assert has_the_pointer(user, during(samples, 2 + within_s))


def test_a_poster_is_lifeless_until_the_end_and_a_blink_is_life():
    assert [sample.alive for sample in play(lambda t: [USER], 11, fps=6)[5::60]] == [None, False]
    assert play(lambda t: [replace(USER, shut=1 < t < 1.2)], 1.5)[-1].alive


@pytest.mark.parametrize("user_s", [0, 3], ids=["from the start", "after the user"])
def test_a_face_on_a_screen_never_has_the_pointer_and_gives_way_at_once(user_s):
    television = replace(BESIDE, size=40, on_screen=True)

    def script(t):
        return [closing(television.swaying(t), t, 7), *[USER.swaying(t)] * (not user_s <= t < 10)]

    samples = play(script, 12)
    assert not any(map(can_select, during(samples, user_s + 0.5, 10)))
    assert has_the_pointer(USER, during(samples, 11))


def test_a_face_far_behind_the_empty_chair_is_a_stranger_even_with_no_screen_to_be_seen():
    far = replace(BESIDE, size=32)
    samples = play(lambda t: [USER.swaying(t)] if t < 2 else [closing(far.swaying(t), t, 8)], 12)
    assert all(sample.stranger for sample in during(samples, 4))


def test_three_long_closures_claim_the_device_for_someone_who_was_taken_for_a_stranger():
    far = replace(BESIDE, size=34)
    samples = play(lambda t: [USER.swaying(t)] if t < 2 else [closing(far, t, 4, 3)], 9)
    assert not any(map(can_select, during(samples, 2.5, 7.5)))
    assert has_the_pointer(far, during(samples, 8.3))


def test_a_claim_makes_the_face_in_hand_the_users():
    far, tracker = replace(BESIDE, size=32), Tracker(live=True)
    frames = list(film(lambda t: [USER.swaying(t) if t < 2 else far.swaying(t)], 5, wall()))
    assert track(frames[:-1], tracker)[-1].stranger
    tracker.expect(Expected(claims=1))
    assert has_the_pointer(far, track(frames[-1:], tracker))


@pytest.mark.parametrize("expected", [{}, {"places": HOME, "named": True}], ids=["anyone", "named"])
def test_the_user_keeps_the_pointer_as_they_slump_and_lean_back_with_a_carer_in_their_place(expected):
    def script(t):
        share = np.clip((t - 1.5) / 2, 0, 1)
        user = replace(USER, x=USER.x + 280 * share, y=USER.y + 90 * share, size=64 / (1 + 0.4 * share))
        return [replace(user, roll_deg=25 * share).swaying(t), *[USER.swaying(t)] * (t > 4)]

    samples = during(play(script, 8, fps=30, **expected), 0.3)
    assert all(map(can_select, samples))
    assert {sample.person for sample in samples} == {1}


@pytest.mark.parametrize("expected", [{}, {"places": HOME, "named": True}], ids=["anyone", "named"])
@pytest.mark.parametrize("away_s", [1.5, 8])
def test_the_user_leaves_and_comes_back_further_off_in_other_light(expected, away_s):
    back = replace(USER, x=260, y=260, size=46)
    dusk = np.linspace(0.2, 0.6, 640)
    frames = film(
        lambda t: [USER.swaying(t)] if t < 2 else [back.swaying(t)] * (t > 2 + away_s), 4 + away_s, wall()
    )
    tracker = Tracker(live=True)
    tracker.expect(Expected(**expected))
    samples = track(
        ((image if t < 2 else (image * dusk).astype(np.uint8), t) for image, t in frames), tracker
    )
    assert has_the_pointer(back, during(samples, 3 + away_s))
    # Unless the device is one person's, their likeness has ended with their visit.
    assert (samples[-1].person == 1) == (away_s < 3 or bool(expected))


def test_the_user_at_their_known_place_is_chosen_over_a_nearer_face():
    samples = play(lambda t: [USER, replace(BESIDE, size=90).swaying(t)], 6, places=HOME, named=True)
    assert has_the_pointer(USER, during(samples, 0.3))


@pytest.mark.parametrize("places", [HOME, ()], ids=["calibrated", "switch only"])
def test_a_carer_who_sets_the_device_up_before_the_user_is_there_does_not_keep_it(places):
    tracker = Tracker(live=True)
    frames = list(film(lambda t: [*[BESIDE.swaying(t)] * (t < 5), *[USER.swaying(t)] * (t > 2)], 10, wall()))
    track(frames[:15], tracker)
    tracker.expect(Expected(places=places, named=True, claims=1))
    assert has_the_pointer(USER, during(track(frames[15:], tracker), 4.5 if places else 9.2))


def test_a_photograph_of_a_named_user_is_not_taken_for_them_while_they_are_away():
    samples = play(
        lambda t: [BESIDE] * (t > 6) + [USER.swaying(t)] * (not 2 < t < 10), 12, places=HOME, named=True
    )
    assert not any(sample.alive for sample in during(samples, 6.5, 10))
    assert has_the_pointer(USER, during(samples, 11.5))


def test_a_visitor_who_waited_behind_has_the_pointer_once_they_step_up():
    def script(t):
        share = np.clip(t - 3.5, 0, 1)
        second = replace(USER, x=470 - 280 * share, size=36 + 28 * share).swaying(t)
        return [*[second] * (t > 0.5), *[USER.swaying(t)] * (t < 3)]

    samples = play(script, 6, fps=30)
    assert has_the_pointer(USER, during(samples, 5.2))
    assert (during(samples, 2)[0].person, samples[-1].person) == (1, 2)


def test_someone_who_steps_up_takes_over_from_a_passer_by_far_off():
    samples = play(lambda t: [replace(BESIDE, size=30).swaying(t), *[USER.swaying(t)] * (t > 2)], 5)
    assert has_the_pointer(USER, during(samples, 4))


@pytest.mark.parametrize("gap_s", [0, 1.2])
@pytest.mark.parametrize("named", [False, True])
def test_another_face_in_the_same_chair_is_a_kiosks_next_visitor_or_a_named_users_carer(
    shared_data, gap_s, named
):
    first, second = (replace(USER, portrait=portrait) for portrait in london(shared_data)[2:4])

    def script(t):
        return [second.swaying(t)] * (t >= 2 + gap_s) if 2 <= t < 9 else [first.swaying(t)]

    samples = play(script, 11, places=HOME, named=named)
    assert {can_select(sample) for sample in during(samples, 4.5, 9)} == {not named}
    assert 1 not in {sample.person for sample in during(samples, 3, 9)}
    assert samples[-1].person == (1 if named else 3)


@settings(max_examples=12)
@given(
    st.lists(st.lists(st.sampled_from(PARTS), max_size=2, unique_by=lambda part: part[0].x), max_size=4),
    st.booleans(),
)
def test_whoever_came_and_went_the_user_back_in_their_place_soon_has_the_pointer(scenes, named):
    def script(t):
        cast = [[(USER, True)], *scenes][int(t / 3)] if t < end_s else [(USER, True)]
        return [figure.swaying(t) if lively else figure for figure, lively in cast]

    end_s = 3 * (1 + len(scenes))
    samples = play(script, end_s + 5, fps=10, places=HOME * named, named=named)
    assert has_the_pointer(USER, during(samples, end_s + 4.5))


def test_a_long_pause_does_not_make_a_still_user_a_picture():
    tracker = Tracker(live=True)
    image, _ = (frames := list(film(lambda t: [USER.swaying(t)], 2, wall())))[-1]
    track(frames, tracker)
    sample = tracker.process(image, 600)
    assert (sample.alive, sample.person, sample.stranger) == (True, 1, False)


def test_a_wall_of_posters_leaves_room_for_the_user():
    posters = [replace(USER, x=65 + 128 * (n % 5), y=70 + 340 * (n // 5), size=30) for n in range(10)]
    samples = play(lambda t: [*posters, *[USER.swaying(t)] * (t > 3)], 8)
    assert max(len(sample.others) for sample in samples) == 7
    assert has_the_pointer(USER, during(samples, 7))


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("closures", "within_s"), [(0, 16), (3, 9.5)])
def test_a_user_who_sat_behind_the_carer_who_switched_on_gets_the_device(named, closures, within_s):
    carer = replace(BESIDE, x=450, size=105)

    def script(t):
        return [closing(USER.swaying(t), t, 8, closures), *[carer.swaying(t)] * (t < 4)]

    frames = list(film(script, 4.5 + within_s, wall(), 10))
    tracker = Tracker()
    tracker.expect(Expected(named=named))
    samples = track(frames, tracker)
    assert carer.is_in(samples[20])
    assert has_the_pointer(USER, during(samples, 4 + within_s))


def test_a_lit_patch_in_a_dark_room_is_no_screen():
    room = np.full((480, 640), 15, np.uint8)
    room[90:400, 50:330] = 150
    assert has_the_pointer(USER, during(track(film(lambda t: [USER.swaying(t)], 2, room)), 0.3))


def test_a_face_at_the_users_known_place_is_on_no_screen():
    framed = replace(USER, x=320, on_screen=True)
    assert play(lambda t: [framed.swaying(t)], 2)[-1].stranger
    assert not play(lambda t: [framed.swaying(t)], 2, places=((320, 230, 64),))[-1].stranger


def test_a_user_who_lies_dead_still_in_their_place_does_not_lose_it_to_a_carer():
    samples = play(lambda t: [USER, BESIDE.swaying(t)], 12, fps=6, places=HOME, named=True)
    assert has_the_pointer(USER, during(samples, 0.3))


def test_winks_claim_the_device_for_someone_who_can_close_only_one_eye():
    far = replace(BESIDE, size=34)
    blinks = film(lambda t: [USER.swaying(t)] if t < 2 else [closing(far, t, 4, 3)], 9, wall())
    stares = film(lambda t: [USER.swaying(t)] if t < 2 else [far], 9, wall())
    winks = (
        (np.hstack([stare[:, : far.x], blink[:, far.x :]]), t)
        for (blink, t), (stare, _) in zip(blinks, stares, strict=True)
    )
    assert has_the_pointer(far, during(track(winks), 8.3))


def test_a_light_on_every_other_frame_does_not_break_the_track():
    frames = film(lambda t: [USER], 2, wall(), 30)
    samples = track(
        (image // (100 if seq % 2 and seq > 9 else 1), t) for seq, (image, t) in enumerate(frames)
    )
    assert {sample.track_id for sample in samples[10::2]} == {1}


@pytest.mark.parametrize("options", [{}, {"refine": False}])
def test_a_repeated_frame_is_tracked_and_marked(options):
    opened, shut = (next(film(lambda t, s=s: [replace(USER, shut=s)], 1, wall()))[0] for s in (False, True))
    images = [opened, opened.copy(), shut, shut, with_noise(shut, 1), wall(), wall()]
    samples = track(((image, seq / 30) for seq, image in enumerate(images)), Tracker(**options))
    assert [sample.repeated for sample in samples] == [False, True, False, True, False, False, True]
    assert can_select(samples[1])


@pytest.mark.parametrize("named", [False, True])
def test_three_long_closures_win_the_device_from_a_carer_who_stays_in_view(named):
    def script(t):
        return [BESIDE.swaying(t), *[closing(USER.swaying(t), t, 6, 3)] * (t > 2)]

    samples = play(script, 12, fps=10, named=named)
    assert has_the_pointer(BESIDE, during(samples, 3, 6))
    assert has_the_pointer(USER, during(samples, 11))


def test_a_carer_who_sat_in_the_users_place_and_moved_aside_gives_it_back(shared_data):
    carer = Figure(london(shared_data)[3], USER.x + 30, USER.y - 10, 60)

    def script(t):
        aside = replace(carer, x=carer.x + 130 * min(max(t - 40, 0), 2))
        return [USER.swaying(t)] * (t < 3 or t > 44) + [aside.swaying(t)] * (t > 7)

    samples = play(script, 49, fps=10, named=True, places=HOME)
    assert can_select(during(samples, 43, 44)[0])
    assert has_the_pointer(USER, during(samples, 47))


@pytest.mark.parametrize("known", [{"places": ((USER.x, USER.y - 170, USER.size),)}, {"dwells": 1}])
def test_a_visitors_slow_blinks_take_nothing_from_a_user_who_has_slid_or_has_dwelt(known):
    tracker = Tracker(live=True)
    frames = list(
        film(lambda t: [USER.swaying(t), *[closing(BESIDE.swaying(t), t, 5, 3)] * (t > 2)], 11, wall(), 10)
    )
    track(frames[:10], tracker)
    tracker.expect(Expected(named=True, **known))
    assert has_the_pointer(USER, [tracker.process(*frame) for frame in frames[10:]])
