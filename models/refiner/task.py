"""Batches and loss for the Mini U-Net.

Each eye is shown twice: plainly, and then harshly or slightly changed. The two answers must differ
by just that change. This teaches steadiness, and seeing through glasses, better than labels can.
A few crops also have a twin that differs by noise alone, which teaches the answer not to jitter.
"""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats, Image
from edge.vision.crop import Window, cut
from edge.vision.refiner import CELL_PX, CELLS, CROP_WH, LANDMARKS, LOGIT_GAIN, OFFSET_GAIN_PX, eye_window
from models.faces import SHUT_GAP, Face, FaceSet, background_patch, lid_gaps
from models.lookalikes import Lookalikes
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_eye, cover_lower_face
from models.paint.glance import glance
from models.paint.glasses import draw_glasses
from models.paint.iris import paint_iris
from models.paint.lids import lower_lids
from models.views import as_points, levelled, photograph

_PAIRS, _TWINS, _NON_EYES = 26, 6, 7
_APART_PX = 80
_PATCH_WH = (96, 80)
_OPEN_GAP = 0.18
_MISLABELLED_PX = 5
_GUESS_CONFIDENCE = 0.5
_CELLS = torch.from_numpy(CELLS).float()


class _Eye(NamedTuple):
    """Eye 0 of a face, in a level patch."""

    patch: Image
    face: Face
    shut: int
    """1 if shut, 0 if open, and -1 if the labels leave it unclear."""
    painted: bool = False


def _paintable(face: Face) -> bool:
    return bool(lid_gaps(face.lids)[0] > 0.2 and face.disagreement[0] < 0.02)


def _changed(rng: Rng, eye: _Eye) -> _Eye:
    """The eye as it is, or looking elsewhere, or with its lids lowered. Its corners never move."""
    draw, patch = rng.random(), eye.patch.copy()
    if eye.painted and draw < 0.7:
        return eye._replace(patch=patch, face=paint_iris(rng, patch, eye.face, 0))
    if _paintable(eye.face) and draw < 0.3:
        share = 1 if draw < 0.17 else rng.uniform(0.1, 1 - 0.11 / lid_gaps(eye.face.lids)[0])
        return _Eye(patch, lower_lids(rng, patch, eye.face, share, eyes=(0,)), int(share == 1))
    if eye.shut == 0 and draw > 0.52:
        return _Eye(*glance(rng, patch, eye.face), 0, eye.painted)
    return eye


@dataclass(frozen=True)
class RefinerTask:
    faces: FaceSet
    backgrounds: Sequence[Image]
    lookalikes: Lookalikes

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        crops, points, steps, trust, closed = [], [], [], [], []
        for _ in range(_PAIRS):
            first = self._eye(rng)
            second = _changed(rng, first)
            for eye, harsh in ((first, False), (second, second is first or rng.random() < 0.6)):
                landmarks = as_points(np.vstack([eye.face.pupils[0], eye.face.lids[0, [0, 8, 4, 12]]]))
                window = _misplaced(rng, eye.face)
                crops.append(self._view(rng, eye.patch, eye.face, window, harsh))
                points.append([window.to_crop(point) for point in landmarks])
                steps.append(window.step)
                trust.append([0.6 if eye.shut == 1 else 3 if eye.painted else 2, 0.7, 0.7, 0.7, 0.5])
                closed.append(eye.shut)
        crops += [_with_noise(rng, crop) for crop in crops[: 2 * _TWINS : 2]]
        crops += [self._non_eye(rng) for _ in range(_NON_EYES)]
        return (
            np.array(crops, np.float32)[:, None],
            np.array(points, np.complex64)[..., None].view(np.float32),
            np.array(steps, np.complex64)[:, None].view(np.float32),
            np.array(trust, np.float32),
            np.array(closed, np.float32),
        )

    def _patch(self, rng: Rng, shift: complex = 0) -> tuple[Image, Face]:
        """A level patch around eye 0, or around the point `shift` eye distances from it."""
        (image, face), eye = self.faces.pick(rng, sharp=0.72, shut=0.08, hard=0.08), int(rng.integers(2))
        anchor = face.centres[eye] + np.array([shift.real * (1 - 2 * eye), shift.imag]) * face.size
        return levelled(image, face, anchor, apart_px=_APART_PX, size_wh=_PATCH_WH, mirror=eye == 1)

    def _eye(self, rng: Rng) -> _Eye:
        patch, face = self._patch(rng)
        gaps = lid_gaps(face.lids)
        shut = 1 if max(gaps[0], gaps.mean()) < SHUT_GAP else 0 if gaps[0] > _OPEN_GAP else -1
        if _paintable(face) and rng.random() < 0.2:
            return _Eye(patch, paint_iris(rng, patch, face, 0), shut, painted=True)
        return _Eye(patch, face, shut)

    def _view(self, rng: Rng, patch: Image, face: Face, window: Window, harsh: bool) -> Floats:
        if not harsh:
            return photograph(rng, patch, window, scale=1, harshness=0.1)
        patch = patch.copy()
        if rng.random() < 0.65:
            draw_glasses(rng, patch, face)
        if rng.random() < 0.05:
            cover_lower_face(rng, patch, face, background_patch(rng, self.backgrounds, _PATCH_WH))
        return photograph(
            rng, patch, window, scale=min(1, log_uniform(rng, 0.33, 2)), harshness=rng.random() ** 1.5
        )

    def _non_eye(self, rng: Rng) -> Floats:
        """A background, another part of a face, or an eye behind something."""
        draw = rng.random()
        texture = background_patch(rng, self.backgrounds, _PATCH_WH)
        # Brows, nostrils and lips are what looks most like a shut eye.
        elsewhere = complex(*rng.normal(0, 0.08, 2)) + rng.choice(
            [-0.42j, 0.5j, 0.5, 0.4 + 0.65j, 0.5 + 1.1j, -0.5]
        )
        if draw < 0.07:
            patch = texture
        elif draw < 0.25:
            image, eyes = self.lookalikes.pick(rng)
            patch = cut(image, eye_window(eyes, int(rng.integers(2)))._replace(size_wh=_PATCH_WH))
        elif draw < 0.5 and max(abs(elsewhere.real), abs(elsewhere.imag)) > 0.3:
            patch, _ = self._patch(rng, shift=elsewhere)
        else:
            patch, face = self._patch(rng)
            if rng.random() < 0.5:
                texture, _ = self._patch(rng, shift=0.1 + 0.75j)
            cover_eye(rng, patch, face, 0, texture)
            if rng.random() < 0.2:
                draw_glasses(rng, patch, face)
        step = cmath.exp(complex(*rng.normal(0, 0.15, 2)))
        window = Window(complex(*_PATCH_WH) / 2, step, CROP_WH)
        return photograph(rng, patch, window, scale=min(1, log_uniform(rng, 0.3, 2)), harshness=rng.random())

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        points, steps, trust, closed = targets
        eyes = len(points)
        raw = outputs[0][: eyes + _TWINS].flatten(2)
        maps = raw.clamp(-1, 1)
        log_weights = (maps[:, :LANDMARKS] * LOGIT_GAIN).log_softmax(2)
        votes = (
            maps[:, LANDMARKS:].reshape(len(maps), LANDMARKS, 2, -1).transpose(2, 3) * OFFSET_GAIN_PX + _CELLS
        )
        found = (log_weights.exp()[..., None] * votes).sum(2)
        jitter = found[eyes:] - found[: 2 * _TWINS : 2]
        error, log_weights, votes = found[:eyes] - points, log_weights[:eyes], votes[:eyes]
        near = (-(_CELLS - points[:, :, None]).square().sum(3) / (2 * (0.6 * CELL_PX) ** 2)).softmax(2)
        in_patch = torch.view_as_complex(error) * torch.view_as_complex(steps)[:, None]
        plain, harsh = torch.view_as_real(in_patch).reshape(-1, 2, LANDMARKS, 2).unbind(1)
        # The harsh view learns from the plain one more than the other way round.
        apart = _robust(harsh - (0.3 * plain + 0.7 * plain.detach()), 0.05, 1)
        logits = torch.cat([outputs[1][:eyes], outputs[1][-_NON_EYES:]]).flatten(1) * LOGIT_GAIN
        # Where even the plain view is far from its labels, they were a guess at a hidden eye.
        visible = (error[::2].norm(dim=2).mean(1) < _MISLABELLED_PX).float().repeat_interleave(2)
        seen = functional.pad(visible.clamp(min=_GUESS_CONFIDENCE), (0, _NON_EYES))
        return {
            "points": (_robust(error, 0.3, 1.5) * trust).mean(),
            "agree": 1.5 * (apart * trust[1::2].clamp(max=2) * torch.tensor([1, 2.3, 2.3, 1, 1.3])).mean(),
            # Each point by itself: a loss on the pupil's offset would just tie the corners to the pupil.
            "still": (_robust(jitter, 0.02, 1) * torch.tensor([1.3, 2.3, 2.3, 0.7, 0.7])).mean(),
            "maps": 0.15 * -(near * log_weights).sum(2).mean()
            + 0.1 * (near * _length(votes - points[:, :, None], 0.5)).sum(2).mean()
            + (raw - maps).square().mean(),
            "seen": 2 * functional.binary_cross_entropy_with_logits(logits[:, 0], seen),
            "closed": 2
            * functional.binary_cross_entropy_with_logits(
                logits[:eyes, 1], closed.clamp(min=0), (closed >= 0) * visible
            ),
        }


def _with_noise(rng: Rng, crop: Floats) -> Floats:
    """A sensor's noise, whose grain is coarser in the crop of a smaller face."""
    grain = rng.standard_normal(crop.shape, np.float32)[:: rng.integers(1, 3), :: rng.integers(1, 3)]
    return np.asarray(crop + cv2.resize(grain, CROP_WH) * rng.uniform(0.03, 0.07))


def _length(vectors: Tensor, rounding: float) -> Tensor:
    return (vectors.square().sum(-1) + rounding**2).sqrt()


def _robust(vectors: Tensor, rounding: float, knee: float) -> Tensor:
    """Length up to about `knee` pixels, and its logarithm beyond, so that bad labels pull little."""
    return knee * (_length(vectors, rounding) / knee).log1p()


def _misplaced(rng: Rng, face: Face) -> Window:
    """Eye 0's window as the tracker would place it: well, or roughly after a detection or a jerk."""
    right, left = as_points(face.centres)
    window = eye_window((right, left), 0)
    rough = 1 if rng.random() < 0.2 else 0.3
    shift = complex(*(rng.normal(0, (7, 5.5)).clip(-15, 15) * rough))
    twist = cmath.exp(complex(*rng.normal(0, 0.05 + 0.08 * rough, 2)))
    return window._replace(centre=window.centre + shift, step=window.step * twist)
