"""The rendered person, whose lids and gaze are known exactly."""

from collections import Counter, defaultdict
from itertools import product
from typing import Any

from bench.gaze.sets import Sets
from bench.markdown import table
from bench.player import Player
from bench.selection.takes import Shot, filmed

_RATES = (30, 10, 6)
_SETTINGS: tuple[dict[str, Any], ...] = (
    {},
    {"glare": 0.1},
    {"infrared": True},
    {"light": 0.15},
    {"yaw_deg": 25},
    {"pitch_deg": 15},
    {"roll_deg": 40},
    {"position_mm": (80, 40, 800)},
    {"droop": (0.0, 0.5)},
)
_LOOKS = ((0.5, 0.5), (0.1, 0.1), (0.9, 0.9))
_ACTS: dict[str, dict[str, Any]] = {
    "Meant: shuts the eyes": {"closure": (1, 1)},
    "Meant: squeezes them shut": {"closure": (1, 1), "squeeze": 0.7},
    "Looks far below the screen": {"look": (0.5, 1.9)},
    "Squints": {"closure": (0.4, 0.4), "squeeze": 0.5},
    "Winks": {"closure": (1, 0)},
    "Rubs one eye, and the other shuts": {"closure": (1, 1), "hand_over": 0},
    "Is dazzled through glasses": {"glare": 2.0},
    "Is smeared by a jolt": {"smear_px": 20},
}


def closures(sets: Sets) -> str:
    """Each act lasts 1.2 s, in glasses, infrared and dim light, turned, lying, far off and with a low lid."""
    from models.render import person  # It takes seconds to compile, and no other row needs it.

    sitter = person.Person(sets.data)
    totals: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for setting, look in product(_SETTINGS, _LOOKS):
        before = {"look": look, "noise": 0} | setting
        opened = sitter.take(person.Shot(**before)).image
        for name, act in _ACTS.items():
            shots = [
                Shot(opened, 0.7),
                Shot(sitter.take(person.Shot(**before | act)).image, 1.2),
                Shot(opened, 0.5),
            ]
            totals[name].update({fps: len(Player().play(filmed(shots, fps)).selections) for fps in _RATES})
    rows = [(name, len(_SETTINGS) * len(_LOOKS), *total.values()) for name, total in totals.items()]
    return table(("The person", "Takes", *(f"Selections at {fps} FPS" for fps in _RATES)), rows)
