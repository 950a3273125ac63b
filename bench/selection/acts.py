"""Everyday acts of the rendered person, whose lids, gaze and head are known exactly.

Each begins and ends at ease, so that their tracks can be joined into longer stories.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from edge.arrays import Image
from edge.demo.face import with_noise

if TYPE_CHECKING:
    from models.render.person import Person

FPS = 30
BEFORE_S, AFTER_S = 0.5, 0.3
"""At ease, on either side of an act."""
Pose: TypeAlias = dict[str, float]
Act: TypeAlias = list[tuple[float, Pose]]
"""Poses, each with the seconds that it takes to reach. What a pose leaves out is at ease."""

_AT_EASE: Pose = {"left": 0, "right": 0, "squeeze": 0, "down": 0.5, "yaw": 0, "pitch": 0, "sink": 0}
_SHUT: Pose = {"left": 1, "right": 1}


def _held(pose: Pose, reach_s: float, hold_s: float, return_s: float) -> Act:
    return [(reach_s, pose), (hold_s, pose), (return_s, {})]


def _shaken(pose: Pose, shake: Pose, period_s: float, times: int) -> Act:
    return [(0.12, pose), *[(period_s / 2, pose | shake), (period_s / 2, pose)] * times, (0.2, {})]


MEANT: dict[str, Act] = {
    "closure": _held(_SHUT, 0.1, 0.8, 0.15),
    "gentle closure": _held(_SHUT, 0.25, 0.8, 0.3),
    "squeezed closure": _held(_SHUT | {"squeeze": 0.7}, 0.1, 0.8, 0.15),
    "closure from the bottom row": [*_held({"down": 0.95}, 0.1, 0.5, 0)[:2], *_held(_SHUT, 0.1, 0.8, 0.15)],
    "hold": _held(_SHUT, 0.1, 4, 0.15),
}
SHOWN: dict[str, Act] = {
    "closure with a nod": _held(_SHUT | {"pitch": -12, "sink": 15}, 0.2, 0.7, 0.2),
    "half closure": _held({"left": 0.6, "right": 0.6}, 0.15, 0.8, 0.15),
    "slow closure": _held(_SHUT, 0.7, 0.8, 0.4),
    "wink": _held({"left": 1, "yaw": 13}, 0.15, 0.8, 0.15),
}
"""Meant by someone who has shown that they close their eyes so."""
UNMEANT: dict[str, Act] = {
    "blink": _held(_SHUT, 0.08, 0.08, 0.15),
    "laugh": _shaken(_SHUT | {"squeeze": 0.8}, {"pitch": 7, "sink": -6}, 0.25, 4),
    "squint": _held({"left": 0.4, "right": 0.4, "squeeze": 0.5}, 0.2, 1, 0.2),
    "cough": _shaken(_SHUT | {"squeeze": 0.6}, {"pitch": -10, "sink": 12}, 0.35, 2),
    "yawn": _held(_SHUT | {"squeeze": 0.5, "pitch": 12, "sink": -8}, 0.6, 1.4, 0.5),
    "look at the bottom edge": _held({"down": 1.05}, 0.1, 1.2, 0.1),
    "look far down": _held({"down": 1.9}, 0.12, 1.2, 0.12),
    "look at a plate": _held({"down": 2.6, "pitch": -15, "sink": 15}, 0.3, 1.2, 0.3),
    "lids sink in 0.6 s": _held(_SHUT, 0.6, 0.9, 0.2),
    "lids sink in 1 s": _held(_SHUT, 1, 0.9, 0.2),
    "doze": _held(_SHUT, 1.2, 3.5, 0.3),
    "nod off": [(0.8, _SHUT), (3, _SHUT | {"pitch": -15, "sink": 20}), (0.25, {})],
}
ACTS = MEANT | SHOWN | UNMEANT
SETTINGS: dict[str, dict[str, Any]] = {
    "plain": {},
    "glasses": {"glare": 0.1},
    "infrared": {"infrared": True},
    "dim": {"light": 0.15},
    "turned": {"yaw_deg": 25},
    "chin up": {"pitch_deg": 15},
    "lying": {"roll_deg": 40},
    "far": {"position_mm": (80, 40, 800)},
    "one low lid": {"droop": (0.0, 0.5)},
    "low lids": {"droop": (0.55, 0.55)},
}


def film(data: Path, act: str, setting: str) -> Iterator[tuple[Image, float]]:
    steps_s, poses = zip((0, {}), (BEFORE_S, {}), *ACTS[act], (AFTER_S, {}), strict=True)
    keys_s = np.cumsum(steps_s)
    for frame, time_s in enumerate(np.arange(0, keys_s[-1], 1 / FPS).tolist()):
        pose = {
            name: round(float(np.interp(time_s, keys_s, [it.get(name, ease) for it in poses])), 2)
            for name, ease in _AT_EASE.items()
        }
        yield with_noise(_picture(data, setting, **pose), frame), time_s


@cache
def _person(data: Path) -> "Person":
    from models.render.person import Person  # It takes seconds to compile.

    return Person(data)


@cache
def _picture(data: Path, setting: str, **pose: float) -> Image:
    from models.render.person import Shot

    shot = Shot(**SETTINGS[setting])
    x_mm, y_mm, z_mm = shot.position_mm
    changes: dict[str, Any] = {
        "look": (0.5, pose["down"]),
        "closure": (pose["right"], pose["left"]),
        "squeeze": pose["squeeze"],
        "yaw_deg": shot.yaw_deg + pose["yaw"],
        "pitch_deg": shot.pitch_deg + pose["pitch"],
        "position_mm": (x_mm, y_mm + pose["sink"], z_mm),
    }
    return _person(data).take(Shot(**SETTINGS[setting] | changes)).image
