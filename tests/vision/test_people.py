from itertools import count

import pytest

from edge.demo.face import Pose, render
from edge.vision.follower import Follower
from edge.vision.people import People
from edge.vision.thresholds import Thresholds


@pytest.mark.parametrize(("sizes_above", "people_left"), [(0.9, 1), (2.5, 2)])
def test_a_track_that_has_slid_to_the_brows_takes_the_face_that_is_found_round_it(sizes_above, people_left):
    picture, follower = render(Pose()), Follower()
    face = follower.confirm(picture.image, (complex(*picture.right), complex(*picture.left)), (0, 1))
    eyes = tuple(it - 1j * sizes_above * face.size for it in face.eyes)
    people = People(follower, count(1), count(1), Thresholds())
    people.add(face._replace(eyes=eyes, readings=(face.readings[0], None)), picture.image, 0)
    people.add(face, picture.image, 0.1)
    assert len(people.in_view) == people_left
    assert (people.all[-1].face, people.all[0].track_id) == (face, 1)
