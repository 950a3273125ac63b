"""Both sides of the bargain: selections that nobody meant, and meant ones that were missed."""

import argparse

from bench import gaze
from bench.selection import blinks, clips, meant, rendered, slow_blinks, unmeant

ROWS = {
    "by-blink": clips.by_blink,
    "defaults": clips.defaults,
    "rendered": rendered.closures,
    "slow-blinks": slow_blinks.day,
    "disturbed": unmeant.disturbed,
    "glances": unmeant.glances,
    "held-blinks": meant.held_blinks,
    "dwells": meant.dwells,
    "columns": meant.columns,
    "blinks": blinks.f1,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    gaze.add_arguments(parser, ROWS)


def run(args: argparse.Namespace) -> int:
    return gaze.run(args, ROWS)
