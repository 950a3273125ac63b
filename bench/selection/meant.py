"""Scenes in which someone does mean to select."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

import msgspec

from bench.gaze.error import leaving_one_out, on_screen, stated
from bench.gaze.sets import Sets
from bench.markdown import table
from bench.player import Played, Player, grid
from bench.selection.takes import BOTH, Shot, filmed, real_blinks
from edge.arrays import Point
from edge.gaze.calibration import Calibration
from edge.policy.zones import Layout
from edge.protocol.zones import Zone
from edge.vision.crop import grey

RATES = (30, 10)
_HOLDS_S = (0.8, 1.2, 2.0)
_GRIDS = ((3, 2), (3, 3), (6, 6))
_OUTCOMES = "Looks", "Right zone", "No dwell", "Wrong zone"


def held_blinks(sets: Sets) -> str:
    """Each labelled blink, with its most shut frame held for 0.8, 1.2 and 2 s, through the tracker."""
    fired: defaultdict[tuple[str, int], list[bool]] = defaultdict(list)
    for (opened, shut, sharp), fps, hold_s in product(real_blinks(sets), RATES, _HOLDS_S):
        played = Player(BOTH).play(filmed([Shot(opened, 0.6), Shot(shut, hold_s), Shot(opened, 0.4)], fps))
        kind = "30 FPS clips" if sharp else "6–17 FPS clips, where it is mostly half open or blurred"
        fired[kind, fps].append(len(played.selections) == 1)
    rows = [(*key, len(hits), f"{sum(hits) / len(hits):.1%}") for key, hits in fired.items()]
    return table(("Frame from", "Played at FPS", "Closures", "Selected once"), rows)


def dwells(sets: Sets) -> str:
    """Each frame of the 36-target set is held for 2 s after a look at a far dot, through the tracker.

    The calibration is from the round's other dots, and the dots are the cells of a 6×6 screen.
    """
    tallies: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for sitting, images in zip(sets.targets36, sets.targets36_images, strict=True):
        targets = on_screen(sitting.targets)
        trials = leaving_one_out(sitting._replace(targets=targets), Calibration.fit)
        for (calibration, _, target), image in zip(trials, images, strict=True):
            shots = [Shot(grey(images[_farthest(targets, target)]), 0.6), Shot(grey(image), 2)]
            for fps in RATES:
                samples = filmed(shots, fps)
                for size in _GRIDS:
                    played = Player(None, calibration, zones := grid(*size)).play(samples)
                    tallies["{}×{}".format(*size), fps][_outcome(played, zones, target)] += 1
    return table(("Zones", "FPS", *_OUTCOMES), [(*key, *_cells(tallies[key])) for key in sorted(tallies)])


def columns(sets: Sets) -> str:
    """With no calibration and `column_dwell`, on three columns: each look is held for 5 s.

    Neither set records its screen, so each is given the width that best suits the whole set.
    """
    rows, zones = [], grid(3, 1)
    for name, sittings in (("free_head.csv", sets.free_head), ("36 targets", sets.targets36)):
        settings, tally = msgspec.structs.replace(stated(sittings), column_dwell=True), Counter[str]()
        for sitting in sittings:
            for sample, target in zip(sitting.samples, on_screen(sitting.targets), strict=True):
                held = (replace(sample, time_s=tick / 6, alive=True) for tick in range(30))
                tally[_outcome(Player(settings, None, zones).play(held), zones, target)] += 1
        rows.append((name, *_cells(tally)))
    return table(("Set", *_OUTCOMES), rows)


def _farthest(targets: list[Point], target: Point) -> int:
    return max(range(len(targets)), key=lambda index: math.dist(targets[index], target))


def _outcome(played: Played, zones: tuple[Zone, ...], target: Point) -> str:
    chosen, meant = [event.zone for event in played.selections], Layout(zones).at(complex(*target), 0)
    return "none" if not chosen else "right" if meant and chosen == [meant.name] else "wrong"


def _cells(tally: Counter[str]) -> tuple[object, ...]:
    return tally.total(), f"{tally['right'] / tally.total():.1%}", tally["none"], tally["wrong"]
