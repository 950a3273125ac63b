"""The Mini U-Net in its paper's own form, as a baseline: one swish heat map, trained by MSE."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Floats
from edge.vision.network import STEP
from models.examples import Example
from models.faces import FaceSet
from models.layers import conv
from models.paint.canvas import Rng
from models.refiner.paper_crop import SIDE, paper_window
from models.views import as_points, photograph

_BATCH = 32
_WIDTHS = (32, 64, 128)
_BOTTLENECK = 256


def _block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(conv(inputs, outputs), conv(outputs, outputs))


class PaperUNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(_block, (1, *_WIDTHS), _WIDTHS))
        self.bottleneck = _block(_WIDTHS[-1], _BOTTLENECK)
        self.up = nn.ModuleList(_block(3 * width, width) for width in reversed(_WIDTHS))
        self.heat = nn.Sequential(nn.Conv2d(_WIDTHS[0], 1, 1), nn.SiLU())

    def forward(self, features: Tensor) -> tuple[Tensor]:
        skips = []
        for block in self.down:
            skips.append(block(features))
            features = functional.max_pool2d(skips[-1], 2)
        features = self.bottleneck(features)
        for block in self.up:
            features = block(torch.cat([functional.interpolate(features, scale_factor=2), skips.pop()], 1))
        return (self.heat(features),)


@dataclass(frozen=True)
class PaperUNetTask:
    faces: FaceSet

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        crops, masks = np.zeros((2, _BATCH, 1, SIDE, SIDE), np.float32)
        for crop, mask in zip(crops, masks, strict=True):
            whole = Example.photographed(*self.faces.pick(rng, sharp=0.85))
            eye = whole.levelled(-0.5, apart_px=80, size_wh=(64, 64), mirror=rng.random() < 0.5)
            outer, inner = as_points(eye.points[0, 1:3] + rng.normal(0, 1, (2, 2)))
            window = paper_window(outer, inner, flipped=False)
            crop[0] = photograph(rng, eye.image, window, scale=rng.uniform(0.5, 1.3), harshness=0.3)
            pupil = window.to_crop(complex(*eye.points[0, 0])) + (SIDE - 1) * (0.5 + 0.5j)
            y, x = np.rint((pupil.imag, pupil.real)).clip(0, SIDE - 1).astype(int)
            mask[0, y, x] = 1 - STEP
        return crops, masks

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        return {"mse": functional.mse_loss(outputs[0], targets[0]) * SIDE**2}
