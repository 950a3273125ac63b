import pytest

from edge.demo.face import Pose, render
from edge.vision.lids import LidsReader
from edge.vision.refiner import Refiner


@pytest.mark.parametrize(("scale", "overruled"), [(1, True), (0.45, False)])
def test_an_open_eye_that_the_refiner_takes_for_shut_is_overruled_unless_it_is_small(scale, overruled):
    picture = render(Pose(scale=scale))
    eyes = Refiner().read(picture.image, (complex(*picture.right), complex(*picture.left)))
    mistaken = tuple(eye._replace(closed_logit=5) for eye in eyes)
    assert [eye.closed_logit < 1 for eye in LidsReader().check(picture.image, mistaken)] == [overruled] * 2
