"""Spoilt pictures, in which nobody means to select. Both dwells and long blinks are on."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from bench.gaze.error import on_screen
from bench.gaze.sets import Sets
from bench.markdown import table
from bench.player import Player, grid
from bench.selection.takes import (
    BOTH,
    Shot,
    eyes_in,
    filmed,
    real_blinks,
)
from bench.selection.upsets import UPSETS, beside, fist, hands
from edge.arrays import Image
from edge.gaze.calibration import Calibration
from edge.sources.files import list_folder, read_image
from edge.vision.crop import grey

RATES = (30, 6)
_STILLS = 40
_HEADER = "Scene", "Takes", *(f"Selections at {fps} FPS" for fps in RATES)

Scenes = Iterable[tuple[str, list[Shot]]]


def disturbed(sets: Sets) -> str:
    """The picture is spoilt for 1.2 s: of 40 London faces, 40 from BioID, and the sharp real blinks."""
    return table(_HEADER, _tally(_disturbed(sets)))


def glances(sets: Sets) -> str:
    """Calibrated, on 3×3 zones: the picture is spoilt for 1.5 s, 0.1 s into a glance at another zone."""
    calibration, scenes = spoilt_glances(sets)
    return table(_HEADER, _tally(scenes, calibration))


def spoilt_glances(sets: Sets) -> tuple[Calibration, Scenes]:
    calibration = Calibration.fit(sets.targets36[0].samples, on_screen(sets.targets36[0].targets))
    images = list(map(grey, sets.targets36_images[1]))
    scenes = []
    for home, away in zip(images[::2], images[::-2], strict=True):
        spoilt = {"A frozen camera": Shot(away, 1.5, frozen=True)}
        if pupils := eyes_in(home):
            spoilt |= {name: Shot(upset(home, pupils), 1.5) for name, upset in UPSETS.items()}
        scenes += [
            (name, [Shot(home, 0.7), Shot(away, 0.1), shot, Shot(home, 0.4)]) for name, shot in spoilt.items()
        ]
    return calibration, scenes


def between(image: Image, other: Image, *, frozen: bool = False) -> list[Shot]:
    return [Shot(image, 0.7), Shot(other, 1.2, frozen), Shot(image, 0.5)]


def _disturbed(sets: Sets) -> Scenes:
    blinks = [
        (blink, pupils) for blink in real_blinks(sets) if blink.sharp and (pupils := eyes_in(blink.opened))
    ]
    folders = (list_folder(sets.data / name) for name in ("london", "bioid"))
    stills = [read_image(path) for paths in folders for path in paths[:: len(paths) // _STILLS][:_STILLS]]
    for image in (*map(grey, stills), *(blink.opened for blink, _ in blinks)):
        if pupils := eyes_in(image):
            yield from ((name, between(image, upset(image, pupils))) for name, upset in UPSETS.items())
    for (opened, shut, _), pupils in blinks:
        yield "The camera freezes in a blink", between(opened, shut, frozen=True)
        yield "A fist on one eye while the other shuts", between(opened, fist(shut, pupils))
    for still, (blink, its_pupils) in zip(map(grey, stills[_STILLS:]), blinks, strict=False):
        user = np.pad(still, ((0, 0), (0, still.shape[1])), "edge")
        if pupils := eyes_in(user):
            for name, scale, seen in (
                ("A nearer face leans in and shuts its eyes", 1.4, user),
                ("A face beside does so while the user's eyes are hidden", 0.9, hands(user, pupils)),
            ):
                opened, shut = (beside(seen, pupils, image, its_pupils, scale) for image in blink[:2])
                first = Shot(beside(user, pupils, blink.opened, its_pupils, scale), 1.5)
                yield name, [Shot(user, 1), first, *between(opened, shut)]


def _tally(scenes: Scenes, calibration: Calibration | None = None) -> list[tuple[object, ...]]:
    totals: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for name, shots in scenes:
        totals[name][0] += 1
        for fps in RATES:
            player = Player(BOTH, calibration, grid(3, 3))
            totals[name][fps] += len(player.play(filmed(shots, fps)).selections)
    return [(name, *total.values()) for name, total in totals.items()]
