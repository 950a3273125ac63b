"""How the tracker does where it is hard: fairness, false eyes, shut eyes, bad light and time."""

import argparse
from collections.abc import Callable
from pathlib import Path

from bench.peer import add_peer_argument
from bench.robustness import motion, stills
from edge.errors import ConfigError

_PARTS: dict[str, Callable[[argparse.Namespace], str]] = {
    "groups": lambda args: stills.groups(args.data),
    "rooms": lambda args: stills.empty_rooms(args.data),
    "shut": lambda args: stills.shut_eyes(args.data),
    "light": lambda args: stills.hard_light(args.data),
    "infrared": lambda args: stills.infrared(args.mrl) if args.mrl else "Needs --mrl.\n",
    "jitter": lambda args: motion.jitter(args.data, args.mediapipe),
    "drift": lambda args: motion.drift(args.data),
    "return": lambda args: motion.returning(args.data),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of measuring sets")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--mrl", type=Path, help="the MRL eye set's folder")
    add_peer_argument(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.data / "fairface/labels.npz").exists():
        raise ConfigError(f"{args.data} lacks the measuring sets; see docs/background/benchmarks.md")
    for name in args.only:
        print(f"## {name}\n\n{_PARTS[name](args)}", flush=True)
    return 0
