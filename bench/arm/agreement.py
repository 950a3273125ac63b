"""Whether the Cortex-A72 finds the same pupils as this machine, with the newest and the oldest libraries."""

import math
from pathlib import Path

import numpy as np

from bench.arm.machine import Machine
from bench.markdown import table
from edge.vision.network import STEP
from edge.vision.yolo import STRIDES

FRAMES = {"default": 40, "paper": 2}


def compare(machine: Machine, folder: Path) -> tuple[str, bool]:
    """The table, and whether every gap is within its limit. A missed pupil shows as nan."""
    width = max(np.load(min(folder.iterdir())).shape)
    native = machine.run_natively("pupils", folder=folder, counts=FRAMES)
    apart_px = math.dist(*native["pupils"]["default"][:2])
    # `paper` has no refiner to average over cells, so it is allowed one int8 step of a box's offset.
    limits_px = {"default": 0.001 * apart_px, "paper": STEP * max(STRIDES) * width / 416}
    rows, passed = [], True
    for stack in ("current", "oldest"):
        emulated = machine.run(stack, "pupils", folder=folder, counts=FRAMES)
        for model, pupils in native["pupils"].items():
            gaps = np.linalg.norm(np.subtract(emulated["pupils"][model], pupils), axis=1)
            passed &= bool(gaps.max() <= limits_px[model])
            figures = (f"{px:.3f}" for px in (gaps.mean(), gaps.max(), limits_px[model]))
            rows.append((emulated["stack"], model, *figures))
    return table((f"Against {native['stack']}", "Model", "Mean gap, px", "Largest", "Limit"), rows), passed
