"""Boils a sitting's samples down to one fixation for each target and pose of the head."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple, TypeAlias

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import middle
from edge.gaze.geometry import Build, Eyes, EyeShape, Features, Sight, measure
from edge.gaze.posture import middle_pose, postures_apart
from edge.gaze.records import Look, Sitting

Measured: TypeAlias = list[tuple[Look, list[Features]]]
"""A sitting, with the faces that each look shows."""
_MOVING_GROUP = 3


class TargetSight(NamedTuple):
    target: ScreenPoint
    sight: Sight


Fixations: TypeAlias = Sequence[TargetSight]


def measured(sitting: Sitting, build: Build) -> Measured:
    return [(look, [face for it in look.samples if (face := measure(it, build))]) for look in sitting]


def fixations(sitting: Measured, eyes: Eyes, *, network: bool) -> list[TargetSight]:
    """Medians, so that a glance away or the edge of a blink leaves no mark."""
    still: defaultdict[ScreenPoint, list[Sight]] = defaultdict(list)
    moving, size = [], _MOVING_GROUP
    for look, faces in sitting:
        target = complex(look.x, look.y)
        sights = [it for face in faces if (it := face.sight(eyes)) and not (network and it.gaze is None)]
        if look.moving:
            moving += [(target, sights[start : start + size]) for start in range(0, len(sights), size)]
        else:
            still[target] += sights
    groups = [(target, group) for target, sights in still.items() for group in _by_pose(sights)]
    return [TargetSight(target, _middle_sight(group, network)) for target, group in groups + moving]


def count_targets(seen: Fixations) -> int:
    return len({fixation.target for fixation in seen})


def _by_pose(sights: list[Sight]) -> Iterator[list[Sight]]:
    while sights:
        groups: tuple[list[Sight], list[Sight]] = [sights[0]], []
        for sight in sights[1:]:
            groups[postures_apart(sight.pose, sights[0].pose) > 1].append(sight)
        alike, sights = groups
        yield alike


def _middle_sight(sights: list[Sight], network: bool) -> Sight:
    if len(sights) == 1:
        return sights[0] if network else sights[0]._replace(gaze=None)
    shapes, skews, poses, gazes = zip(*sights, strict=True)
    shape, skew = (EyeShape._make(map(median, zip(*rows, strict=True))) for rows in (shapes, skews))
    return Sight(shape, skew, middle_pose(poses), middle(gazes) if network else None)
