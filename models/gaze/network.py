"""The gaze network: plain convolutions down to one cell."""

from functools import partial

import torch
from torch import Tensor, nn

from edge.vision.gaze import COPIES, GAINS, STRIP_WH
from edge.vision.network import STEP
from edge.vision.refiner import LANDMARKS
from models.layers import Blocks, conv

_conv = partial(conv, capped=True)


class GazeNet(nn.Module):
    """In training it also places each eye's landmarks, which shows it what to look at."""

    def __init__(self, widths: tuple[int, int, int, int] = (24, 40, 64, 128)) -> None:
        super().__init__()
        a, b, c, d = widths
        cells = STRIP_WH[1] // 16, STRIP_WH[0] // 16
        self.layers = nn.Sequential(
            Blocks(4),
            *(_conv(16, a), _conv(a, a), _conv(a, b, 3, 2), _conv(b, b), _conv(b, c, 3, 2), _conv(c, c)),
            *(_conv(c, 32, 1), _conv(32, d, cells), _conv(d, d, 1)),
        )
        self.answers = nn.Conv2d(d, len(GAINS), 1)
        self.landmarks = nn.Conv2d(d, 2 * LANDMARKS * 2, 1)

    def forward(self, strip: Tensor) -> tuple[Tensor, Tensor]:
        features = self.layers(strip)
        with torch.autocast("cpu", enabled=False):  # bfloat16 has coarser steps than the gaze needs.
            return self.answers(features.float()), self.landmarks(features.float())

    def for_export(self) -> nn.Module:
        assert self.answers.bias is not None
        copies = nn.Conv2d(self.answers.in_channels, COPIES * len(GAINS), 1)
        stagger = (torch.arange(COPIES) - (COPIES - 1) / 2) * (STEP / COPIES)
        copies.weight = nn.Parameter(self.answers.weight.repeat(COPIES, 1, 1, 1))
        copies.bias = nn.Parameter((self.answers.bias + stagger[:, None]).flatten())
        return _OneOutput(*self.layers, copies)


class _OneOutput(nn.Sequential):
    def forward(self, strip: Tensor) -> tuple[Tensor]:
        return (super().forward(strip),)  # type: ignore[no-untyped-call]
