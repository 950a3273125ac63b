"""Which face is the user's, and when that passes to another: one table of rules and their waits.

A carer or a television must not take the device, a kiosk's next visitor must, and a user who is not
recognised must not be shut out.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from edge.protocol.preferences import Preferences
from edge.sample import Handover
from edge.vision.place import Place
from edge.vision.track import Track

DISTANT = 0.075
"""Eyes closer together than this share of the frame's shorter side are a metre or more away."""
BACKGROUND = 0.1
"""The same for a face that was in view behind the user all along, as on a television with no frame."""
BEHIND = 0.65
"""A face that is smaller than this beside the user's is well behind them."""
RETURN_S = 30.0
"""How long a user who was replaced while out of view can take the device back."""
VACANT_S = 1.8


class Expected(NamedTuple):
    """What is known of the user."""

    preferences: Preferences = Preferences()
    places: tuple[tuple[float, float, float], ...] = ()
    """Where they calibrated: the point between the eyes (x, y), and the distance between them, in pixels."""
    named: bool = False
    """The device is one person's, so it waits for them instead of passing to whoever comes next."""
    claims: int = 0
    """Each change of this count makes the face that is reported the user's."""


class Rank(IntEnum):
    PICTURE = 0
    DISTANT = 1
    STILL = 2
    NEAR = 3
    IN_PLACE = 4


@dataclass(slots=True)
class User:
    track: Track
    """As last seen."""
    rank: Rank
    """Once `IN_PLACE` it stays so, and slumping or leaning back costs nothing."""
    reason: Handover
    since_s: float
    vouched: bool
    """They asked for the device, so they are no face on a screen."""


class OtherFace(NamedTuple):
    """A face that is not the user's, as the rules see it."""

    outranks: bool
    claims: bool
    returned: bool
    """It is the previous user's, who was replaced while out of view."""
    may_follow: bool
    """The user is out of view, and this is no picture, no far-off bystander and no named user's carer."""
    someone_else: bool
    """It stayed beside the user, or is plainly not a named user's."""


class Rule(NamedTuple):
    reason: Handover
    applies: Callable[[OtherFace], bool]
    wait_s: float
    named_wait_s: float


RULES = (
    Rule("claim", lambda face: face.claims, 0, 0),
    Rule("returned", lambda face: face.returned, 0, 0),
    Rule("outranked", lambda face: face.outranks, 0.5, 1),
    Rule("vacant", lambda face: face.may_follow and not face.someone_else, VACANT_S, 3),
    Rule("waited", lambda face: face.may_follow, 6, 30),
)
"""The first rule that applies to a face makes it the user's, once it has applied for the wait."""


def rank_of(track: Track, calibrated_places: Iterable[Place]) -> Rank:
    if any(place.is_same(track.place) for place in calibrated_places):
        return Rank.IN_PLACE
    if track.on_screen or track.moves is False:
        return Rank.PICTURE
    return Rank.DISTANT if track.place.size < DISTANT else Rank.NEAR if track.moves else Rank.STILL


def compare(track: Track, rank: Rank, user: User, previous: User | None, *, named: bool) -> OtherFace:
    """How a face stands to the user, as if they were out of view and it had made no claim."""
    last, in_place = user.track, rank is Rank.IN_PLACE
    together = track.first_s <= last.sample.time_s
    stepped_up = last.usual_place.is_same(track.place)
    behind = track.place.size < BEHIND * last.usual_place.size
    background = behind and track.place.size < (BACKGROUND if together else DISTANT) and not track.walked
    carer = named and together and user.rank is Rank.IN_PLACE
    # A user who has only just come keeps the device from those who were there before.
    passed_over = user.rank is Rank.STILL and track.first_s < last.first_s
    returned = previous is not None and (
        track.sample.person == previous.track.sample.person
        or (user.reason == "waited" and previous.track.usual_place.is_same(track.place))
    )
    return OtherFace(
        outranks=rank > user.rank and (in_place or not passed_over),
        claims=False,
        returned=returned,
        may_follow=in_place or bool(rank and (track.moves or not together) and not (background or carer)),
        someone_else=(together or track.unlike or behind) if named else (together and not stepped_up),
    )
