"""Clicks on 5 mm targets through `pupild desktop`. The gaze errors are real, and the user is simulated."""

import argparse
import os
import random
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from bench import markdown
from bench.desktop import errors, live, simulated
from bench.desktop.errors import Errors
from bench.desktop.simulated import Try
from bench.gaze.sets import Sets
from bench.rig.daemon import ROOT

LEAST_HIT, MOST_ELSEWHERE = 0.95, 0.01
SITTINGS = 120
_HEADER = "Errors", "Tries", "Hit", "Elsewhere", "Looks at the place", "Looks at the dock", "Seconds"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data = Path(os.environ.get("PUPIL_DATA", ROOT.parent / "shared/data"))
    parser.add_argument("--data", type=Path, default=data, help="the folder with gaze/, phone/ and tablet/")
    parser.add_argument("--only", choices=("simulated", "live"), help="on a simulated clock, or under Xvfb")
    parser.add_argument("--clicks", type=int, default=20, help="live, with each set (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=10, help="of live reading (default: %(default)s)")


def run(args: argparse.Namespace) -> int:
    sets = Sets(args.data, args.data / "targets36", args.data / "blinks", None)
    measured = {
        "Tablet": errors.within_sitting(sets.tablet, errors.TABLET),
        "Phone, a later sitting, checked": errors.after_check(sets.phone, errors.PHONE),
    }
    print(f"{__doc__}\n")
    met = []
    if args.only != "live":
        met += _simulated(measured)
    if args.only != "simulated":
        met += _live(measured, args.clicks, args.minutes)
    return int(not all(met))


def _simulated(measured: dict[str, list[Errors]]) -> list[bool]:
    rng, tries = random.Random(25), dict[str, list[Try]]()
    for confirms, habit in ((True, ""), (False, "; never using the Click button")):
        for name, sittings in measured.items():
            chosen = (sittings[number % len(sittings)] for number in range(SITTINGS))
            tries[name + habit] = [
                it for each in chosen for it in simulated.clicks(each, rng, confirms=confirms)
            ]
    print(f"## The daemon's selecting, on a simulated clock\n\n{_table(tries)}")
    reads = [simulated.read(rng.choice(sittings), rng) for sittings in measured.values() for _ in range(5)]
    return [*map(_is_met, tries.values()), _tell_reading(reads, simulated.READING_S / 60)]


def _live(measured: dict[str, list[Errors]], clicks: int, minutes: float) -> list[bool]:
    rng = random.Random(25)
    print("## The rendered person and the real daemon, under Xvfb and Openbox\n", flush=True)
    with tempfile.TemporaryDirectory() as folder, live.session(Path(folder)) as session:
        tasks = dict(live.story(session))
        print(markdown.table(("Task", "Done"), tasks.items()), flush=True)
        read = _tell_reading([live.read(session, 60 * minutes, rng)], minutes)
        tries = {name: live.clicks(session, rng.choice(each), clicks, rng) for name, each in measured.items()}
    print(_table(tries))
    # Each set alone has too few tries to judge.
    return [*tasks.values(), read, not clicks or _is_met([it for each in tries.values() for it in each])]


def _tell_reading(reads: list[tuple[int, int]], minutes: float) -> bool:
    clicks, openings = map(sum, zip(*reads, strict=True))
    print(
        f"Reading for {len(reads)} × {minutes:g} minutes: {clicks} clicks; the dock opened {openings} times\n"
    )
    return clicks == 0


def _share(tries: Iterable[Try], outcome: str) -> float:
    return fmean(it.outcome == outcome for it in tries)


def _is_met(tries: list[Try]) -> bool:
    clicks = (it for it in tries if it.outcome != "none")
    return _share(tries, "hit") >= LEAST_HIT and _share(clicks, "elsewhere") <= MOST_ELSEWHERE


def _table(tries: dict[str, list[Try]]) -> str:
    rows = [
        (
            name,
            len(each),
            *(f"{_share(each, outcome):.1%}" for outcome in ("hit", "elsewhere")),
            *(
                f"{fmean(getattr(it, key) for it in each):.1f}"
                for key in ("place_looks", "dock_looks", "seconds")
            ),
        )
        for name, each in tries.items()
        if each
    ]
    return markdown.table(_HEADER, rows)
