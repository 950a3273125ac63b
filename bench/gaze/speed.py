"""The CPU time of calibrating, of a frame's gaze logic, and of requests."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from time import process_time

import msgspec
import numpy as np

from bench.gaze.selection import FPS, grid_of_zones
from bench.gaze.sets import Sets
from bench.gaze.simulator import Person
from bench.markdown import table
from edge.control.controller import Controller
from edge.control.profile import Measurement, Profile
from edge.control.responses import Response
from edge.control.storage import Storage
from edge.gaze.calibration import Calibration
from edge.gaze.settings import GazeSettings, Preferences

_FRAMES = 3000


def times(_: Sets) -> str:
    """CPU time on simulated samples, the least of five runs."""
    person, rng, rows = Person(), np.random.default_rng(0), []
    dots = [(x, y) for x, y in rng.random((500, 2)).round(3).tolist()]
    for distinct, each in ((5, 1), (16, 1), (25, 20), (500, 1), (500, 10)):
        targets = dots[:distinct] * each
        samples = [person.sample(target) for target in targets]
        spent_s = _least_s(partial(Calibration.fit, samples, targets))
        rows.append(
            (f"`Calibration.fit`, {len(samples)} samples of {distinct} targets", f"{spent_s * 1e3:.1f} ms")
        )
    calibration = Calibration.fit(samples, targets)
    spent_s = _least_s(lambda: [calibration.point(sample) for sample in samples]) / len(samples)
    rows.append(("`Calibration.point`", f"{spent_s * 1e6:.0f} µs"))
    looks = tuple(Measurement(*dot, tuple(person.sample(dot) for _ in range(10))) for dot in dots[:16])
    for columns, lines in ((1, 1), (40, 25)):
        with TemporaryDirectory() as folder:
            Storage(Path(folder)).write_profile("anna", Profile(1, "", Preferences(), looks))
            with closing(Controller(GazeSettings(), Path(folder), "")) as controller:
                body = msgspec.json.encode({"zones": grid_of_zones(columns, lines).zones})
                set_s = _least_s(partial(_ask, controller, "zones/set", body))
                _ask(controller, "profile/select", b'{"profile": "anna"}')
                step_s = _step_s(controller, person)
        zones = f"{columns * lines:,} zone{'s' * (columns > 1)}"
        rows.append((f"`zones/set`, {zones}", f"{set_s * 1e3:.1f} ms"))
        rows.append((f"A calibrated frame, {zones}", f"{step_s * 1e6:.0f} µs"))
    return table(("Job", "Time"), rows)


def _step_s(controller: Controller, person: Person) -> float:
    """With a new look every 1.5 s."""
    frames, spent_s = count(), math.inf
    for _ in range(5):
        indices = [next(frames) for _ in range(_FRAMES)]
        samples = [
            person.sample((index // 45 % 7 / 7, index // 45 % 5 / 5), time_s=index / FPS) for index in indices
        ]
        start_s = process_time()
        for sample in samples:
            controller.step(sample, sample.time_s)
        spent_s = min(spent_s, process_time() - start_s)
    return spent_s / _FRAMES


def _ask(controller: Controller, name: str, body: bytes) -> None:
    replies: SimpleQueue[Response] = SimpleQueue()
    controller.submit(name, body, replies.put)
    if (reply := replies.get()).status != "ok":
        raise RuntimeError(reply.error)


def _least_s(job: Callable[[], object]) -> float:
    spent_s = []
    for _ in range(5):
        start_s = process_time()
        job()
        spent_s.append(process_time() - start_s)
    return min(spent_s)
