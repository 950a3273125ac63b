"""Whether each person makes one visit and keeps the pointer, and a picture makes none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.faces.stage import Figure, Portrait, Script, film, london, room, track, visits_in
from bench.markdown import table
from edge.sample import Sample
from edge.sources.files import read_video

_CLIPS = {
    "video/three_people.gif": 3,
    "video/two_people.gif": 2,
    "video/backs_turned.mp4": 0,
    "video/head_turns.mp4": 1,
    "video/talking_face.webm": 1,
}
_CASTS = 20


class Story(NamedTuple):
    script: Script
    seconds: float
    visits: int


def five_people(cast: Sequence[Portrait]) -> Story:
    """Three stand on one spot, 1.2 s apart, and then two side by side."""
    stays = [(Figure(cast[index], 320, 220, 60), 3.7 * index) for index in range(3)]
    stays += [(Figure(cast[3], 180, 230, 54), 11.1), (Figure(cast[4], 450, 220, 50), 11.1)]
    return Story(lambda t: [one.swaying(t) for one, start_s in stays if 0 <= t - start_s < 2.5], 14, 5)


def turning_away(cast: Sequence[Portrait]) -> Story:
    """Unseen for 1.5 s, and back a little to one side."""
    before, after = Figure(cast[0], 320, 220, 60), Figure(cast[0], 370, 240, 54, roll_deg=8)
    return Story(lambda t: [(before if t < 2 else after).swaying(t)] * (not 2 <= t < 3.5), 6, 1)


def poster(cast: Sequence[Portrait]) -> Story:
    """Someone walks past in front of it."""
    picture, walker = Figure(cast[0], 320, 200, 40), Figure(cast[1], 0, 240, 60)
    return Story(lambda t: [picture, replace(walker, x=180 * (t - 2))], 8, 1)


def screen(cast: Sequence[Portrait]) -> Story:
    """Its programme cuts from face to face."""
    return Story(lambda t: [Figure(cast[int(t / 2)], 400, 200, 36, on_screen=True).swaying(t)], 6, 0)


def eight_people(cast: Sequence[Portrait]) -> Story:
    figures = [
        Figure(cast[index], 85 + 155 * (index % 4), 110 + 230 * (index // 4), 38) for index in range(8)
    ]
    return Story(lambda t: [one.swaying(t) for one in figures], 5, 8)


STORIES: dict[str, Callable[[Sequence[Portrait]], Story]] = {
    "Three people 1.2 s apart, then two side by side": five_people,
    "One who turns away for 1.5 s": turning_away,
    "A poster, and one who walks past it": poster,
    "A screen": screen,
    "Eight at once": eight_people,
}


def played(data: Path, story: Callable[[Sequence[Portrait]], Story], index: int) -> tuple[int, int]:
    """The visits made and the visits due, with the cast and the room of this index."""
    portraits = london(data)
    chosen = np.random.default_rng(index).permutation(len(portraits))[:8]
    script, seconds, due = story([portraits[one] for one in chosen])
    return len(visits_in(track(film(script, seconds, room(data, index, (640, 480)))))), due


def clip_samples(path: Path) -> list[Sample]:
    return track((frame.image, frame.time_s) for frame in read_video(path))


def stories(data: Path) -> str:
    rows = []
    for name, story in STORIES.items():
        results = [played(data, story, index) for index in range(_CASTS)]
        wrong = [str(made) for made, due in results if made != due]
        rows.append((name, results[0][1], f"{_CASTS - len(wrong)} of {_CASTS}", ", ".join(wrong) or None))
    return table(("Story", "Visits due", "Casts that made just those", "The others made"), rows)


def clips(data: Path) -> str:
    single = [*sorted(data.glob("drivers/*.avi")), *sorted(data.glob("blinks/*_low_fps.avi"))]
    rows = []
    for path, due in [*((data / name, due) for name, due in _CLIPS.items()), *((one, 1) for one in single)]:
        samples = clip_samples(path)
        strangers = sum(sample.stranger for sample in samples)
        rows.append((path.relative_to(data), due, len(visits_in(samples)), f"{strangers} of {len(samples)}"))
    return table(("Clip", "People", "Visits", "Frames given to a stranger"), rows)
