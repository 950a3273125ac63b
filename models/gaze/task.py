"""Batches and loss for the gaze network.

Each rendered person comes in several sittings, and most of the loss is on the differences between
those, since a calibration takes out the rest. Each photograph comes twice, cut and lit differently,
and its two answers must agree: most of a plain network's noise is from where the crop happens to fall.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from edge.arrays import Floats
from edge.vision.gaze import APART_PX, EYES_ABOVE_MIDDLE_PX, GAINS, JUDGED, strip_window
from models.examples import Example
from models.faces import OPEN, SHUT
from models.gaze.trial import taught
from models.losses import length
from models.material import Material
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_brows, cover_eye, cover_lower_face
from models.paint.glasses import draw_glasses
from models.views import photograph

_PEOPLE, _VIEWS, _PHOTOGRAPHS = 9, 4, 26
_RENDERS = _PEOPLE * _VIEWS
_FIRST_VIEW, _SECOND_VIEW, _RENDERED_VIEW = 0.25, 0.7, 1.0
"""How harsh each is."""
_PATCH_WH = (136, 88)
_LANDMARK_GAIN_PX = 20.0
_TYPICAL_LANDMARKS = np.array([(0, -2), (-14, 0), (14, 0), (-1, -6), (0, 3)]) * np.array(
    [[(1, 1)], [(-1, 1)]]
)
"""In strip pixels from where each eye's centre should be."""
_MIRROR = np.array([-1, 1, -1, 1], np.float32)


class GazeTask:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._taught = taught(material.path("gaze-trial"), material.faces)

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        strips, faces, shown = self._material.strips, self._material.faces, []
        for person in rng.integers(len(strips), size=_PEOPLE):
            mirror = rng.random() < 0.5
            shown += [
                self._view(rng, Example.rendered(view), mirror, _RENDERED_VIEW) for view in strips[person]
            ]
        for _ in range(_PHOTOGRAPHS):
            index = faces.pick_index(rng, sharp=0.8, turned=0.03, shut=0.02)
            example = Example.photographed(faces.images[index], faces.faces[index])
            example = replace(example, gaze=self._taught[index][:2], head_deg=self._taught[index][2:])
            shown += [
                self._view(rng, example, rng.random() < 0.5, harsh) for harsh in (_FIRST_VIEW, _SECOND_VIEW)
            ]
        crops, *targets = (np.array(column, np.float32) for column in zip(*shown, strict=True))
        return crops[:, None], *targets

    def _view(self, rng: Rng, example: Example, mirror: bool, harsh: float) -> tuple[Floats | float, ...]:
        """The strip; its answers; their signs before mirroring; its landmarks; and whether the gaze shows."""
        middle = 1j * EYES_ABOVE_MIDDLE_PX / APART_PX
        example = example.levelled(middle, apart_px=APART_PX, size_wh=_PATCH_WH, mirror=mirror)
        example = self._disturbed(rng, example, harsh)
        slip = rng.normal(0, 0.008, (2, 2)) + rng.normal(0, (0.012, 0.014))
        slip += rng.normal(0, 0.03, (2, 2)) * example.covered[:, None]
        placed = example.centres + slip * APART_PX
        first, second = (placed @ (1, 1j)).tolist()
        window, scale = strip_window((first, second)), min(1, log_uniform(rng, 1 - 0.55 * harsh, 1.8))
        strip = photograph(
            rng, example.image, window, scale=scale, harshness=harsh * rng.random(), judged=JUDGED
        )
        offsets = ((example.points - placed[:, None]) @ (1, 1j)) / window.step
        seen = (example.shut != SHUT) & (example.hidden < 0.5) & ~example.covered
        assert example.gaze is not None
        return (
            strip,
            np.r_[example.gaze, example.head_deg],
            _MIRROR ** int(mirror),
            offsets[..., None].view(float) - _TYPICAL_LANDMARKS,
            float(seen.any() * (1 if OPEN in example.shut else 0.3) * (abs(example.head_deg[0]) < 40)),
        )

    def _disturbed(self, rng: Rng, example: Example, harsh: float) -> Example:
        draw = rng.random() / harsh**2
        if draw < 0.05:
            cover_lower_face(rng, example.image, example, self._material.texture(rng, _PATCH_WH))
        elif draw < 0.1:
            cover_brows(rng, example.image, example, self._material.texture(rng, _PATCH_WH))
        elif draw < 0.17:
            eye = int(rng.integers(2))
            cover_eye(rng, example.image, example, eye, self._material.texture(rng, _PATCH_WH))
            return replace(example, covered=example.covered | (np.arange(2) == eye))
        elif draw < 0.19:
            return example.dazzled(rng)
        elif draw < 0.4 and harsh != _RENDERED_VIEW:
            draw_glasses(rng, example.image, example)
        return example

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        answers, signs, landmarks, usable = targets
        error = (outputs[0].flatten(1) * torch.from_numpy(GAINS) - answers) * signs
        gaze, head, every = error[:, :2], error[:, 2:].deg2rad(), torch.ones_like(usable)
        points = outputs[1].reshape(landmarks.shape) * _LANDMARK_GAIN_PX - landmarks
        rendered, real = np.s_[:_RENDERS], np.s_[_RENDERS:]
        return {
            "sittings": 6 * _spread(gaze[rendered], usable[rendered], _VIEWS)
            + 1.5 * (length(gaze[rendered], 0.004) * (usable[rendered] + 0.05)).mean(),
            "taught": 8 * (length(gaze[real], 0.01) * (usable[real] + 0.05)).mean(),
            "agree": 10 * _spread(gaze[real], usable[real], 2),
            "head": 2 * _spread(head[rendered], every[rendered], _VIEWS)
            + 1.5 * length(head[real], 0.01).mean()
            + 4 * _spread(head[real], every[real], 2),
            "points": 0.1 * length(points, 0.1).mean(),
        }


def _spread(errors: Tensor, weights: Tensor, together: int) -> Tensor:
    """The mean distance of each error from the mean of its group."""
    errors, weights = errors.reshape(-1, together, 2), weights.reshape(-1, together, 1)
    middle = (errors * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(min=1e-3)
    return length((errors - middle) * weights, 0.002).mean()
