"""The head network, with its batches and loss."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut
from edge.vision.head import CROP_WH, DROP, EYE_GAIN_PX, head_window
from edge.vision.refiner import LOGIT_GAIN
from models.detector.scenes import disguise
from models.examples import Example
from models.layers import conv, stem
from models.material import Material
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_eye
from models.views import photograph

_FACES, _NON_FACES = 44, 36
_ANGLE_GAINS_DEG = (64.0, 40.0)
_APART_PX = 40
_PATCH_WH = (124, 104)


class HeadNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *stem(16),
            conv(16, 24, 3, 2),
            conv(24, 32, 3, 2),
            conv(32, 32),
            conv(32, 64, 3, 2),
            conv(64, 64),
            nn.Conv2d(64, 96, (-(-CROP_WH[1] // 16), -(-CROP_WH[0] // 16))),
            nn.ReLU(),
            nn.Conv2d(96, 7, 1),
        )

    def forward(self, crop: Tensor) -> tuple[Tensor]:
        return (self.layers(crop),)


@dataclass(frozen=True)
class HeadTask:
    material: Material

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        crops, targets = [], []
        for _ in range(_FACES):
            face, harsh = self._face(rng), rng.random() < 0.6
            if harsh:
                disguise(rng, face.image, face, self.material.backgrounds)
                if (draw := rng.random()) < 0.15:
                    cover_eye(
                        rng, face.image, face, int(rng.integers(2)), self.material.texture(rng, _PATCH_WH)
                    )
                elif draw < 0.25:
                    face = face.dazzled(rng) if draw < 0.2 else face.smeared(rng)
            slip = _APART_PX * (0.1 if rng.random() < 0.3 else 0.02)
            first, second = (eye + complex(*rng.normal(0, slip, 2)) for eye in face.eyes)
            crops.append(_crop(rng, face.image, (first, second), float(harsh)))
            moves = np.subtract(face.eyes, (first, second)) / (
                head_window((first, second)).step * EYE_GAIN_PX
            )
            targets.append([*face.head_deg / _ANGLE_GAINS_DEG, *moves.view(float)])
        crops += [self._non_face(rng) for _ in range(_NON_FACES)]
        return np.array(crops, np.float32)[:, None], np.array(targets, np.float32)

    def _face(self, rng: Rng) -> Example:
        if rng.random() < 0.12:
            face = Example.rendered(rng.choice(self.material.strips[rng.integers(len(self.material.strips))]))
            if not face.covered.all():
                return _level(rng, face)
        picked = self.material.faces.pick(rng, hard=0.25, turned=0.15, shut=0.04, shoulders=0.02)
        return _level(rng, Example.photographed(*picked))

    def _non_face(self, rng: Rng) -> Floats:
        """A background, a face upside down, an eye paired with something else, or two half faces."""
        draw = rng.random()
        if draw < 0.7:
            image, eyes = self.material.lookalikes.pick(rng)
            patch = cut(image, Window(sum(eyes) / 2, (eyes[1] - eyes[0]) / _APART_PX, _PATCH_WH, draw < 0.35))
            middle = complex(*_PATCH_WH) / 2
            return _crop(rng, patch, (middle - _APART_PX / 2, middle + _APART_PX / 2), rng.random())
        face = self._face(rng)
        patch, (first, second) = face.image, face.eyes
        if draw < 0.78:
            patch = self.material.texture(rng, _PATCH_WH)
        elif draw < 0.86:
            first, second = second, first
        elif draw < 0.96:
            second = first + (second - first) * cmath.rect(
                rng.uniform(0.5, 1.3), rng.uniform(0.7, 2 * np.pi - 0.7)
            )
            if rng.random() < 0.5:
                first, second = second, first
        else:
            half, gap = _PATCH_WH[0] // 2, _APART_PX
            other = self._face(rng).image
            patch = np.hstack([patch[:, gap : half + gap], other[:, half - gap : -gap]])
        return _crop(rng, patch, (first, second), rng.random())

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        (target,), output = targets, outputs[0].flatten(1)
        faces = len(target)
        degrees = torch.tensor(_ANGLE_GAINS_DEG)
        error = (output[:faces, :2] - target[:, :2]) * degrees
        seen = (torch.arange(len(output)) < faces).float()
        return {
            "angles": 0.03 * functional.smooth_l1_loss(error, torch.zeros_like(error)),
            "eyes": 3 * functional.smooth_l1_loss(output[:faces, 3:], target[:, 2:], beta=0.03),
            "face": 3 * functional.binary_cross_entropy_with_logits(output[:, 2] * LOGIT_GAIN, seen),
        }


def _level(rng: Rng, face: Example) -> Example:
    return face.levelled(DROP * 1j, apart_px=_APART_PX, size_wh=_PATCH_WH, mirror=rng.random() < 0.5)


def _crop(rng: Rng, patch: Image, eyes: tuple[complex, complex], harshness: float) -> Floats:
    scale = min(1, log_uniform(rng, 0.45, 2)) if harshness else 1
    return photograph(rng, patch, head_window(eyes), scale=scale, harshness=harshness * rng.random())
