"""Dwells, replayed from real frames."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from bench.gaze.error import leaving_one_out, on_screen
from bench.gaze.sets import Sets, Sitting
from bench.markdown import table
from edge.arrays import Point
from edge.gaze.calibration import Calibration
from edge.gaze.engine import Engine
from edge.gaze.output import Event
from edge.gaze.settings import GazeSettings
from edge.gaze.zones import Layout, Zone
from edge.sample import Sample

FPS = 30
_BEFORE_S, _LOOK_S = 0.5, 2.0


def grid_of_zones(columns: int, rows: int) -> Layout:
    cells = [(column, row) for row in range(rows) for column in range(columns)]
    return Layout(tuple(Zone(f"{x},{y}", x / columns, y / rows, 1 / columns, 1 / rows) for x, y in cells), 1)


def events_of(samples: Iterable[Sample], kind: str, engine: Engine | None = None) -> list[Event]:
    engine = engine or Engine(GazeSettings())
    events = (event for sample in samples for event in engine.step(sample, sample.time_s).events)
    return [event for event in events if event.event_type == kind]


def dwells(sets: Sets) -> str:
    """Each frame of the 36-target set is held for 2 s, after a look at a far dot.

    The calibration is from the round's other dots, and the dots are the cells of a 6×6 screen.
    """
    rounds = [it._replace(targets=on_screen(it.targets)) for it in sets.targets36]
    trials = [(it, *trial) for it in rounds for trial in leaving_one_out(it, Calibration.fit)]
    rows = []
    for columns, lines in ((3, 2), (3, 3), (6, 6)):
        layout = grid_of_zones(columns, lines)
        tally = Counter(_outcome(layout, *trial) for trial in trials)
        right = f"{tally['right'] / len(trials):.1%}"
        rows.append((f"{columns}×{lines}", len(trials), right, tally["none"], tally["wrong"]))
    return table(("Zones", "Looks", "Right zone", "No dwell", "A zone not looked at"), rows)


def _outcome(
    layout: Layout, sitting: Sitting, calibration: Calibration, sample: Sample, target: Point
) -> str:
    engine = Engine(settings := GazeSettings())
    engine.use(calibration, settings.preferences)
    engine.set_layout(layout)
    far, _ = max(
        zip(sitting.samples, sitting.targets, strict=True), key=lambda look: math.dist(look[1], target)
    )
    script = [far] * round(_BEFORE_S * FPS) + [sample] * round(_LOOK_S * FPS)
    samples = (replace(it, time_s=index / FPS, track_id=1) for index, it in enumerate(script))
    chosen = [event.zone for event in events_of(samples, "dwell", engine)]
    meant = layout.active.at(*target)
    return "none" if not chosen else "right" if meant and chosen == [meant.name] else "wrong"
