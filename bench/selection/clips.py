"""Real footage of closures, winks, looks down and yawns, as the policy takes it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bench.gaze.sets import Sets
from bench.markdown import table
from bench.player import Player, grid
from bench.selection.takes import frames_of
from bench.selection.tracks import Track, cached, joined, thinned
from edge.errors import PupildError
from edge.gaze.settings import GazeSettings
from edge.policy import settings
from edge.policy.gestures import Claim
from edge.policy.showing import as_shown
from edge.protocol.events import LongBlink
from edge.protocol.preferences import Preferences
from edge.sample import Sample

RATES = (30, 10)
MEANT = ("deliberate_long", "wink_left", "wink_right")
_BLINK = Preferences(select_by="blink")
_LEAD_S = 0.5
"""Of open eyes, around a closure that is played alone."""


class Clip(NamedTuple):
    name: str
    track: Track
    labels: dict[str, list[list[int]]]
    """The first and last frame of each thing that happens."""


def track_of(data: Path, path: Path) -> Track:
    if not path.exists():
        raise PupildError(f"{path} is missing")
    return cached(data, f"{path.parent.name}/{path.stem}", partial(frames_of, path))


def labelled(data: Path, only: str | None = None) -> list[Clip]:
    """The clips of closures.json, and talking_face's look down."""
    listed = json.loads((data / "closures.json").read_bytes())["clips"]
    paths = [(data / "closures" / Path(it["path"]).name, it.get("labels", {})) for it in listed]
    paths.append((data / "video/talking_face.webm", {"look_down": [[227, 277]]}))
    return [
        Clip(path.name, track_of(data, path), labels) for path, labels in paths if only in (None, path.name)
    ]


def player(preferences: Preferences, **changes: Any) -> Player:
    return Player(GazeSettings(**msgspec.structs.asdict(preferences) | changes), zones=grid(3, 2))


def asked(samples: Iterable[Sample]) -> Counter[str]:
    """What a device with the default settings takes this face to have asked for."""
    samples, claim = list(samples), Claim(Preferences())
    played = player(Preferences()).play(samples)
    return Counter(
        selections=len(played.selections),
        calls=played.calls,
        checks=player(Preferences(), pointer="head").play(samples).recentres,
        claims=sum(map(claim.update, samples)),
    )


def defaults(sets: Sets) -> str:
    """Every real clip, whole, with the default settings and a named profile. Nothing in them is meant."""
    others = [*sets.videos, *sorted((sets.data / "drivers").glob("*"))]
    tracks = [clip.track for clip in labelled(sets.data)]
    tracks += [track_of(sets.data, path) for path in others if path.stem != "talking_face"]
    rows = []
    for fps in (*RATES, 6):
        seen = [list(thinned(track, fps)) for track in tracks]
        total = sum(map(asked, seen), Counter[str]())
        counts = (total[name] for name in ("selections", "calls", "checks", "claims"))
        rows.append((fps, len(seen), sum(map(len, seen)), *counts))
    return table(("FPS, at most", "Clips", "Frames", "Selections", "Calls", "Checks", "Claims"), rows)


def by_blink(sets: Sets) -> str:
    """With `select_by = "blink"`. Someone who nods or winks has first shown their first closure."""
    rows = []
    for clip in labelled(sets.data):
        for label, spans in clip.labels.items():
            counts = (sum(selected(clip, label, fps)) for fps in RATES)
            rows.append((clip.name, label, "yes" if label in MEANT else "no", len(spans), *counts))
    return table(("Clip", "Label", "Meant", "Count", *(f"Selected at {fps} FPS" for fps in RATES)), rows)


def selected(clip: Clip, label: str, fps: float) -> list[bool]:
    """For each span with this label, whether a long blink's middle lies in it."""
    preferences, track = shown_in(clip, label) if label in MEANT else _BLINK, clip.track
    middles_s = [
        time_s - settings.REOPEN_S - event.duration_ms / 2000
        for time_s, event in player(preferences).play(thinned(track, fps)).events
        if isinstance(event, LongBlink)
    ]
    return [
        any(track[first].time_s <= it <= track[last].time_s for it in middles_s)
        for first, last in clip.labels[label]
    ]


def shown_in(clip: Clip, label: str) -> Preferences:
    """The defaults if the first such closure selects under them, or else what showing it three times sets."""
    (first, last), track = clip.labels[label][0], clip.track
    fps = 1 / (track[first + 1].time_s - track[first].time_s)
    lead = round(_LEAD_S * fps)
    once = [*_padded(track, first - lead, last + lead)]
    if player(_BLINK).play(joined([once], fps)).selections:
        return _BLINK
    shown = as_shown(_BLINK, list(joined([once] * 3, fps)), [])
    return _BLINK if isinstance(shown, str) else shown


def _padded(track: Track, first: int, last: int) -> Iterator[Sample]:
    return (track[max(frame, 0)] for frame in range(first, last + 1))
