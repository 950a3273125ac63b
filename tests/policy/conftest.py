from functools import partial

import pytest

from tests.policy.stage import Stage

WAYS = [(30, 0, False), (6, 0, False), (60, -45, True), (6, 90, True)]


@pytest.fixture(params=WAYS, ids=lambda way: f"{way[0]}fps-roll{way[1]}{'-mirrored' * way[2]}")
def seat(request):
    """A `Stage` at each frame rate, upright and lying down, mirrored and not."""
    return partial(Stage, *request.param)
