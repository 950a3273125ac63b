"""Pictures through the shipped networks, the pointer and the selector."""

import cv2
import pytest

from bench.gaze.sets import Sets
from bench.player import Player, grid
from bench.selection.takes import BOTH, Shot, eyes_in, filmed, real_blinks, tracked
from bench.selection.unmeant import between, spoilt_glances
from bench.selection.upsets import UPSETS, fist
from edge.demo.face import Pose, render
from edge.sources.files import list_folder, read_image


def selections(shots, fps=10):
    return Player(BOTH).play(filmed(shots, fps)).selections


def face(**pose):
    return render(Pose(**pose)).image


@pytest.mark.parametrize("roll_deg", [0, 45, 90])
def test_a_long_blink_selects(roll_deg):
    opened, shut = (face(roll_deg=roll_deg, closed=closed) for closed in (False, True))
    shots = [Shot(opened, 4), Shot(shut, 1), Shot(opened, 0.5)]
    assert [event.duration_ms for event in selections(shots)] == [1000]


@pytest.mark.parametrize("gain", [0.1, 3])
def test_a_long_blink_selects_in_poor_light(gain):
    opened, shut = (cv2.convertScaleAbs(face(closed=closed), alpha=gain) for closed in (False, True))
    samples = filmed(between(opened, shut), 10)
    assert len(Player(BOTH).play(samples).selections) == 1


def test_a_camera_that_freezes_in_a_blink_does_not():
    assert selections(between(face(), face(closed=True), frozen=True)) == []


def test_nor_does_one_eye_that_shuts_as_a_fist_rubs_the_other():
    assert selections(between(face(), fist(face(closed=True), eyes_in(face())))) == []


@pytest.mark.parametrize("upset", UPSETS)
@pytest.mark.parametrize("folder", ["london", "bioid"])
def test_eyes_that_are_hidden_are_not_shut(shared_data, folder, upset):
    paths = list_folder(shared_data / folder)
    faces = [
        (image, pupils) for image in map(read_image, paths[:: len(paths) // 16]) if (pupils := eyes_in(image))
    ]
    assert len(faces) >= 15
    assert [selections(between(image, UPSETS[upset](image, pupils)), 6) for image, pupils in faces] == [
        []
    ] * len(faces)


def test_narrow_eyes_that_look_down_are_open(shared_data):
    bottom_row = [
        shared_data / f"targets36/{dot}__{turn}.jpg" for dot in range(31, 37) for turn in range(1, 6)
    ]
    if not bottom_row[0].exists():
        pytest.skip("needs targets36")
    samples = [tracked([(read_image(path), 0.0)])[0] for path in bottom_row]
    assert {eye.state for sample in samples for eye in (sample.left, sample.right)} == {"open"}


@pytest.mark.parametrize("upset", ["A fist on one eye", "Four times the light", "A tenth of the light"])
def test_a_spoilt_picture_does_not_move_the_gaze_to_another_zone(shared_data, upset):
    if not (folder := shared_data / "targets36").exists():
        pytest.skip("needs targets36")
    sets = Sets(shared_data, folder, shared_data, None)
    calibration, scenes = spoilt_glances(sets)
    takes = [filmed(shots, 15) for name, shots in scenes if name == upset]
    assert len(takes) == 18
    assert [it for take in takes for it in Player(BOTH, calibration, grid(3, 3)).play(take).selections] == []


@pytest.fixture(scope="module")
def real_sharp_blinks(shared_data):
    if not (folder := shared_data / "blinks").exists():
        pytest.skip("needs blinks")
    sets = Sets(shared_data, shared_data, folder, None)
    sets.clips = [clip for clip in sets.clips if "low_fps" not in clip.path.name]
    return real_blinks(sets)


@pytest.fixture(scope="module")
def held_share(real_sharp_blinks):
    """Of the real blinks at 30 FPS, the share that select when their most shut frame is held."""
    blinks = real_sharp_blinks
    return sum(len(selections(between(opened, shut))) == 1 for opened, shut, _ in blinks) / len(blinks)


_NEVER_SHUT = pytest.mark.xfail(strict=True, reason="two of the 27 blinks never quite shut")


@pytest.mark.parametrize("least", [0.9, pytest.param(0.98, marks=_NEVER_SHUT)])
def test_real_closures_select(held_share, least):
    assert held_share >= least


def test_the_good_eye_of_someone_in_a_patch_selects(real_sharp_blinks):
    clicks = 0
    for opened, shut, _ in real_sharp_blinks[::3]:
        left, right = eyes_in(opened)
        centre, radius = (round(left.real), round(left.imag)), round(0.36 * abs(left - right))
        patched = [cv2.circle(image.copy(), centre, radius, 60, cv2.FILLED) for image in (opened, shut)]
        samples = filmed(
            [Shot(opened, 1), Shot(patched[0], 5), Shot(patched[1], 1), Shot(patched[0], 0.5)], 10
        )
        assert not any(sample.stranger for sample in samples)
        clicks += len(Player(BOTH).play(samples).selections)
    assert clicks >= 7
