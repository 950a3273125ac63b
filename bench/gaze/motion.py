"""Gaze error under head movement that the calibration never saw."""

from dataclasses import replace
from itertools import product

import numpy as np

from bench.gaze.sets import Sets
from bench.gaze.simulator import Anatomy, Person, Posture, error_deg
from bench.markdown import table
from edge.gaze.calibration import Calibration

_PEOPLE = 20
_HEAD_NOISES_DEG = (0.5, 2.0)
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
    """Simulated: 20 people at 55 cm calibrate on 16 dots, head still, and then move. Median degrees."""
    columns = [_errors_deg(noise_deg) for noise_deg in _HEAD_NOISES_DEG]
    header = (
        "Movement, either way",
        *(f"{noise_deg:g}° of noise in head angles" for noise_deg in _HEAD_NOISES_DEG),
    )
    return table(header, [(name, *(f"{errors[name]:.1f}°" for errors in columns)) for name in _MOVES])


def _errors_deg(head_noise_deg: float) -> dict[str, float]:
    rng, still = np.random.default_rng(0), Posture()
    errors: dict[str, list[float]] = {name: [] for name in _MOVES}
    for _ in range(_PEOPLE):
        person = Person(Anatomy.random(rng), head_noise_deg=head_noise_deg, rng=rng)
        targets = _GRID * _FRAMES_A_TARGET
        calibration = Calibration.fit([person.sample(target) for target in targets], targets)
        for name, move in _MOVES.items():
            for x, y in rng.uniform(0.05, 0.95, (16, 2)).tolist():
                moved = {key: getattr(still, key) + rng.choice((-1, 1)) * size for key, size in move.items()}
                posture = replace(still, **moved)
                point = calibration.point(person.sample((x, y), posture))
                errors[name].append(error_deg(point, (x, y), posture) if point else np.inf)
    return {name: float(np.median(values)) for name, values in errors.items()}
