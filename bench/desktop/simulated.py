"""Many clicks, and ten minutes of reading, on a simulated clock."""

import random
from functools import partial
from typing import NamedTuple

from bench.desktop.desk import Desk
from bench.desktop.errors import SCREEN_MM, Errors
from bench.desktop.user import User, Wish, holds, reading
from edge.desktop.buttons import Box

TARGET_MM = 5
CLICKS_A_SITTING = 8
READING_S = 600


class Try(NamedTuple):
    outcome: str
    """`hit`, `elsewhere`, or `none` if the user gave up."""
    dock_looks: int
    place_looks: int
    seconds: float


def target(rng: random.Random) -> Box:
    width, height = (TARGET_MM / side for side in SCREEN_MM)
    return Box(rng.uniform(0, 1 - width), rng.uniform(0, 1 - height), width, height)


def clicks(errors: Errors, rng: random.Random, *, confirms: bool = True) -> list[Try]:
    """One sitting, from the start of the program."""
    desk, tries = Desk(errors.expected, errors.grid), []
    for _ in range(CLICKS_A_SITTING):
        user, box, began_s = User(partial(errors.near, rng=rng), confirms=confirms), target(rng), desk.time_s
        outcome = "none"
        if desk.grant(Wish("click", [box]), user):
            action, point = desk.done[-1][:2]
            outcome = "hit" if action == "click" and holds(box, point) else "elsewhere"
        tries.append(Try(outcome, user.looks["dock"], user.looks["place"], desk.time_s - began_s))
    return tries


def read(errors: Errors, rng: random.Random) -> tuple[int, int]:
    """How often the computer was told anything, and the dock opened. The reader closes it when it does."""
    desk, user, openings = Desk(errors.expected, errors.grid), User(partial(errors.near, rng=rng)), 0
    for point, seconds in reading(rng):
        if desk.time_s > READING_S:
            break
        user.look_at(point)
        desk.look(user.gaze, seconds)
        openings += not desk.controller.idle
        while not desk.controller.idle and desk.time_s <= READING_S:
            user.pursue(None, desk.controller.view, desk.time_s)
            desk.look(user.gaze)
    return len(desk.done), openings
