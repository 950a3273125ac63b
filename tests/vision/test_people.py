"""Pictures in, samples out, with people who come and go. The policy's own stories play on recorded tracks."""

from dataclasses import replace
from itertools import takewhile

import cv2
import numpy as np
import pytest

from bench.faces.stage import Figure, draw, film, london, track, visits_in, wall
from bench.faces.user_stories import BESIDE, CALIBRATED, NAMED, SHARED, TELEVISION, USER, between
from edge import Tracker
from edge.demo.face import pose_at, render, with_noise
from edge.sources.files import read_video


def follow(frames, expected=SHARED):
    tracker = Tracker(live=True)
    tracker.expect(expected)
    return track(frames, tracker)


def play(script, seconds, expected=SHARED, fps=15):
    return follow(film(script, seconds, wall(), fps), expected)


def during(samples, start_s, end_s=np.inf):
    chosen = [sample for sample in samples if start_s <= sample.time_s < end_s]
    assert chosen
    return chosen


def is_user(figure, samples):
    return all(not sample.stranger and figure.is_in(sample) for sample in samples)


def test_a_second_face_is_among_the_others_and_a_stranger_once_the_user_has_gone():
    samples = play(lambda t: [*[USER.swaying(t)] * (t < 3), *[BESIDE.swaying(t)] * (t > 1)], 6)
    assert is_user(USER, during(samples, 0, 3))
    assert all(len(it.others) == 1 and BESIDE.is_in(it.others[0]) for it in during(samples, 2, 3))
    assert all(it.stranger and it.reason is None and BESIDE.is_in(it) for it in during(samples, 5))


def test_a_poster_is_lifeless_in_the_end_and_a_blink_is_life():
    assert [sample.alive for sample in play(lambda t: [USER], 11, fps=6)[5::60]] == [None, False]
    assert play(lambda t: [replace(USER, shut=1 < t < 1.2)], 1.5)[-1].alive


def test_a_user_who_is_dead_still_in_their_own_place_is_never_a_picture():
    assert {sample.alive for sample in play(lambda t: [USER], 12, CALIBRATED, fps=6)} == {True}


def test_a_long_pause_does_not_make_a_still_user_a_picture():
    frames = list(film(lambda t: [USER.swaying(t)], 2, wall()))
    sample = follow([*frames, (frames[-1][0], 600)])[-1]
    assert (sample.alive, sample.person, sample.stranger) == (True, 1, False)


def test_a_face_on_a_screen_is_a_lifeless_stranger_but_at_the_users_own_place():
    sample = play(lambda t: [TELEVISION.swaying(t)], 2)[-1]
    assert (sample.stranger, sample.alive) == (True, False)
    there = CALIBRATED._replace(places=((TELEVISION.x, TELEVISION.y, TELEVISION.size),))
    assert is_user(TELEVISION, play(lambda t: [TELEVISION], 1, there))


def test_a_lit_patch_in_a_dark_room_is_no_screen():
    room = np.full((480, 640), 15, np.uint8)
    room[90:400, 50:330] = 150
    assert is_user(USER, during(track(film(lambda t: [USER.swaying(t)], 2, room)), 0.3))


def test_a_wall_of_posters_leaves_room_for_the_user():
    posters = [replace(USER, x=65 + 128 * (n % 5), y=70 + 340 * (n // 5), size=30) for n in range(10)]
    samples = play(lambda t: [*posters, *[USER.swaying(t)] * (t > 3)], 8)
    assert max(len(sample.others) for sample in samples) == 7
    assert is_user(USER, during(samples, 7))


def test_a_user_on_their_side_is_found_beside_a_carer_who_was_there_first():
    lying = replace(USER, roll_deg=90)
    samples = play(lambda t: [BESIDE.swaying(t), *[lying.swaying(t)] * (t > 2)], 6, CALIBRATED)
    assert is_user(lying, during(samples, 5.5))


@pytest.mark.parametrize("expected", [SHARED, CALIBRATED], ids=["shared", "named"])
@pytest.mark.parametrize("away_s", [1.5, 8])
def test_the_user_leaves_and_comes_back_further_off_in_other_light(expected, away_s):
    back, dusk = replace(USER, x=260, y=260, size=46), np.linspace(0.2, 0.6, 640)
    frames = film(
        lambda t: [USER.swaying(t)] if t < 2 else [back.swaying(t)] * (t > 2 + away_s), 4 + away_s, wall()
    )
    samples = follow(
        ((image if t < 2 else (image * dusk).astype(np.uint8), t) for image, t in frames), expected
    )
    assert is_user(back, during(samples, 3 + away_s))
    # Unless the device is one person's, their likeness has ended with their visit.
    assert (samples[-1].person == 1) == (away_s < 3 or expected.named)


@pytest.mark.parametrize("expected", [SHARED, CALIBRATED], ids=["shared", "named"])
def test_another_face_in_the_same_chair_is_another_person(shared_data, expected):
    first, second = (replace(USER, portrait=portrait) for portrait in london(shared_data)[2:4])

    def script(t):
        return [second.swaying(t)] * (3.2 <= t < 7.8) if 2 <= t < 9 else [first.swaying(t)]

    samples = play(script, 11, expected)
    assert {sample.stranger for sample in during(samples, 4.5, 7.8)} == {expected.named}
    assert 1 not in {sample.person for sample in during(samples, 3, 9)}
    assert samples[-1].person == (1 if expected.named else 3)


@pytest.mark.parametrize("size_wh", [(320, 240), (1280, 960)])
def test_a_stream_that_changes_size_keeps_its_user(size_wh):
    frames = film(lambda t: [USER.swaying(t)], 4, wall())
    samples = follow((image if t < 2 else cv2.resize(image, size_wh), t) for image, t in frames)
    assert {(sample.person, sample.stranger) for sample in samples} == {(1, False)}
    assert len(visits_in(samples)) == 1


@pytest.mark.parametrize("every", [1, 2])
def test_a_real_user_who_sits_still_and_then_turns_a_little_is_the_same_person(shared_data, every):
    frames = takewhile(lambda it: it.time_s < 22, read_video(shared_data / "video/head_turns.mp4"))
    samples = follow(((it.image, it.time_s) for it in frames if it.time_s > 14 and not it.seq % every), NAMED)
    assert {(sample.person, sample.stranger) for sample in samples} == {(1, False)}


@pytest.mark.parametrize(("carer", "glare", "size"), [(0, 0, 64), (6, 90, 64), (13, 150, 80)])
def test_a_carer_whose_head_covers_an_eye_in_glare_is_not_taken_for_the_user(shared_data, carer, glare, size):
    user, far = replace(USER, x=260), Figure(london(shared_data)[carer], 780, 220, size)

    def frames():
        for seq in range(135):
            time_s, spots = seq / 15, np.zeros((480, 640), np.uint8)
            spots[221:232, 224:242] = spots[221:232, 288:306] = glare
            near = between(far, replace(far, x=305 + size), min(time_s - 2, 7 - time_s))
            yield with_noise(draw(cv2.add(draw(wall(), [user]), spots), [near]), seq), time_s

    samples = follow(frames(), NAMED)
    assert all(it.stranger or not it.left or abs(it.left.x - user.x) < user.size for it in samples)
    assert is_user(user, during(samples, 7.5))


def test_light_is_judged_by_the_eyes_and_not_by_how_dark_the_face_is():
    face = draw(wall(), [USER])
    dark, faint, white = (
        Tracker().process(cv2.convertScaleAbs(face, None, *it), 0) for it in ((0.15, 0), (0.03, 0), (1, 190))
    )
    assert dark.level < 18
    assert [it.poor_light for it in (dark, faint, white)] == [None, "dim", "bright"]


def test_a_chin_and_a_wall_are_no_second_face_even_while_the_user_is_searched_for():
    frames = ((render(pose_at(seq / 30)).image, seq / 30) for seq in range(120))
    samples = follow(frames, CALIBRATED._replace(places=((50, 50, 30),)))
    assert not any(sample.others for sample in samples)
    assert len(visits_in(samples)) == 1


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
    assert is_user(USER, samples[:5])
