"""The rendered person's acts, as the policy takes them."""

from collections import Counter
from functools import partial
from pathlib import Path

from bench.gaze.sets import Sets
from bench.markdown import table
from bench.selection import acts, clips
from bench.selection.tracks import Track, cached, joined, thinned
from edge.protocol.preferences import Preferences

_EVERYWHERE = (
    "closure",
    "gentle closure",
    "squeezed closure",
    "blink",
    "squint",
    "look far down",
    "lids sink in 0.6 s",
)


def track_of(data: Path, act: str, setting: str = "plain") -> Track:
    return cached(data, f"rendered/{setting}/{act}", partial(acts.film, data, act, setting))


def closures(sets: Sets) -> str:
    """Each act six times in a row, at 30 and 10 FPS.

    Some are also made in glasses, infrared and dim light, turned, lying, far off and with low lids.
    """
    rows = []
    for act in acts.MEANT | acts.UNMEANT:
        total = Counter[str]()
        for setting in acts.SETTINGS if act in _EVERYWHERE else ["plain"]:
            for fps in clips.RATES:
                story = list(thinned(joined([track_of(sets.data, act, setting)] * 6, acts.FPS), fps))
                asked, by_blink = clips.asked(story), clips.player(Preferences(select_by="blink")).play(story)
                total.update(
                    takes=1, selected=asked["selections"] + asked["checks"], called=asked["calls"] > 0
                )
                total.update(clicks=len(by_blink.selections))
        meant = "yes" if act in acts.MEANT else "no"
        rows.append((act, meant, *total.values()))
    return table(
        ("Act", "Meant", "Takes", "Selections by default", "Takes that call", "Clicks by blink"), rows
    )
