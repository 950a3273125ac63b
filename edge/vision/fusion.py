"""Geometric fusion: region boxes to pupils, and pupils to faces."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from edge.sample import Method
from edge.vision.regions import Box, Region

_MAX_TILT = math.radians(50)
_MAX_SIZE_RATIO = 1.7
# The distance between the eyes over the face's size; a turned head brings them closer.
_APART_RANGE = (0.45, 1.45)


class Pupil(NamedTuple):
    point: complex
    confidence: float
    method: Method
    face_size: float
    """The distance between the eyes that the boxes suggest."""


def _span(
    places: tuple[int, int], first: tuple[float, float], second: tuple[float, float]
) -> tuple[float, float] | None:
    """P's two edges along one axis, from two boxes' places (0 to 2) and extents on that axis."""
    boxes = list(zip(places, (first, second), strict=True))
    starts = [extent[1 - place] for place, extent in boxes if place < 2]
    ends = [extent[2 - place] for place, extent in boxes if place > 0]
    return (min(starts), max(ends)) if starts and ends else None


def candidate(a: Box, b: Box) -> Box | None:
    """P as two surrounding boxes fix it, or None if they leave one of its edges open.

    Every box shares edges with P, so this one rule covers each pair that the paper lists.
    """
    across = _span((a.region.column, b.region.column), (a.left, a.right), (b.left, b.right))
    down = _span((a.region.row, b.region.row), (a.top, a.bottom), (b.top, b.bottom))
    if across is None or down is None:
        return None
    return Box(Region.P, across[0], down[0], across[1], down[1], min(a.confidence, b.confidence))


def consensus(pupil: Box, boxes: Sequence[Box]) -> complex:
    """P's centre as the mean of all the boxes' opinions: each edge that one shares with P is a vote."""
    half = complex(pupil.right - pupil.left, pupil.bottom - pupil.top) / 2
    votes = []
    for region, left, top, right, bottom, _ in boxes:
        row, column = divmod(region, 3)
        x = (right + half.real, (left + right) / 2, left - half.real)[column]
        y = (bottom + half.imag, (top + bottom) / 2, top - half.imag)[row]
        votes.append(complex(x, y))
    return sum(votes) / len(votes)


def fuse(boxes: Sequence[Box]) -> Box | None:
    """One eye's P: the detected one, else the candidates' intersection, else their mean."""
    for box in boxes:
        if box.region is Region.P:
            return box
    candidates = [found for pair in combinations(boxes, 2) if (found := candidate(*pair))]
    if not candidates:
        return None
    _, lefts, tops, rights, bottoms, confidences = zip(*candidates, strict=True)
    edges = max(lefts), max(tops), min(rights), min(bottoms)
    if edges[0] > edges[2] or edges[1] > edges[3]:
        edges = fmean(lefts), fmean(tops), fmean(rights), fmean(bottoms)
    return Box(Region.P, *edges, max(confidences))


def group_eyes(boxes: Iterable[Box]) -> list[list[Box]]:
    """Gather boxes by their point nearest to P, keeping the most confident of each class."""
    groups: list[tuple[complex, float, dict[Region, Box]]] = []
    for box in sorted(boxes, key=lambda box: (box.region is not Region.P, -box.confidence)):
        region, left, top, right, bottom, _ = box
        row, column = divmod(region, 3)
        point = complex(right + (left - right) * column / 2, bottom + (top - bottom) * row / 2)
        reach = (right - left) * (2.5 if column == 1 else 1)
        for seed, seed_reach, members in groups:
            if abs(point - seed) < max(reach, seed_reach):
                members.setdefault(region, box)
                break
        else:
            groups.append((point, reach, {region: box}))
    return [list(members.values()) for _, _, members in groups]


def pair_eyes(pupils: Sequence[Pupil]) -> list[tuple[Pupil, Pupil]]:
    """Faces as (image-left, image-right) pupils, best fit first. No pupil serves two faces."""
    fits = []
    for a, b in combinations(sorted(pupils, key=lambda pupil: pupil.point.real), 2):
        apart, tilt = cmath.polar(b.point - a.point)
        ratio = apart / ((a.face_size + b.face_size) / 2)
        mismatch = abs(math.log(a.face_size / b.face_size))
        if (
            abs(tilt) < _MAX_TILT
            and mismatch < math.log(_MAX_SIZE_RATIO)
            and _APART_RANGE[0] < ratio < _APART_RANGE[1]
        ):
            fits.append((abs(ratio - 1) + mismatch + abs(tilt) / 2 - a.confidence - b.confidence, a, b))
    faces: list[tuple[Pupil, Pupil]] = []
    for _, a, b in sorted(fits, key=lambda fit: fit[0]):
        if not any(a in face or b in face for face in faces):
            faces.append((a, b))
    return faces
