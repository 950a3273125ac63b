import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.gaze.zones import Zone, ZoneMap

_starts, _sizes = st.integers(0, 9), st.integers(1, 9)


@given(st.lists(st.tuples(_starts, _starts, _sizes, _sizes), max_size=20), _starts, _starts)
def test_the_last_listed_zone_that_holds_a_point_wins(boxes, column, row):
    zones = [Zone(str(index), *(side / 10 for side in box)) for index, box in enumerate(boxes)]
    holding = [
        zone
        for zone, (x, y, w, h) in zip(zones, boxes, strict=True)
        if x <= column < x + w and y <= row < y + h
    ]
    assert ZoneMap(zones).at(column / 10, row / 10) == (holding[-1] if holding else None)


@pytest.mark.parametrize(
    ("point", "name"),
    [((-0.05, 0.5), "left"), ((1, 1.05), "right"), ((-0.2, 0.5), None), ((0.2, -0.05), "above")],
)
def test_a_point_just_off_the_screen_counts_for_the_zone_at_the_edge(point, name):
    zones = [Zone("above", 0, -0.5, 1, 0.5), Zone("left", 0, 0, 0.5, 1), Zone("right", 0.5, 0, 0.5, 1)]
    assert getattr(ZoneMap(zones).at(*point), "name", None) == name
