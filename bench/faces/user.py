"""Play the stories of who is the user on pictures, and record their tracks for the tests to play again."""

import lzma
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec

from bench.faces.stage import film, london, wall
from bench.faces.user_stories import STORIES, USER, Story
from bench.markdown import table
from bench.rig.daemon import ROOT
from edge.policy.user_choice import UserChoice
from edge.sample import Handover, Sample
from edge.vision.pipeline import Vision
from edge.vision.settings import TrackerSettings
from edge.vision.track import Track

RECORDING = ROOT / "tests/policy/tracks/user.json.xz"
_FPS, _FRAME_WH = 15, (640, 480)

Recording: TypeAlias = list[tuple[float, list[Track]]]


class Moment(NamedTuple):
    time_s: float
    user: Sample | None
    """Their face, if it is in view."""
    reason: Handover | None


def _choose(choice: UserChoice, story: Story, tracks: list[Track], time_s: float) -> Moment:
    if time_s == 0 or time_s >= story.request_s > time_s - 1 / _FPS:
        choice.expect(story.expected._replace(claims=int(time_s > 0)), _FRAME_WH, time_s)
    chosen, user = choice.choose(tracks, time_s), choice.user
    return Moment(
        time_s, chosen.sample if user and chosen is user.track else None, user.reason if user else None
    )


def record(story: Story, data: Path) -> Recording:
    vision, choice, recording = Vision(TrackerSettings(), live=True), UserChoice(), []
    other = replace(USER, portrait=london(data)[3])
    for image, time_s in film(lambda t: story.script(t, other), story.seconds, wall(_FRAME_WH), _FPS):
        recording.append((time_s, tracks := vision.see(image, time_s)))
        _choose(choice, story, tracks, time_s)
        vision.focus_on(choice.focus)
    return recording


def replay(story: Story, recording: Recording) -> list[Moment]:
    choice = UserChoice()
    return [_choose(choice, story, tracks, time_s) for time_s, tracks in recording]


def faults(story: Story, moments: list[Moment]) -> Iterator[str]:
    for from_s, to_s, holder in story.holders:
        during = [it for it in moments if from_s <= it.time_s < to_s]
        if wrong := [
            time_s
            for time_s, user, _ in during
            if not (holder.is_in(user) if holder and user else not (holder or user))
        ]:
            yield f"the wrong user from {wrong[0]:.1f} to {wrong[-1]:.1f} s"
    if moments[-1].reason != story.reason:
        yield f"the reason is {moments[-1].reason}"


def save(recordings: dict[str, Recording]) -> None:
    """Pixels keep one decimal, and other numbers three."""
    text = msgspec.json.encode(recordings, enc_hook=lambda point: (point.real, point.imag))
    rounding = msgspec.json.Decoder(float_hook=lambda it: round(float(it), 1 if float(it) > 50 else 3))
    RECORDING.parent.mkdir(parents=True, exist_ok=True)
    RECORDING.write_bytes(lzma.compress(msgspec.json.encode(rounding.decode(text))))


@cache
def load() -> dict[str, Recording]:
    text = lzma.decompress(RECORDING.read_bytes())
    return msgspec.json.decode(text, type=dict[str, Recording], dec_hook=lambda _, pair: complex(*pair))


def stories(data: Path, *, keep: bool = False) -> str:
    """With `keep`, the tracks replace those that the tests play."""
    recordings = {name: record(story, data) for name, story in STORIES.items()}
    if keep:
        save(recordings)
    results: Iterable[tuple[str, str]] = (
        (name, "; ".join(faults(story, replay(story, recordings[name]))) or "right")
        for name, story in STORIES.items()
    )
    return table(("Story", "Who was the user"), list(results))
