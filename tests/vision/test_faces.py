from itertools import count

import pytest

from edge.demo.face import Pose, render
from edge.vision.faces import Faces
from edge.vision.follower import Follower


@pytest.mark.parametrize(("sizes_above", "faces_left"), [(0.9, 1), (2.5, 2)])
def test_a_track_that_has_slid_to_the_brows_takes_the_face_that_is_found_round_it(sizes_above, faces_left):
    picture, follower = render(Pose()), Follower()
    face = follower.confirm(picture.image, (complex(*picture.right), complex(*picture.left)), (0, 1))
    eyes = tuple(it - 1j * sizes_above * face.size for it in face.eyes)
    faces = Faces(follower, count(1), count(1))
    faces.add(face._replace(eyes=eyes, readings=(face.readings[0], None)), picture.image, 0)
    faces.add(face, picture.image, 0.1)
    assert len(faces.in_view) == faces_left
    assert (faces.all[-1].face, faces.all[0].track_id) == (face, 1)
