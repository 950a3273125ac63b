"""A day of someone whose natural blinks are slow."""

from collections import Counter
from dataclasses import replace

import numpy as np

from bench.gaze.sets import Sets
from bench.gaze.simulator import Person
from bench.markdown import table
from bench.player import grid
from edge.gaze.aim import Aim
from edge.policy.selector import Context, Selector
from edge.protocol.events import Dwell
from edge.protocol.preferences import Preferences
from edge.sample import Sample

_FPS, _HOURS = 15, 8
_BLINK_S, _SPREAD, _PERIOD_S = 0.4, 0.3, 3.0
_LOOK_S = 3.0


def day(_: Sets) -> str:
    """Eight hours at 15 FPS. Blinks come at random, 20 a minute, log-normal about 0.4 s with σ = 0.3.

    The person looks at another button every 3 s. The rest of a look that has selected is not blocked.
    """
    return table(("Blinks", "Calls", "Looks", "Dwells", "Blocked"), [play(_HOURS * 3600)])


def play(seconds: float, seed: int = 0) -> tuple[int, int, int, int, str]:
    rng, selector, total = (
        np.random.default_rng(seed),
        Selector(Preferences(), zones=grid(2, 1)),
        Counter[str](),
    )
    opened, shut = (Person().sample((0.5, 0.5), lids=(lid, lid)) for lid in (1.0, 0.0))
    start_s, end_s, dwelt = 0.0, 0.0, -1.0

    def point(sample: Sample, *, blinking: bool) -> Aim:
        at = None if blinking else complex(0.25 + sample.time_s // _LOOK_S % 2 / 2, 0.5)
        return Aim(at, at, calibrated=True, sure=True, error=0.03 + 0.03j)

    for frame in range(round(seconds * _FPS)):
        time_s = frame / _FPS
        if time_s >= end_s:
            start_s = end_s + rng.exponential(_PERIOD_S - _BLINK_S)
            end_s = start_s + _BLINK_S * rng.lognormal(0, _SPREAD)
            total["blinks"] += 1
        sample = replace(shut if time_s >= start_s else opened, time_s=time_s)
        step = selector.step(sample, time_s, point, Context(may_call=True))
        if any(isinstance(event, Dwell) for event in step.events):
            total["dwells"], dwelt = total["dwells"] + 1, time_s
        total["calls"] += step.call is not None
        chosen = selector.blocked == "look_away" and time_s - dwelt < _LOOK_S
        total["blocked"] += selector.blocked is not None and not chosen
    share = total["blocked"] / (seconds * _FPS)
    return total["blinks"], total["calls"], round(seconds / _LOOK_S), total["dwells"], f"{share:.2%}"
