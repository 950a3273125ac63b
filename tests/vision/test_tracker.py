"""The shipped models on the demo's face, which wears glasses."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import Tracker
from edge.demo.face import Pose, render
from edge.policy.user import Expected

EMPTY = np.full((480, 640), 60, np.uint8)


def error(sample, picture):
    """e_max, or infinity if an eye is missing."""
    if not (sample.left and sample.right):
        return np.inf
    found = [(sample.left.x, sample.left.y), (sample.right.x, sample.right.y)]
    gaps = np.linalg.norm(np.subtract(found, [picture.left, picture.right]), axis=1)
    return gaps.max() / np.linalg.norm(np.subtract(picture.left, picture.right))


def play(tracker, image, start_s, end_s, fps=30):
    return [tracker.process(image, time_s) for time_s in np.arange(start_s, end_s - 1e-6, 1 / fps)]


def beside(left_half, right_half):
    return np.hstack([left_half.image[:, :320], right_half.image[:, 320:]])


def covered(picture, eye):
    return cv2.circle(picture.image.copy(), np.rint(eye).astype(int).tolist(), 36, 110, -1)


@pytest.mark.parametrize(
    ("options", "limit", "method"),
    [({}, 0.03, "refined"), ({"refine": False}, 0.08, "detected"), ({"model": "paper"}, 0.1, "detected")],
)
def test_each_model_finds_both_pupils(options, limit, method):
    picture = render(Pose())
    sample = Tracker(**options).process(picture.image, 0)
    assert error(sample, picture) < limit
    assert (sample.status, sample.left.method) == ("tracking", method)
    assert [sample.head is not None, sample.left.state == "open"] == [method == "refined"] * 2


@settings(max_examples=25)
@given(st.floats(0.35, 0.65), st.floats(0.4, 0.6), st.floats(0.48, 3), st.floats(-30, 30))
def test_a_still_is_found_at_any_size_and_modest_roll(x, y, scale, roll_deg):
    picture = render(Pose(x, y, scale, roll_deg))
    assert error(Tracker().process(picture.image, 0), picture) < 0.05


@pytest.mark.parametrize("size_wh", [(320, 240), (480, 640), (1920, 1080), (3840, 2160)])
def test_any_frame_size_in_grey_colour_or_padded_rows_gives_the_same(size_wh):
    picture = render(Pose(), size_wh)
    padded = np.pad(picture.image, ((0, 0), (0, 32)))[:, :-32]
    samples = [
        Tracker().process(image, 0) for image in (picture.image, np.dstack([picture.image] * 3), padded)
    ]
    assert error(samples[0], picture) < 0.04
    assert samples[0] == samples[1] == samples[2]


@pytest.mark.parametrize("light", [0.12, np.linspace(-0.8, 1.9, 640).clip(0.15, 1)], ids=["dim", "side"])
def test_poor_light(light):
    picture = render(Pose())
    assert error(Tracker().process((picture.image * light).astype(np.uint8), 0), picture) < 0.05


def test_screen_glare_on_the_glasses():
    picture = render(Pose())
    glare = np.zeros_like(picture.image)
    for x, y in np.rint([picture.left, picture.right]).astype(int):
        glare[y - 12 : y + 1, x + 2 : x + 20] = 90
    assert error(Tracker().process(cv2.add(picture.image, glare), 0), picture) < 0.05


def test_a_mask_changes_neither_pupils_nor_head_pose():
    picture = render(Pose())
    masked = picture.image.copy()
    masked[round(picture.left[1]) + 45 :] = 210
    plain, sample = (Tracker().process(image, 0) for image in (picture.image, masked))
    assert error(sample, picture) < 0.03
    assert sample.head.yaw_deg == pytest.approx(plain.head.yaw_deg, abs=6)
    assert sample.head.pitch_deg == pytest.approx(plain.head.pitch_deg, abs=8)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_labels_stay_true_to_the_person_when_mirrored_or_rotated(rotation, mirrored):
    picture = render(Pose(x=0.45, roll_deg=10))
    shown = picture.image[:, ::-1] if mirrored else picture.image
    sample = Tracker(rotation=rotation, mirrored=mirrored).process(np.rot90(shown, rotation // 90), 0)
    x, y = picture.left
    assert (sample.width, sample.height) == (640, 480)
    assert (sample.left.x, sample.left.y) == pytest.approx((639 - x if mirrored else x, y), abs=3)
    assert sample.head.roll_deg == pytest.approx(-8 if mirrored else 8, abs=4)


def test_the_corners_stay_still_while_the_eyes_move():
    tracker = Tracker()
    a, b = (tracker.process(render(Pose(look=(side, 0))).image, 1 + side).left for side in (-1, 1))
    inner, outer = (
        math.dist(getattr(a.outline, name), getattr(b.outline, name)) / (b.x - a.x)
        for name in ("inner", "outer")
    )
    assert b.x - a.x > 6
    assert inner < 0.25
    # This face's outer corners lie in shadow, and the drawn look drags them along.
    assert outer < 0.7


@pytest.mark.parametrize("roll_deg", [45, 90, 135, 180, -60, -110])
def test_someone_lying_down_is_found_on_video(roll_deg):
    picture = render(Pose(roll_deg=roll_deg))
    assert error(play(Tracker(), picture.image, 0, 3)[-1], picture) < 0.04


def test_a_face_is_followed_through_a_whole_turn():
    tracker = Tracker()
    pictures = [render(Pose(roll_deg=roll)) for roll in range(0, 360, 4)]
    samples = [tracker.process(picture.image, seq / 30) for seq, picture in enumerate(pictures)]
    assert max(map(error, samples, pictures)) < 0.04
    assert {sample.track_id for sample in samples} == {1}


def test_a_blink_is_held_through():
    tracker, shut = Tracker(), [False, True, True, False]
    samples = [
        tracker.process(render(Pose(closed=closed)).image, seq / 30) for seq, closed in enumerate(shut)
    ]
    assert [sample.left.state == sample.right.state == "closed" for sample in samples] == shut
    assert samples[1].left.openness < 0.2 < 0.6 < samples[0].left.openness
    assert {sample.track_id for sample in samples} == {1}


def test_a_wink_closes_one_eye_only():
    opened, shut = render(Pose()), render(Pose(closed=True))
    sample = Tracker().process(beside(shut, opened), 0)
    assert (sample.right.state, sample.left.state) == ("closed", "open")


def test_sensor_noise_barely_moves_the_pupil_against_its_corners():
    tracker, picture, rng = Tracker(), render(Pose()), np.random.default_rng(0)
    frames = (cv2.add(picture.image, rng.normal(0, 3, (480, 640)), dtype=cv2.CV_8U) for _ in range(30))
    eyes = [tracker.process(frame, seq / 30).left for seq, frame in enumerate(frames)]
    offsets = [np.subtract((eye.x, eye.y), np.add(eye.outline.inner, eye.outline.outer) / 2) for eye in eyes]
    assert np.linalg.norm(np.diff(offsets, axis=0), axis=1).mean() < 0.15


def test_one_eye_carries_on_and_the_covered_one_is_unseen_rather_than_closed():
    tracker, picture = Tracker(), render(Pose())
    tracker.process(picture.image, 0)
    samples = play(tracker, covered(picture, picture.left), 0.1, 3)
    assert all(sample.left is None and sample.right for sample in samples)
    assert (samples[-1].right.x, samples[-1].right.y) == pytest.approx(picture.right, abs=3)
    assert error(tracker.process(picture.image, 3), picture) < 0.04


@pytest.mark.parametrize(("eye", "found"), [("auto", False), ("left", False), ("right", True)])
def test_acquiring_takes_both_eyes_unless_one_is_set(eye, found):
    picture = render(Pose())
    assert (Tracker(eye=eye).process(covered(picture, picture.left), 0).right is not None) == found


@pytest.mark.parametrize(
    ("named", "x", "found"), [(True, 0.3, True), (True, 0.8, False), (False, 0.3, False)]
)
def test_a_named_user_who_is_back_in_their_seat_with_one_eye_covered_is_found(named, x, found):
    tracker, back = Tracker(), render(Pose(x=x))
    tracker.expect(Expected(named=named))
    play(tracker, render(Pose(x=0.3)).image, 0, 1, 15)
    play(tracker, EMPTY, 1, 11, 15)
    assert (play(tracker, covered(back, back.left), 11, 13, 15)[-1].status == "tracking") == found


@pytest.mark.parametrize("live", [False, True])
def test_from_the_start_one_eye_is_enough_at_a_calibrated_place(live):
    tracker, picture = Tracker(live=live), render(Pose())
    (x, y), apart = np.mean([picture.left, picture.right], axis=0), math.dist(picture.left, picture.right)
    tracker.expect(Expected(places=((x, y, apart),), named=True))
    assert play(tracker, covered(picture, picture.left), 0, 1, 15)[-1].right


@pytest.mark.parametrize("fps", [6, 30, 60])
@pytest.mark.parametrize("absence_s", [0.2, 1.05, 7.3])
def test_it_lets_go_at_once_and_finds_a_returning_face_within_200_ms(fps, absence_s):
    tracker, picture = Tracker(), render(Pose(x=0.4))
    tracker.process(render(Pose(x=0.6)).image, 0)
    assert {sample.status for sample in play(tracker, EMPTY, 1, 1 + absence_s, fps)} == {"no_face"}
    back = play(tracker, picture.image, 1 + absence_s, 1.2 + absence_s, fps)[-1]
    assert error(back, picture) < 0.04
    assert back.track_id == 2


def test_it_starts_on_the_nearest_face_within_the_region():
    near, far = render(Pose(x=0.25)), render(Pose(x=0.75, scale=0.7))
    assert error(Tracker().process(beside(near, far), 0), near) < 0.05
    assert error(Tracker(region=(0.5, 0, 0.5, 1)).process(beside(near, far), 0), far) < 0.05
    assert Tracker(region=(0, 0.8, 1, 0.2)).process(beside(near, far), 0).status == "no_face"


@pytest.mark.parametrize(
    ("image", "status"),
    [(EMPTY, "no_face"), (EMPTY // 20, "too_dark"), (render(Pose(scale=0.3), (320, 240)).image, "too_far")],
)
def test_status_says_why_there_are_no_pupils(image, status):
    sample = Tracker().process(image, 0)
    assert (sample.status, sample.left, sample.right, sample.head) == (status, None, None, None)


def test_after_a_reset_a_frame_stands_alone():
    tracker, image = Tracker(), render(Pose()).image
    alone = tracker.process(image, 0)
    tracker.process(render(Pose(x=0.51)).image, 1)
    tracker.reset()
    assert tracker.process(image, 0).left == alone.left


@settings(max_examples=30)
@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([0, 90]))
def test_noise_of_any_shape_has_no_face(height, width, rotation):
    noise = np.random.default_rng(0).integers(0, 256, (height, width), dtype=np.uint8)
    assert all(sample.left is None for sample in play(Tracker(rotation=rotation), noise, 0, 1, fps=6))


@pytest.mark.parametrize(
    ("frame", "time_s", "message"),
    [
        (EMPTY.astype(float), 0, "float64"),
        (np.zeros((4, 4, 4), np.uint8), 0, r"\(4, 4, 4\)"),
        (EMPTY[:0], 0, r"\(0, 640\)"),
        (None, 0, "NoneType"),
        (EMPTY, np.nan, "nan"),
    ],
)
def test_bad_input_is_named(frame, time_s, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Tracker().process(frame, time_s)


@pytest.mark.parametrize("options", [{"model": "huge"}, {"rotation": 45}, {"region": (0, 0, 0, 1)}])
def test_a_bad_setting_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Tracker(**options)
