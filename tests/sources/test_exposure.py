"""The real tracker in a loop with a model of libcamera's exposure, which meters the whole picture."""

import numpy as np
import pytest

from edge import Tracker
from edge.demo.face import Pose, render
from edge.sources.exposure import FaceExposure

PICTURE = render(Pose(), (320, 240))
GAMMA = 2.2
FPS = 10


def scene(face_light):
    """Linear light, with the face lit `face_light` times as strongly as the room."""
    (x, y), size = np.mean([PICTURE.left, PICTURE.right], axis=0), PICTURE.left[0] - PICTURE.right[0]
    ys, xs = np.indices(PICTURE.image.shape)
    face = np.hypot((xs - x) / 1.3, (ys - y - 0.3 * size) / 1.8) < size
    return np.where(face, face_light * (PICTURE.image / 255) ** GAMMA, 0.2)


def film(scenes, rotation=0):
    """Each frame's stops, and the level round the left eye if the face was found."""
    tracker, exposure, ev, gain = Tracker(rotation=rotation), FaceExposure(rotation), 0.0, 1.0
    for seq, light in enumerate(scenes):
        gain *= (min(0.9, 0.16 * 2**ev) / (light * gain).clip(0, 1).mean()) ** 0.4
        upright = (255 * (light * gain).clip(0, 1) ** (1 / GAMMA)).astype(np.uint8)
        image = np.ascontiguousarray(np.rot90(upright, rotation // 90))
        ev = exposure.update(image, sample := tracker.process(image, seq / FPS))
        x, y = map(round, PICTURE.left)
        yield ev, upright[y - 10 : y + 10, x - 10 : x + 10].mean() if sample.left else None


@pytest.mark.parametrize(("face_light", "rotation"), [(8, 0), (8, 90), (60, 0), (0.1, 180)])
def test_a_face_in_a_beam_or_against_the_light_ends_well_exposed_and_stays_so(face_light, rotation):
    evs, levels = zip(*film([scene(face_light)] * 20 * FPS, rotation), strict=True)
    assert levels[0] is None or not 75 < levels[0] < 175
    assert all(75 < level < 175 for level in levels[-6 * FPS :]) and len(set(evs[-6 * FPS :])) == 1


def test_a_well_lit_face_is_left_to_the_camera():
    assert {ev for ev, _ in film([scene(0.8)] * 2 * FPS)} == {0}


def test_the_exposure_outlasts_a_passing_hand_and_is_given_back_in_an_empty_room():
    room = np.full(PICTURE.image.shape, 0.2)
    evs = [ev for ev, _ in film([scene(8)] * 6 * FPS + [room] * 12 * FPS)]
    assert evs[6 * FPS] == evs[10 * FPS] < 0 and set(evs[12 * FPS :]) == {0}


def test_a_lamp_in_an_empty_room_is_tried_once_and_a_face_in_a_beam_still_is():
    room = np.full(PICTURE.image.shape, 0.2)
    room[:48, :48] = 5
    evs, levels = zip(*film([room] * 20 * FPS + [scene(60)] * 12 * FPS), strict=True)
    assert min(evs[: 6 * FPS]) < 0 and set(evs[7 * FPS : 20 * FPS]) == {0}
    assert levels[-1] is not None
