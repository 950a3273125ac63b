"""The network that tells shut eyes from narrow ones, with its batches and loss."""

import cmath
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Floats
from edge.vision.lids import lids_window
from edge.vision.refiner import LOGIT_GAIN
from models.examples import Example
from models.faces import OPEN, SHUT, UNCLEAR
from models.layers import conv, stem
from models.paint.canvas import Rng, log_uniform
from models.refiner.states import StateTask, badly_lit
from models.refiner.task import around_eye, with_noise
from models.views import as_points, photograph

_PHOTOGRAPHS, _RENDERS = 22, 34
_SLIT_MM = 0.8
"""An eye that is not being shut, and shows this much, must not pass for a shut one."""


class LidsNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *stem(24),
            conv(24, 32, 3, 2),
            conv(32, 32),
            conv(32, 64, 3, 2),
            conv(64, 64),
            conv(64, 64, 3, 2),
            conv(64, 64, (2, 4)),
            answer := nn.Conv2d(64, 1, 1),
        )
        answer.weight.data *= 0.2

    def forward(self, crop: Tensor) -> tuple[Tensor]:
        return (self.layers(crop),)


class LidsTask(StateTask):
    shares: Mapping[str, float] = {"shut": 0.4, "narrow": 0.2, "sharp": 0.15}

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        eyes = [self._in_glasses(rng) for _ in range(_PHOTOGRAPHS)]
        eyes = [eye for eye in eyes if eye.shut[0] != UNCLEAR]
        eyes += [self._slit_or_shut(rng) for _ in range(_PHOTOGRAPHS + _RENDERS - len(eyes))]
        eyes = [badly_lit(rng, eye) if rng.random() < 0.5 else eye for eye in eyes]
        return (
            np.array([_crop(rng, eye) for eye in eyes], np.float32)[:, None],
            np.array([(eye.shut[0], eye.hidden[0]) for eye in eyes], np.float32),
        )

    def _slit_or_shut(self, rng: Rng) -> Example:
        """Half are shut. The rest are the narrowest of a few open eyes."""
        views, side = self.material.strips.reshape(-1), int(rng.integers(2))
        while True:
            some = views[rng.integers(len(views)) :][: rng.choice([4, 8, 24])]
            opening, closure = some["opening_mm"][:, side], some["closure"][:, side]
            shut = rng.random() < 0.55
            fits = closure > 0.95 if shut else opening > np.where(closure > 0, 2, _SLIT_MM)
            fits &= ~some["hand"]
            if fits.any():
                view = Example.rendered(some[np.where(fits, opening, np.inf).argmin()])
                return around_eye(replace(view, shut=np.full(2, SHUT if shut else OPEN)), bool(side))

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        closed, hidden = targets[0].T
        logits = outputs[0].flatten() * LOGIT_GAIN
        softened = 0.005 + 0.99 * closed
        return {"closed": functional.binary_cross_entropy_with_logits(logits, softened, 1 - closed * hidden)}


def _crop(rng: Rng, eye: Example) -> Floats:
    """Cut by corners that are a little off, from a camera that may smooth away what it takes for noise."""
    outer, inner = as_points(eye.points[0, 1:3])
    window, rough = lids_window(outer, inner, False), 2 if rng.random() < 0.2 else 1
    window = window._replace(
        centre=window.centre + rough * complex(*rng.normal(0, 1.5, 2)),
        step=window.step * cmath.exp(rough * complex(*rng.normal(0, (0.09, 0.06)))),
        flipped=rng.random() < 0.3,
    )
    image = eye.image
    if rng.random() < 0.2:
        image = np.asarray(cv2.medianBlur(image, 3 if rng.random() < 0.6 else 5), np.uint8)
    crop = photograph(rng, image, window, scale=min(1, log_uniform(rng, 0.35, 2)), harshness=rng.random())
    return with_noise(rng, crop, 0.18 * rng.random() ** 4)
