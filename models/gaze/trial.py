"""Two gaze networks that were trained on a GPU, from like renders. One is the start, and both teach."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from edge.arrays import Floats
from edge.vision.crop import cut, standardise
from edge.vision.gaze import GAINS, JUDGED, strip_window
from edge.vision.network import STEP
from models.examples import Example
from models.faces import FaceSet
from models.gaze.network import GazeNet
from models.loop import fast_floats

WIDTHS = {"tiny": (24, 40, 64, 128), "small": (32, 64, 96, 160)}
_SHIFTS = (0.6 + 0.6j, -0.6 - 0.6j)
_MOST_YAW_DEG = (30, 45)
"""They were taught no turns beyond these, where the labeller's angles take over."""


@torch.no_grad()
def trial_network(folder: Path, name: str) -> GazeNet:
    """The files have the same layers, with inputs four times as large and outputs in radians over 0.3."""
    network, stored = GazeNet(WIDTHS[name]), torch.load(folder / f"{name}.pt", map_location="cpu")
    for ours, theirs in zip(network.layers.state_dict().values(), stored.values(), strict=False):
        ours.copy_(theirs.reshape(ours.shape))
    network.get_buffer("layers.1.1.running_mean").div_(4)
    network.get_buffer("layers.1.1.running_var").div_(16)
    gains = torch.tensor([1, 1, 180 / np.pi, 180 / np.pi]) / torch.from_numpy(GAINS)
    for part in ("weight", "bias"):
        rows = 0.3 * stored[f"out.{part}"].float().reshape(len(stored["out.bias"]), -1)
        answers, landmarks = (layer.get_parameter(part) for layer in (network.answers, network.landmarks))
        answers.copy_((rows[:4] * gains[:, None]).reshape(answers.shape))
        landmarks.copy_(rows[4:24].reshape(landmarks.shape))
    return network.eval()


def taught(folder: Path, faces: FaceSet) -> list[Floats]:
    """Each face's gaze and head angles, as the mean of both networks on shifted and mirrored strips.

    That mean is much steadier than any one answer.
    """
    networks = [trial_network(folder, name).to(memory_format=torch.channels_last) for name in WIDTHS]  # type: ignore[call-overload]
    examples = list(map(Example.photographed, faces.images, faces.faces))
    answers = np.vstack(
        [_mean_answer(networks, examples[at : at + 16]) for at in range(0, len(examples), 16)],
        dtype=np.float64,
    )
    labelled = np.array([example.head_deg for example in examples], np.float64)
    # A calibration from the labeller's angles then keeps its zero.
    answers[:, 2:] += np.median(labelled - answers[:, 2:], axis=0)
    answers[:, 2:] += np.interp(abs(labelled[:, :1]), _MOST_YAW_DEG, (0, 1)) * (labelled - answers[:, 2:])
    return list(answers)


@torch.no_grad()
def _mean_answer(networks: Sequence[GazeNet], examples: Sequence[Example]) -> Floats:
    strips = []
    for example in examples:
        window = strip_window(example.eyes)
        for shift in _SHIFTS:
            strip = cut(example.image, window._replace(centre=window.to_frame(shift)))
            plain = standardise(strip, judged=strip[JUDGED])
            strips += [plain, plain[:, ::-1]]
    images = torch.from_numpy(np.array(strips) * np.float32(STEP))[:, None]
    with fast_floats():
        outputs = np.array([network(images)[0].flatten(1).numpy() for network in networks])
    outputs[:, 1::2] *= (-1, 1, -1, 1)
    return np.asarray(outputs.reshape(len(networks), len(examples), -1, len(GAINS)).mean(axis=(0, 2)) * GAINS)
