"""Boils the samples of a calibration down to one steady look for each target and pose of the head."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import Literal, TypeAlias

from edge.gaze.geometry import EyeShape, Face, Pose, between
from edge.gaze.mapping import HEAD_SLACK, Look, head_cues
from edge.sample import EyeChoice

Eyes: TypeAlias = Literal["both", "left", "right"]


def eyes_for(choice: EyeChoice) -> list[Eyes]:
    """The eyes that may give a point under this choice, the usual best first."""
    return ["both", "left", "right"] if choice in ("auto", "both") else [choice]


def shape_of(face: Face, eyes: Eyes) -> EyeShape | None:
    if eyes == "both":
        return between(face.left, face.right) if face.left and face.right else None
    return face.left if eyes == "left" else face.right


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
        if shape := shape_of(face, eyes):
            by_target[target].append(Look(target, shape, face.pose))
    return [_median_look(group) for looks in by_target.values() for group in _by_pose(looks)]


def _by_pose(looks: list[Look]) -> Iterator[list[Look]]:
    while looks:
        groups: tuple[list[Look], list[Look]] = [looks[0]], []
        for look in looks[1:]:
            changes = zip(head_cues(look.pose, looks[0].pose), HEAD_SLACK, strict=True)
            groups[any(abs(change) > 2 * slack for change, slack in changes)].append(look)
        alike, looks = groups
        yield alike


def _median_look(looks: list[Look]) -> Look:
    if len(looks) == 1:
        return looks[0]
    targets, shapes, poses = zip(*looks, strict=True)
    return Look(targets[0], EyeShape._make(map(median, zip(*shapes, strict=True))), middle_pose(poses))
