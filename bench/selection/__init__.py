"""Both sides of the bargain: selections that nobody meant, and meant ones that were missed."""

import argparse

from bench import gaze
from bench.selection import blinks, meant, rendered, unmeant

ROWS = {
    "clips": unmeant.clips,
    "disturbed": unmeant.disturbed,
    "looks-down": unmeant.looks_down,
    "glances": unmeant.glances,
    "long-blinks": meant.long_blinks,
    "rendered": rendered.closures,
    "dwells": meant.dwells,
    "columns": meant.columns,
    "calls": meant.calls,
    "blinks": blinks.f1,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    gaze.add_arguments(parser, ROWS)


def run(args: argparse.Namespace) -> int:
    return gaze.run(args, ROWS)
