"""The gaze network: a strip of the face and the refiner's features of each eye, down to one cell."""

from functools import partial

import torch
from torch import Tensor, nn

from edge.vision.gaze import COPIES, GAINS
from edge.vision.network import STEP
from edge.vision.refiner import FEATURES
from models.layers import Blocks, conv

_conv = partial(conv, capped=True)


def front() -> tuple[nn.Module, ...]:
    """Down to an eighth of the size with no padding, which leaves an odd number of cells each way."""
    return Blocks(4), _conv(16, 32, 2), _conv(32, 48, (3, 3), 2), _conv(48, 48)


class GazeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.strip = nn.Sequential(*front(), _conv(48, 24, 1), _conv(24, 128, (4, 7)))
        self.eyes = nn.Conv2d(2 * FEATURES, 128, 1)
        self.both = nn.Sequential(nn.ReLU6(), _conv(128, 128, 1))
        self.answers = nn.Conv2d(128, len(GAINS), 1)
        self.answers.weight.data *= 0.2

    def forward(self, strip: Tensor, features: Tensor) -> tuple[Tensor]:
        both = self.both(self.strip(strip) + self.eyes(features))
        with torch.autocast("cpu", enabled=False):  # bfloat16 has coarser steps than the gaze needs.
            return (self.answers(both.float()),)

    def stagger(self) -> None:
        """Give each answer its `COPIES`, for the export."""
        assert self.answers.bias is not None
        stagger = (torch.arange(COPIES) - (COPIES - 1) / 2) * (STEP / COPIES)
        self.answers.weight = nn.Parameter(self.answers.weight.repeat(COPIES, 1, 1, 1))
        self.answers.bias = nn.Parameter((self.answers.bias + stagger[:, None]).flatten())


class StackedGazeNet(nn.Module):
    """It learns by itself from one input: the strip, and below it each eye's features."""

    def __init__(self) -> None:
        super().__init__()
        self.gaze = GazeNet()

    def forward(self, faces: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.gaze(*unstack(faces)))


def unstack(faces: Tensor) -> tuple[Tensor, Tensor]:
    return faces[:, :, :-2], faces[:, 0, -2:, :FEATURES].reshape(len(faces), -1, 1, 1)
