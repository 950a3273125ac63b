"""Record the traces of the rendered person: `python -m tests.control.record_traces DATA`."""

import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from edge import Tracker
from edge.sample import Sample
from tests.control.desk import MIDDLE, SHUT, Desk

TRACES = Path(__file__).parent / "traces"
BUTTONS = {f"{column}{row}": ((column + 0.5) / 3, (row + 0.5) / 2) for row in range(2) for column in range(3)}


class Filmed:
    """Stands in for the simulated person: each sample is tracked in a rendered frame."""

    def __init__(self, data):
        from models.render import person

        self.shot, self._tracker = person.Shot(position_mm=(0, 70, 550)), Tracker(live=True)
        taker, desk = person.Person(data), person.Desk(size_wh=(1280, 720))
        self._picture = cache(lambda shot: taker.take(replace(shot, noise=0), desk).image)
        self._rng = np.random.default_rng(0)

    def sample(self, target, posture, *, time_s, lids):
        image = self._picture(replace(self.shot, look=target, closure=(1, 1) if lids == SHUT else (0, 0)))
        noisy = np.clip(image + self._rng.normal(0, 2, image.shape), 0, 255).astype(np.uint8)
        return msgspec.convert(rounded(msgspec.to_builtins(self._tracker.process(noisy, time_s))), Sample)


def rounded(value):
    """Short numbers keep the files small."""
    return msgspec.json.Decoder(float_hook=lambda text: round(float(text), 3)).decode(
        msgspec.json.encode(value)
    )


def every_button(desk):
    for point in BUTTONS.values():
        desk.look(point, 1.9)


def blinks_and_near_misses(desk):
    desk.look(BUTTONS["00"], 0.8)
    desk.look(BUTTONS["21"], 0.5)
    desk.blink(0.2, BUTTONS["21"])
    desk.look(BUTTONS["20"], 0.6)
    desk.blink(1, BUTTONS["20"])
    desk.blink(4, BUTTONS["20"])


def slumped_with_a_drooping_lid(desk):
    person, upright = desk.person, desk.person.shot
    for share in np.linspace(0, 1, 10):
        person.shot = replace(
            upright,
            position_mm=(20 * share, 70 + 30 * share, 550),
            roll_deg=10 * share,
            droop=(0, 0.4 * share),
        )
        desk.look((0.5, 2.0), 0.1)
    every_button(desk)


STORIES = (every_button, blinks_and_near_misses, slumped_with_a_drooping_lid)


def record(story, data):
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(Path(folder), fps=10)
        desk.person, desk.who = Filmed(data), {}
        desk.look(MIDDLE, 1)
        desk.blink(0.2)
        desk.calibrate(profile="rendered")
        zones = [
            {"name": name, "x": x - 1 / 6, "y": y - 1 / 4, "width": 1 / 3, "height": 1 / 2}
            for name, (x, y) in BUTTONS.items()
        ]
        desk.ok("zones/set", zones=zones)
        desk.boot().look(BUTTONS["11"], 0.7)
        story(desk)
        (TRACES / f"{story.__name__}.trace").write_bytes(desk.trace())


if __name__ == "__main__":
    for story in STORIES:
        record(story, Path(sys.argv[1]))
