"""Replays looks at buttons through the real pointer and selector, and counts what they select."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from bench.player import Player
from edge.control.check_due import FEW
from edge.protocol.zones import Zone
from edge.sample import Point, Sample

FPS = 10
PATIENCE_S = 4
_GLANCE_S = 0.5
HEADER = "Looks", "Right", "Wrong", "Nothing"


class Wish(NamedTuple):
    """A look that lasts until it selects or the person gives up. Its samples are shown round and round."""

    zone: Zone
    samples: Sequence[Sample]
    wait_s: float = 0.0
    """Of no frames, before it."""
    scored: bool = True
    glance: bool = False
    """It is too short to select."""


def middle_of(zone: Zone) -> Point:
    return zone.x + zone.width / 2, zone.y + zone.height / 2


def replay(
    player: Player, wishes: Iterable[Wish], time_s: float = 0, *, checked: bool = True
) -> Counter[str]:
    results: Counter[str] = Counter()
    selections = 0
    for zone, samples, wait_s, scored, glance in wishes:
        if wait_s:
            player.pointer.reset()
        player.pointer.settled, selected = checked or selections >= FEW, None
        for sample in _frames(samples, time_s + wait_s, _GLANCE_S if glance else PATIENCE_S):
            time_s = sample.time_s
            if selected := player.play([sample]).selections:
                break
        selections += bool(selected)
        results[judge(zone, selected[0].zone if selected else None)] += scored and not glance
    return results


def judge(meant: Zone, selected: str | None) -> str:
    return "Nothing" if selected is None else "Right" if selected == meant.name else "Wrong"


def shares(results: Counter[str]) -> tuple[object, ...]:
    return results.total(), *(f"{results[name] / results.total():.1%}" for name in HEADER[1:])


def _frames(samples: Sequence[Sample], start_s: float, length_s: float) -> Iterator[Sample]:
    for index, sample in enumerate(islice(cycle(samples), round(length_s * FPS)), 1):
        yield replace(sample, time_s=start_s + index / FPS, track_id=1, person=1, alive=True, repeated=False)
