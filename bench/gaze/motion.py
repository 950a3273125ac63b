"""Gaze error under head movement that the calibration never saw."""

from dataclasses import replace
from itertools import product

import numpy as np

from bench.gaze.ridge import Ridge
from bench.gaze.sets import Sets
from bench.gaze.simulator import Anatomy, Person, Posture, error_deg
from bench.markdown import table
from edge.gaze.calibration import Calibration

_PEOPLE = 20
_FRAMES_A_TARGET = 6
_GRID = [(x, y) for x, y in product(np.linspace(0.08, 0.92, 4).tolist(), repeat=2)]
_MOVES: dict[str, dict[str, float]] = {
    "none": {},
    "5 cm sideways": {"x_mm": 50},
    "5 cm up or down": {"y_mm": 50},
    "5 cm nearer or farther": {"z_mm": 50},
    "10° of yaw": {"yaw_deg": 10},
    "10° of pitch": {"pitch_deg": 10},
    "10° of roll": {"roll_deg": 10},
    "all six at once": {"x_mm": 50, "y_mm": 50, "z_mm": 50, "yaw_deg": 10, "pitch_deg": 10, "roll_deg": 10},
}


def head_movement(_: Sets) -> str:
    """Simulated: 20 people at 55 cm calibrate on 16 dots with the head still, and then move. Median degrees a frame."""
    rows = []
    for head_noise_deg in (0.5, 2.0):
        errors = errors_deg(head_noise_deg, _PEOPLE)
        rows += [
            (name, f"{head_noise_deg:g}°", *(f"{error:.1f}" for error in errors[name])) for name in _MOVES
        ]
    return table(("Movement, either way", "Noise in head angles", "Calibration", "Plain ridge"), rows)


def errors_deg(head_noise_deg: float, people: int) -> dict[str, list[float]]:
    """For each movement, our median error and plain ridge's."""
    rng, still = np.random.default_rng(0), Posture()
    errors: dict[str, list[list[float]]] = {name: [] for name in _MOVES}
    for _ in range(people):
        person = Person(Anatomy.random(rng), head_noise_deg=head_noise_deg, rng=rng)
        targets = _GRID * _FRAMES_A_TARGET
        samples = [person.sample(target) for target in targets]
        models: tuple[Calibration | Ridge, ...] = Calibration.fit(samples, targets), Ridge(samples, targets)
        for name, move in _MOVES.items():
            for x, y in rng.uniform(0.05, 0.95, (16, 2)).tolist():
                moved = {key: getattr(still, key) + rng.choice((-1, 1)) * size for key, size in move.items()}
                posture = replace(still, **moved)
                sample = person.sample((x, y), posture)
                points = [model.point(sample) for model in models]
                errors[name].append(
                    [error_deg(point, (x, y), posture) if point else np.inf for point in points]
                )
    return {name: np.median(values, axis=0).tolist() for name, values in errors.items()}
