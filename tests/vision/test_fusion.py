from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.vision.fusion import Pupil, candidate, consensus, fuse, group_eyes, pair_eyes
from edge.vision.regions import Box, Region

AROUND = [region for region in Region if region is not Region.P]
# Pairs that lie wholly to one side of P, and so leave its far edge open.
OPEN_PAIRS = {
    frozenset(pair)
    for side in ("UL UM UR", "LL LM LR", "UL ML LL", "UR MR LR")
    for pair in combinations([Region[name] for name in side.split()], 2)
}


def grid(xs=(10, 22, 28, 41), ys=(50, 54, 60, 65)):
    return {r: Box(r, xs[r.column], ys[r.row], xs[r.column + 1], ys[r.row + 1]) for r in Region}


def pupil(x, y=100, size=60, confidence=0.9):
    return Pupil(complex(x, y), confidence, "detected", size)


def test_no_boxes_give_nothing():
    assert (fuse([]), group_eyes([]), pair_eyes([])) == (None, [], [])


@pytest.mark.parametrize(
    "pair", list(combinations(AROUND, 2)), ids=lambda pair: f"{pair[0].name}-{pair[1].name}"
)
def test_every_pair_gives_p_or_nothing(pair):
    boxes = grid()
    expected = None if frozenset(pair) in OPEN_PAIRS else Box(Region.P, 22, 54, 28, 60)
    assert candidate(boxes[pair[0]], boxes[pair[1]]) == candidate(boxes[pair[1]], boxes[pair[0]]) == expected


edges = st.lists(st.integers(-500, 500), min_size=4, max_size=4, unique=True).map(sorted)


@given(edges, edges, st.sets(st.sampled_from(AROUND)))
def test_any_sufficient_subset_of_exact_boxes_gives_p(xs, ys, regions):
    boxes = grid(xs, ys)
    sufficient = any(frozenset(pair) not in OPEN_PAIRS for pair in combinations(regions, 2))
    assert fuse([boxes[region] for region in regions]) == (boxes[Region.P] if sufficient else None)


@given(edges, edges, st.sets(st.sampled_from(AROUND)))
def test_exact_boxes_agree_on_the_centre_of_p(xs, ys, regions):
    boxes = grid(xs, ys)
    centre = consensus(boxes[Region.P], [boxes[region] for region in (Region.P, *regions)])
    assert centre == pytest.approx(complex(xs[1] + xs[2], ys[1] + ys[2]) / 2)


def test_a_detected_p_outranks_the_surrounding_boxes():
    detected = Box(Region.P, 0, 0, 1, 1, 0.3)
    assert fuse([*(grid()[region] for region in AROUND), detected]) == detected


def test_candidates_are_intersected():
    boxes, wide = grid(), grid(xs=(10, 20, 27, 41))
    assert fuse([boxes[Region.UL], boxes[Region.LR], wide[Region.LL]])[1:5] == (22, 54, 28, 60)
    assert fuse([boxes[Region.UL], boxes[Region.LR], wide[Region.UR], wide[Region.LL]])[1:5] == (
        22,
        54,
        27,
        60,
    )


def test_candidates_that_do_not_overlap_are_averaged():
    a, b = grid(), grid(xs=(30, 42, 48, 61))
    assert fuse([a[Region.UL], a[Region.LR], b[Region.UR], b[Region.LL]])[1:5] == (32, 54, 38, 60)


@given(st.permutations(range(18)))
def test_boxes_are_grouped_by_eye_in_any_order(order):
    boxes = [*grid().values(), *grid(xs=(58, 70, 76, 89)).values()]
    groups = group_eyes([boxes[index] for index in order])
    assert sorted(map(sorted, groups)) == [boxes[:9], boxes[9:]]


def test_two_people_side_by_side_keep_their_own_eyes():
    eyes = [pupil(x) for x in (100, 160, 240, 300)]
    assert sorted(pair_eyes(eyes), key=lambda pair: pair[0].point.real) == [tuple(eyes[:2]), tuple(eyes[2:])]


@pytest.mark.parametrize("other", [pupil(300), pupil(110), pupil(105, 160), pupil(160, size=25)])
def test_eyes_that_cannot_share_a_face_are_not_paired(other):
    assert pair_eyes([pupil(100), other]) == []
