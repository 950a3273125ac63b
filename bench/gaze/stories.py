"""A person's days at the device: drift, learning and head pointing, counted in selections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from bench.gaze.checks import checked
from bench.gaze.error import on_screen
from bench.gaze.sets import Sets, Sitting
from bench.gaze.wishes import FPS, HEADER, PATIENCE_S, Wish, judge, middle_of, replay, shares
from bench.markdown import table
from bench.player import Player, grid
from edge.gaze.calibration import Calibration
from edge.gaze.settings import GazeSettings
from edge.policy.zones import is_within
from edge.protocol.zones import Zone

if TYPE_CHECKING:
    from bench.gaze.rendered import Sitter

_DAY_S, _LOOKS_A_DAY = 8 * 3600, 240
_BETWEEN_SITTINGS_S = 3600
_HEAD_LOOKS = 40
_HEAD_REACTION_S = 0.5
_HEAD_DEG_PER_SCREEN = (18, 12)
"""How far the person turns in a frame for the miss that they see."""


def real_days(sets: Sets) -> str:
    """Real people, sitting after sitting. Each full one in turn is the calibration, for all of the others.

    free_head.csv has no gaze network, and gives its top and bottom rows of dots.
    """
    free_head = [it._replace(targets=on_screen(it.targets)) for it in sets.free_head]
    rows = [
        (name, f"{columns}×{lines}", way, *shares(days(sittings, grid(columns, lines), **how)))
        for name, sittings, columns, lines in (
            ("phone", sets.phone, 3, 3),
            ("free_head.csv", free_head, 4, 2),
        )
        for way, how in (
            ("a check", {}),
            ("no check", {"check": False}),
            ("a check, no learning", {"learn": False}),
        )
    ]
    return table(("Set", "Buttons", "With", *HEADER), rows)


def days(
    sittings: list[Sitting], zones: tuple[Zone, ...], *, check: bool = True, learn: bool = True
) -> Counter[str]:
    """A sitting whose check is refused has the wider margins until a few selections.

    The pictures of the check are also among the looks, as a button there has no others.
    """
    results: Counter[str] = Counter()
    rng, settings = np.random.default_rng(0), GazeSettings(learn_drift=learn)
    for first in (it for it in sittings if len(set(it.targets)) >= 9):
        player = Player(settings, calibration := Calibration.fit(first.samples, first.targets), zones)
        for day, sitting in enumerate(it for it in sittings if it.person == first.person and it is not first):
            if after := checked(calibration, sitting) if check else None:
                player = Player(settings, calibration := after, zones)
            wishes = _wishes_in(sitting, zones, rng)
            results += replay(player, wishes, day * _BETWEEN_SITTINGS_S, checked=after is not None)
    return results


def _wishes_in(sitting: Sitting, zones: tuple[Zone, ...], rng: np.random.Generator) -> Iterator[Wish]:
    """Each button once, in any order, after a glance at another as the person sits down."""
    looks = []
    for zone in zones:
        # Of the dots on a button, the one farthest from the screen's middle stands for it.
        dots = [it for it in sitting.targets if is_within(zone, complex(*it))]
        if dot := max(dots, key=lambda it: abs(it[1] - 0.5), default=None):
            looks.append(
                Wish(
                    zone,
                    [
                        sample
                        for sample, at in zip(sitting.samples, sitting.targets, strict=True)
                        if at == dot
                    ],
                )
            )
    order = rng.permutation(len(looks)).tolist()
    yield looks[order[-1]]._replace(wait_s=1, glance=True)
    yield from (looks[index] for index in order)


def day(sets: Sets) -> str:
    """The rendered person's 8 hours: slumping 7 cm, rolling 25°, being moved twice, dusk, and a drooping lid.

    A careless look is at a button's lower right edge, or past it, and is not itself scored.
    """
    sitter, calibration = _seated(sets.data)
    rows = []
    for columns, lines, careless in ((4, 3, 0.0), (4, 3, 0.2), (6, 4, 0.0)):
        zones = grid(columns, lines)
        wishes = list(_day_of(sitter, zones, careless))
        for learn in (True, False):
            player = Player(msgspec.structs.replace(sitter.settings, learn_drift=learn), calibration, zones)
            rows.append(
                (
                    f"{columns}×{lines}",
                    f"{careless:.0%}",
                    "on" if learn else "off",
                    *shares(replay(player, wishes)),
                )
            )
    return table(("Buttons", "Careless looks", "Learning", *HEADER), rows)


def _day_of(sitter: "Sitter", zones: tuple[Zone, ...], careless: float) -> Iterator[Wish]:
    """Bursts of six selections, each after a glance elsewhere."""
    rng, zone = sitter.rng, zones[0]
    for index in range(_LOOKS_A_DAY):
        shot = sitter.at_hour(8 * index / _LOOKS_A_DAY)
        if index % 6 == 0:
            samples = sitter.see(sitter.looking(shot, middle_of(zone)))
            yield Wish(zone, samples, 6 * _DAY_S / _LOOKS_A_DAY, glance=True)
        zone = _another(zones, zone, rng)
        scored = rng.random() >= careless
        off = rng.normal(0, 0.06, 2) if scored else rng.uniform(0.35, 0.65, 2)
        x, y = (middle_of(zone) + off * (zone.width, zone.height)).tolist()
        yield Wish(zone, sitter.see(sitter.looking(shot, (x, y)), 3), scored=scored)


def head(sets: Sets) -> str:
    """The rendered person looks at a button, sees the point, and turns their head to bring it there."""
    sitter, calibration = _seated(sets.data)
    rows = []
    for kind, columns, lines in (
        ("gaze", 16, 9),
        ("gaze+head", 10, 5),
        ("gaze+head", 16, 9),
        ("head", 10, 5),
    ):
        zones = grid(columns, lines)
        player = Player(msgspec.structs.replace(sitter.settings, pointer=kind), calibration, zones)
        results: Counter[str] = Counter()
        zone, frame, turn = zones[0], 0, np.zeros(2)
        for look in range(_HEAD_LOOKS + 1):
            zone, selected = _another(zones, zone, sitter.rng), []
            if kind != "head":
                turn = np.zeros(2)
            for step in range(PATIENCE_S * FPS):
                frame += 1
                (sample,) = sitter.see(sitter.turned(middle_of(zone), *turn))
                if selected := player.play([replace(sample, time_s=frame / FPS)]).selections:
                    break
                point = player.aim.point
                if kind != "gaze" and point is not None and step >= _HEAD_REACTION_S * FPS:
                    turn += np.subtract((point.real, point.imag), middle_of(zone)) * _HEAD_DEG_PER_SCREEN
            results[judge(zone, selected[0].zone if selected else None)] += look > 0
        rows.append((f"`{kind}`", f"{columns}×{lines}", *shares(results)))
    return table(("Pointer", "Buttons", *HEADER), rows)


def _another(zones: tuple[Zone, ...], last: Zone, rng: np.random.Generator) -> Zone:
    others = [zone for zone in zones if zone != last]
    return others[rng.integers(len(others))]


@cache
def _seated(data: Path) -> tuple["Sitter", Calibration]:
    """The renderer is slow to load, and needs more than the other rows do."""
    from bench.gaze.rendered import Sitter

    sitter = Sitter(data)
    return sitter, sitter.calibrate()
