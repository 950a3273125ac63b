"""Boils the samples of a calibration down to one steady look for each target and pose of the head."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from edge.gaze.geometry import Eyes, EyeShape, Face, Pose, Sight
from edge.gaze.mapping import HEAD_SLACK, Look, head_cues


def middle_pose(poses: Sequence[Pose]) -> Pose:
    centres, acrosses, facings, frames_px = zip(*poses, strict=True)
    return Pose(middle(centres), middle(acrosses), middle(facings), frames_px[0])


def middle(points: Sequence[complex]) -> complex:
    """The median on each axis."""
    return complex(median([point.real for point in points]), median([point.imag for point in points]))


def steady_looks(seen: Iterable[tuple[complex, Face]], eyes: Eyes) -> list[Look]:
    """Medians, so that a glance away or the edge of a blink leaves no mark."""
    by_target: defaultdict[complex, list[Look]] = defaultdict(list)
    for target, face in seen:
        if sight := face.sight(eyes):
            by_target[target].append(Look(target, sight))
    return [_median_look(group) for looks in by_target.values() for group in _by_pose(looks)]


def _by_pose(looks: list[Look]) -> Iterator[list[Look]]:
    while looks:
        groups: tuple[list[Look], list[Look]] = [looks[0]], []
        for look in looks[1:]:
            changes = zip(head_cues(look.sight.pose, looks[0].sight.pose), HEAD_SLACK, strict=True)
            groups[any(abs(change) > 2 * slack for change, slack in changes)].append(look)
        alike, looks = groups
        yield alike


def _median_look(looks: list[Look]) -> Look:
    if len(looks) == 1:
        return looks[0]
    shapes, skews, poses = zip(*(look.sight for look in looks), strict=True)
    shape, skew = (EyeShape._make(map(median, zip(*rows, strict=True))) for rows in (shapes, skews))
    return Look(looks[0].target, Sight(shape, skew, middle_pose(poses)))
