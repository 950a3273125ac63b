"""Who is the user, visits, the search for small and turned faces, and what they cost."""

import argparse
from pathlib import Path

from bench.faces import cost, people, search, user
from edge.errors import ConfigError

_PARTS = {
    "user": user.stories,
    "stories": people.stories,
    "clips": people.clips,
    "stills": search.stills,
    "video": search.video,
    "rooms": search.rooms,
    "cost": cost.costs,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of measuring sets")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--record", action="store_true", help="only record the tracks that the tests play")


def run(args: argparse.Namespace) -> int:
    if not (args.data / "london/pupils.csv").exists():
        raise ConfigError(f"{args.data} lacks the measuring sets; see docs/background/benchmarks.md")
    if args.record:
        print(user.stories(args.data, keep=True))
        return 0
    for name in args.only:
        print(f"## {name}\n\n{_PARTS[name](args.data)}", flush=True)
    return 0
