"""What vision tells the policy about each face, and what it is told in return. No pixel is in either."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.sample import Sample
from edge.vision.place import Place


class Track(NamedTuple):
    """A face in view, as it was last measured. Places are in shares of the frame: see `Place.in_shares`."""

    sample: Sample
    """Its `person` is None while the face may yet prove to be someone who was just lost."""
    place: Place
    usual_place: Place
    """It trails `place` by a few seconds, and so still tells where someone stood as they walk off."""
    first_s: float
    """When this person was first seen."""
    moves: bool | None
    """Whether the face moves, glances or blinks: None until that is known."""
    walked: bool
    on_screen: bool
    unlike: bool
    """It was compared with those who were missing when it came, and is plainly none of them."""


class Focus(NamedTuple):
    """Where vision should spend its effort."""

    track_id: int | None = None
    """The face to measure in every frame. The others take turns."""
    searching: bool = True
    """Whether a face that matters more may yet be found."""
    places: tuple[Place, ...] = ()
    """A face is expected here, so one eye is enough to take it up."""
    remembered: Sequence[int | None] = ()
    """The people to know again however long they are away."""
