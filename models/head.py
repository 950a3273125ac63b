"""The head pose network, with its batches and loss."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut
from edge.vision.head import ANGLE_GAINS_DEG, CROP_WH, EYE_GAIN_PX, head_window
from edge.vision.refiner import LOGIT_GAIN
from models.detector.scenes import disguise
from models.faces import Face, FaceSet, background_patch
from models.layers import conv
from models.lookalikes import Lookalikes
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_eye
from models.paint.iris import paint_iris
from models.views import as_points, levelled, photograph

_PAIRS, _NON_FACES = 22, 28
_APART_PX = 40
_PATCH_WH = (124, 104)


class HeadNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(1, 16, 4, 2),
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
    """Each face is shown twice, and its two poses must agree, wherever the eyes look."""

    faces: FaceSet
    backgrounds: Sequence[Image]
    lookalikes: Lookalikes

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        crops, targets = [], []
        for _ in range(_PAIRS):
            patch, face = self._patch(rng)
            truth = as_points(face.centres)
            for harsh in (False, True):
                shown = patch.copy()
                if harsh:
                    if rng.random() < 0.25:
                        paint_iris(rng, shown, paint_iris(rng, shown, face, 0), 1)
                    disguise(rng, shown, face, self.backgrounds)
                    if rng.random() < 0.15:
                        texture = background_patch(rng, self.backgrounds, _PATCH_WH)
                        cover_eye(rng, shown, face, int(rng.integers(2)), texture)
                slip = _APART_PX * (0.1 if rng.random() < 0.25 else 0.02)
                first, second = (eye + complex(*rng.normal(0, slip, 2)) for eye in truth)
                crops.append(_crop(rng, shown, (first, second), float(harsh)))
                step = head_window((first, second)).step * EYE_GAIN_PX
                moves = np.array([truth[0] - first, truth[1] - second]) / step
                targets.append([*face.head_deg[:2] / ANGLE_GAINS_DEG, *moves.view(float)])
        crops += [self._non_face(rng) for _ in range(_NON_FACES)]
        return np.array(crops, np.float32)[:, None], np.array(targets, np.float32)

    def _patch(self, rng: Rng) -> tuple[Image, Face]:
        image, face = self.faces.pick(rng, hard=0.2, shut=0.04, shoulders=0.02)
        anchor = face.centres.mean(axis=0) + np.array([0, 0.1 * face.size])
        return levelled(
            image,
            face,
            anchor,
            apart_px=_APART_PX,
            size_wh=_PATCH_WH,
            mirror=rng.random() < 0.5,
        )

    def _non_face(self, rng: Rng) -> Floats:
        """A background, a face upside down, an eye paired with something else, or two half faces."""
        draw = rng.random()
        if draw < 0.7:
            image, eyes = self.lookalikes.pick(rng)
            patch = cut(image, Window(sum(eyes) / 2, (eyes[1] - eyes[0]) / _APART_PX, _PATCH_WH, draw < 0.35))
            middle = complex(*_PATCH_WH) / 2
            return _crop(rng, patch, (middle - _APART_PX / 2, middle + _APART_PX / 2), rng.random())
        patch, face = self._patch(rng)
        first, second = as_points(face.centres)
        if draw < 0.78:
            patch = background_patch(rng, self.backgrounds, _PATCH_WH)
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
            other, _ = self._patch(rng)
            patch = np.hstack([patch[:, gap : half + gap], other[:, half - gap : -gap]])
        return _crop(rng, patch, (first, second), rng.random())

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        (target,), output = targets, outputs[0].flatten(1)
        faces = len(target)
        degrees = torch.tensor(ANGLE_GAINS_DEG)
        error = (output[:faces, :2] - target[:, :2]) * degrees
        seen = (torch.arange(len(output)) < faces).float()
        return {
            "angles": 0.2 * functional.smooth_l1_loss(error, torch.zeros_like(error)),
            "agree": 0.15 * functional.smooth_l1_loss(error[::2], error[1::2], beta=0.3),
            "eyes": 3 * functional.smooth_l1_loss(output[:faces, 3:], target[:, 2:], beta=0.03),
            "face": 3 * functional.binary_cross_entropy_with_logits(output[:, 2] * LOGIT_GAIN, seen),
        }


def _crop(rng: Rng, patch: Image, eyes: tuple[complex, complex], harshness: float) -> Floats:
    scale = min(1, log_uniform(rng, 0.45, 2)) if harshness else 1
    return photograph(rng, patch, head_window(eyes), scale=scale, harshness=harshness * rng.random())
