"""Everyday stories of who is the user. Most give every part to one face, so that likeness is no help."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bench.faces.stage import Figure, demo_portrait
from edge.policy.user import Expected
from edge.sample import Handover

USER = Figure(demo_portrait(), 190, 230, 64)
BESIDE = replace(USER, x=470)
LEANING, SEATED_BEHIND, FAR = (replace(BESIDE, size=size) for size in (90, 40, 30))
TELEVISION = replace(BESIDE, size=40, on_screen=True)
SHARED, NAMED = Expected(), Expected(named=True)
CALIBRATED = Expected(places=((USER.x, USER.y, USER.size),), named=True)
END = math.inf


class Story(NamedTuple):
    script: Callable[[float, Figure], Iterable[Figure]]
    """Who is in view at each time. It is also given a second person, in the user's chair."""
    seconds: float
    expected: Expected
    holders: list[tuple[float, float, Figure | None]]
    """From when to when the user must be the face at this place; with None, no face."""
    reason: Handover
    """Why the last user has the device."""
    request_s: float = END
    """When someone selects the profile."""


def closing(figure: Figure, time_s: float, start_s: float, times: int = 3) -> Figure:
    """Closures of 0.8 s, one every 1.6 s, with the head held still."""
    during = start_s - 1 <= time_s < start_s + 1.6 * times
    shut = during and time_s >= start_s and (time_s - start_s) % 1.6 < 0.8
    return replace(figure.swaying(start_s - 1 if during else time_s), shut=shut)


def between(first: Figure, last: Figure, share: float) -> Figure:
    x, y, size = np.add(
        (first.x, first.y, first.size),
        np.clip(share, 0, 1) * np.subtract((last.x, last.y, last.size), (first.x, first.y, first.size)),
    )
    return replace(first, x=x, y=y, size=size)


def _hidden(
    other: Figure, from_s: float, to_s: float, *, moves: bool = True
) -> Callable[[float, Figure], list[Figure]]:
    """The user's eyes are covered for a time, with another face beside them all along."""
    return lambda t, _: [
        replace(USER.swaying(t), hidden=from_s < t < to_s),
        *[other.swaying(t) if moves else other] * (t > 0.5),
    ]


def _passing_in_front(t: float, _: Figure) -> list[Figure]:
    carer = between(LEANING, replace(LEANING, x=200), min(t - 2, 8 - t))
    return [USER.swaying(t), *[carer.swaying(t)] * (t > 0.5)]


def _in_the_chair(t: float, other: Figure) -> list[Figure]:
    return [other.swaying(t)] * (3.2 <= t < 8) if 2 <= t < 9 else [USER.swaying(t)]


def _sat_and_moved_aside(t: float, other: Figure) -> list[Figure]:
    carer = between(other, BESIDE, (t - 36) / 2)
    return [USER.swaying(t)] * (t < 2 or t > 40) + [carer.swaying(t)] * (t > 4)


_SLUMPED = replace(USER, x=470, y=320, size=46)
_STANDING_BACK = replace(FAR, x=400)
_MOVED = replace(USER, x=130, y=300, size=46)

STORIES = {
    "A carer leans in": Story(
        lambda t, _: [USER.swaying(t), *[LEANING.swaying(t)] * (t > 1)],
        5,
        SHARED,
        [(0.3, END, USER)],
        "vacant",
    ),
    "A carer shows the user how to close their eyes": Story(
        lambda t, _: [USER.swaying(t), *[closing(BESIDE, t, 4)] * (t > 1)],
        10,
        CALIBRATED,
        [(0.3, END, USER)],
        "vacant",
    ),
    "A carer hides the user for five seconds": Story(
        _passing_in_front, 10, SHARED, [(3, 7, None), (9, END, USER)], "vacant"
    ),
    "The user is covered for long, with a carer beside them": Story(
        _hidden(BESIDE, 3, 36), 38, CALIBRATED, [(3.5, 36, None), (37, END, USER)], "returned"
    ),
    "A user with no calibration is covered, with a carer beside them": Story(
        _hidden(BESIDE, 3, 23), 25, NAMED, [(3.5, 23, None), (24, END, USER)], "returned"
    ),
    "The user is covered, with a poster beside them": Story(
        _hidden(BESIDE, 2, 9, moves=False), 11, SHARED, [(2.5, 9, None), (10, END, USER)], "vacant"
    ),
    "A visitor looks at their phone, with a friend beside them": Story(
        _hidden(BESIDE, 3, 11),
        13,
        SHARED,
        [(3.5, 8.5, None), (9.5, 11, BESIDE), (12.5, END, USER)],
        "returned",
    ),
    "A poster was there first": Story(
        lambda t, _: [BESIDE, *[USER.swaying(t)] * (t > 2)], 6, SHARED, [(4.5, END, USER)], "outranked"
    ),
    "A television is on when the user comes": Story(
        lambda t, _: [TELEVISION.swaying(t), *[USER.swaying(t)] * (t > 4)],
        6,
        SHARED,
        [(0.5, 4, None), (5, END, USER)],
        "vacant",
    ),
    "A television stays on behind the empty chair": Story(
        lambda t, _: [TELEVISION.swaying(t), *[USER.swaying(t)] * (not 3 <= t < 11)],
        13,
        SHARED,
        [(3.5, 11, None), (12, END, USER)],
        "vacant",
    ),
    "Someone sits far behind the empty chair": Story(
        lambda t, _: [USER.swaying(t) if t < 2 else FAR.swaying(t)], 10, SHARED, [(2.2, END, None)], "vacant"
    ),
    "Someone far off, who was left out, closes their eyes three times": Story(
        lambda t, _: [USER.swaying(t) if t < 2 else closing(FAR, t, 4)],
        9.5,
        SHARED,
        [(2.2, 7.5, None), (8.5, END, FAR)],
        "claim",
    ),
    "Someone far off, who was left out, selects a profile": Story(
        lambda t, _: [USER.swaying(t) if t < 2 else FAR.swaying(t)],
        6,
        SHARED,
        [(2.2, 5, None), (5.2, END, FAR)],
        "request",
        request_s=5,
    ),
    "The user slumps and leans back, and a carer leans over their place": Story(
        lambda t, _: [between(USER, _SLUMPED, (t - 1.5) / 3).swaying(t), *[USER.swaying(t)] * (t > 5)],
        9,
        CALIBRATED,
        [(5, END, _SLUMPED)],
        "vacant",
    ),
    "The user is wheeled out, and back to another spot": Story(
        lambda t, _: [USER.swaying(t)] if t < 2 else [_MOVED.swaying(t)] * (t > 8),
        10,
        CALIBRATED,
        [(9, END, _MOVED)],
        "returned",
    ),
    "The user lies dead still in their place, with a carer nearer": Story(
        lambda t, _: [USER, *[LEANING.swaying(t)] * (t > 1)], 12, CALIBRATED, [(0.3, END, USER)], "vacant"
    ),
    "A carer sets the device up before the user is there": Story(
        lambda t, _: [BESIDE.swaying(t), *[USER.swaying(t)] * (t > 2)],
        5,
        CALIBRATED,
        [(4, END, USER)],
        "outranked",
        request_s=1,
    ),
    "A carer switches on and leaves, and the user has no calibration": Story(
        lambda t, _: [USER.swaying(t), *[LEANING.swaying(t)] * (t < 3)],
        35,
        NAMED,
        [(34, END, USER)],
        "waited",
    ),
    "A carer switches on and stays, and the user closes their eyes three times": Story(
        lambda t, _: [BESIDE.swaying(t), *[closing(USER, t, 5)] * (t > 2)],
        10.5,
        NAMED,
        [(1, 8.5, BESIDE), (9.6, END, USER)],
        "claim",
    ),
    "A photograph of the user stands by their empty chair": Story(
        lambda t, _: [BESIDE] * (t > 0.5) + [USER.swaying(t)] * (not 3 < t < 10),
        12,
        CALIBRATED,
        [(3.5, 10, None), (11, END, USER)],
        "returned",
    ),
    "A visitor who waited behind steps up": Story(
        lambda t, _: [
            *[between(SEATED_BEHIND, USER, t - 3.5).swaying(t)] * (t > 0.5),
            *[USER.swaying(t)] * (t < 3),
        ],
        6,
        SHARED,
        [(3.2, 4, None), (5.2, END, USER)],
        "vacant",
    ),
    "A visitor steps up while a passer-by is far off": Story(
        lambda t, _: [FAR.swaying(t), *[USER.swaying(t)] * (t > 2)], 5, SHARED, [(4, END, USER)], "outranked"
    ),
    "A visitor stands still in front of a television with no frame": Story(
        lambda t, _: [SEATED_BEHIND.swaying(t)] * (t > 0.5) + [USER.swaying(t)] * (t < 3) + [USER] * (t > 11),
        14,
        SHARED,
        [(3.2, 11, None), (11.6, END, USER)],
        "vacant",
    ),
    "A carer comes in at the back while the user is away": Story(
        lambda t, other: (
            [USER.swaying(t)] * (t < 2) + [between(other, SEATED_BEHIND, 1).swaying(t)] * (t > 6)
        ),
        12,
        NAMED,
        [(2.2, END, None)],
        "vacant",
    ),
    "The user is back after a minute, and the carer who took over stays": Story(
        lambda t, other: (
            [USER.swaying(t)] * (t < 2)
            + [between(other, BESIDE, 1).swaying(t)] * (t > 6)
            + [_MOVED.swaying(t)] * (t > 70)
        ),
        73,
        CALIBRATED,
        [(37, 70, BESIDE), (72, END, _MOVED)],
        "returned",
    ),
    "The next visitor walks up, but stays far back": Story(
        lambda t, _: (
            [USER.swaying(t)]
            if t < 2
            else [between(replace(FAR, x=600), _STANDING_BACK, (t - 6) / 3).swaying(t)] * (t > 6)
        ),
        10,
        SHARED,
        [(9, END, _STANDING_BACK)],
        "vacant",
    ),
    "A visitor stands far off, beside a poster that has hung there for long": Story(
        lambda t, _: [USER] + [FAR.swaying(t)] * (t > 11), 14, SHARED, [(13, END, FAR)], "outranked"
    ),
    "Someone in a dark doorway is taken for a screen, and closes their eyes three times": Story(
        lambda t, _: [closing(TELEVISION, t, 3)], 9, SHARED, [(1, 6.5, None), (7.5, END, TELEVISION)], "claim"
    ),
    "A friend carries on, and much later someone takes the first visitor's spot": Story(
        lambda t, _: [USER.swaying(t)] * (not 3 < t < 40) + [BESIDE.swaying(t)] * (t > 0.5),
        43,
        SHARED,
        [(9.5, END, BESIDE)],
        "waited",
    ),
    "A carer tries the device in the user's place, and then wheels the user there": Story(
        lambda t, other: (
            [other.swaying(t)] * (t < 3) + [between(BESIDE, USER, (t - 3) / 2).swaying(t)] * (t > 0.5)
        ),
        36,
        CALIBRATED,
        [(35.5, END, USER)],
        "waited",
    ),
    "The next visitor takes the same spot": Story(
        _in_the_chair, 7, SHARED, [(2.2, 3.6, None), (4.5, END, USER)], "vacant"
    ),
    "A carer sits in the user's chair for a moment": Story(
        _in_the_chair, 11, CALIBRATED, [(2.2, 9, None), (10, END, USER)], "returned"
    ),
    "A carer sits in the user's chair for long, and moves aside for them": Story(
        _sat_and_moved_aside, 43, CALIBRATED, [(38.5, 40, BESIDE), (42, END, USER)], "returned"
    ),
}
