"""Moves the lids, brows and cheeks: with the gaze, in a droop, and in a gentle or a squeezed closure."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats
from models.paint.canvas import Rng
from models.render.head import Head
from models.render.mesh import EXPRESSIONS, Mesh

_TEMPLATE_GAP_MM = 9.8
_OVERLAP_MM = 0.3
_BLINK = EXPRESSIONS.index("eyeBlink")


class Habits(NamedTuple):
    """How far a person's face follows their gaze."""

    lids: float = 1.0
    lids_sideways: float = 0.7
    lower_lid: float = 0.7
    corners: float = 0.15
    brows: float = 0.05


def random_habits(rng: Rng) -> Habits:
    return Habits(*rng.uniform((0.68, 0.3, 0.4, 0, 0), (1.3, 1.1, 1, 0.35, 0.12)).tolist())


@dataclass(frozen=True)
class Expression:
    droop: tuple[float, float] = (0.0, 0.0)
    """How far each upper lid hangs, as a share of the gap; below 0 the eye is wide."""
    closure: tuple[float, float] = (0.0, 0.0)
    """The share of what gap is left that each lid closes."""
    shapes: dict[str, float] = field(default_factory=dict)
    """Weights for any of `EXPRESSIONS`."""


def squeezed(rng: Rng, effort: float) -> dict[str, float]:
    """The shapes of eyes that are screwed up, as in a laugh or a hard closure."""
    most = {"eyeSquint": 0.9, "cheekSquint": 0.8, "cheekRaiser": 0.5, "browDown": 1, "mouthSmile": 0.9}
    return {name: effort * rng.uniform(0, top) for name, top in (most | {"noseSneer": 0.5}).items()}


def express(
    mesh: Mesh, head: Head, habits: Habits, expression: Expression, angles: Floats
) -> tuple[Floats, Floats]:
    """The vertices, and how far each is on a lid that has come down, from 0 to 1.

    `angles` are each eye's turn in the head, right and up, in radians.
    """
    upper, lower = mesh.lids[:, 1:8], mesh.lids[:, :8:-1]
    at_rest = (head.vertices[upper[:, 3], 1] - head.vertices[lower[:, 3], 1]).clip(3)
    size, droop = at_rest / _TEMPLATE_GAP_MM, np.array(expression.droop)
    down, up = (-angles[:, 1]).clip(0) * habits.lids / 0.66, angles[:, 1].clip(0) * habits.lids / 0.45
    inward = angles[:, 0] * (1, -1) * habits.lids_sideways / 0.8
    following = {
        "eyeLookDown": down * habits.lower_lid * (0.5 + 0.5 * size).clip(max=1),
        "eyeBlink": size * (0.75 * down * (1 - habits.lower_lid) + droop.clip(0) * (1 - 0.8 * down).clip(0)),
        "eyeLookUp": up,
        "eyeLookIn": inward.clip(0),
        "eyeLookOut": (-inward).clip(0),
        "eyeWide": 2.4 * (-droop).clip(0),
    }
    weights = np.zeros((len(EXPRESSIONS), 2), np.float32)
    for name, weight in (*following.items(), *expression.shapes.items()):
        weights[EXPRESSIONS.index(name)] += weight
    vertices = head.vertices + np.tensordot(weights, mesh.expressions, 2)
    travel_mm = 10.5 * np.sin(angles[:, 1].mean())
    vertices[:, 1] += travel_mm * (habits.corners * mesh.near_eyes + habits.brows * mesh.near_brows)

    lowered = weights[_BLINK] + 0.7 * weights[EXPRESSIONS.index("eyeLookDown")]
    for eye, closure in enumerate(expression.closure):
        blink = mesh.expressions[_BLINK, eye]
        gap = vertices[upper[eye, 3], 1] - vertices[lower[eye, 3], 1]
        closing_mm = closure * (gap + _OVERLAP_MM) + (1 - closure) * min(0, gap - 1)
        weight = closing_mm / (blink[lower[eye, 3], 1] - blink[upper[eye, 3], 1])
        vertices += weight * blink
        lowered[eye] += weight
        if closure > 0.8:
            _seal(vertices, blink[:, 1], upper[eye], lower[eye], 5 * (closure - 0.8))
    return vertices, mesh.on_upper_lid * lowered.clip(0, 1)[(mesh.vertices[:, 0] > 0).astype(int)]


def _seal(
    vertices: Floats, fall: Floats, upper: NDArray[np.int64], lower: NDArray[np.int64], share: float
) -> None:
    """The blink shape suits one outline of eye. Bring this one's lids together along their whole length."""
    upper, lower = (edge[np.argsort(vertices[edge, 0])] for edge in (upper, lower))
    moving = np.flatnonzero(fall < -0.3)
    xs, edge_xs = vertices[moving, 0], vertices[upper, 0]
    gaps = vertices[upper, 1] - np.interp(edge_xs, vertices[lower, 0], vertices[lower, 1]) + _OVERLAP_MM
    nearness = (fall[moving] / np.interp(xs, edge_xs, fall[upper].clip(max=-3))).clip(0, 1)
    vertices[moving, 1] -= share * nearness * np.interp(xs, edge_xs, gaps)
