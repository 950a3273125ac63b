"""Better landmarks for the photographs: an earlier refiner's, as its mean over several crops.

That mean is steadier than the labeller's points.
"""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from edge.arrays import Floats
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import STEP
from edge.vision.refiner import LANDMARKS, eye_window
from models.examples import Example
from models.faces import FaceSet
from models.loop import fast_floats
from models.refiner.network import MiniUNet, landmarks
from models.starts import from_int8

_SHIFTS_AND_TWISTS = ((-1.3 - 1.3j, 1), (1.3j, 0.95 + 0.04j), (1.3, 1.05 - 0.04j))
_FACES_AT_ONCE = 12


@cache
@torch.no_grad()
def relabelled(model: Path, faces: FaceSet) -> list[Floats]:
    """For each face, as in `Example.points`."""
    examples, network = list(map(Example.photographed, faces.images, faces.faces)), MiniUNet()
    from_int8(network, model, _crops(examples[:_FACES_AT_ONCE])[1])
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    points = []
    for at in range(0, len(examples), _FACES_AT_ONCE):
        windows, crops = _crops(examples[at : at + _FACES_AT_ONCE])
        with fast_floats():
            maps = network(crops)[0]
        found = torch.view_as_complex(landmarks(maps.float())[0].contiguous()).tolist()
        points += [list(map(window.to_frame, eye)) for window, eye in zip(windows, found, strict=True)]
    means = np.array(points).reshape(len(examples), 2, -1, LANDMARKS).mean(axis=2)
    return list(means[..., None].view(float))


def _crops(examples: list[Example]) -> tuple[list[Window], torch.Tensor]:
    windows, crops = [], []
    for example in examples:
        for window in (eye_window(example.eyes, eye) for eye in (0, 1)):
            for shift, twist in _SHIFTS_AND_TWISTS:
                windows.append(window._replace(centre=window.to_frame(shift), step=window.step * twist))
                crops.append(standardise(cut(example.image, windows[-1])))
    return windows, torch.from_numpy(np.array(crops) * np.float32(STEP))[:, None]
