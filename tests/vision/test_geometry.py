import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.vision.crop import Window, cut, standardise
from edge.vision.orientation import Orientation, upright
from edge.vision.yolo import decode_boxes, encode_boxes


@given(st.floats(0.5, 5), st.floats(-3.2, 3.2), st.booleans())
def test_a_spot_in_a_crop_maps_back_to_its_place_in_the_frame(scale, turn, flipped):
    spot, window = 203.3 + 148.6j, Window(200 + 150j, cmath.rect(scale, turn), (64, 48), flipped)
    ys, xs = np.mgrid[:300, :400]
    frame = (255 * np.exp(-(np.abs(xs + 1j * ys - spot) ** 2) / (8 * scale**2))).astype(np.uint8)
    crop = cut(frame, window).astype(float)
    offset = ((xs[:48, :64] - 31.5 + 1j * (ys[:48, :64] - 23.5)) * crop).sum() / crop.sum()
    assert abs(window.to_frame(offset) - spot) < 0.1
    assert abs(window.to_crop(spot) - offset) < 0.1


def test_standardising_removes_brightness_and_survives_a_flat_crop():
    crop = np.random.default_rng(0).integers(0, 100, (48, 64), dtype=np.uint8)
    assert np.array_equal(standardise(crop), standardise(crop + 100))
    assert not standardise(np.full((48, 64), 77, np.uint8)).any()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_points_turn_as_the_picture_does(rotation):
    frame = np.zeros((30, 40), np.uint8)
    frame[7, 11] = 1
    orientation, turned = Orientation(frame.shape, rotation), upright(frame, rotation)
    ((y, x),) = np.argwhere(turned)
    assert (orientation.height, orientation.width) == turned.shape
    assert orientation.to_upright(11 + 7j) == complex(x, y)
    assert orientation.to_source(complex(x, y)) == 11 + 7j


@given(st.lists(st.floats(1, 300), min_size=4, max_size=4), st.sampled_from([16, 32]))
def test_decoding_undoes_encoding(xywh, stride):
    box, cell = np.array([*xywh[:2], xywh[0] + xywh[2], xywh[1] + xywh[3]]), np.array([3, 5])
    assert decode_boxes(encode_boxes(box, cell, stride), cell, stride) == pytest.approx(box)
