"""Batches and loss for the refiner's last stage, which teaches only whether an eye is seen, shut or hidden.

That takes far harsher pictures than the landmarks can learn from: trained on them, the whole network gave
worse gaze.
"""

import cmath
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from edge.arrays import Floats
from edge.vision.crop import Window
from edge.vision.refiner import CROP_WH
from models.examples import Example
from models.faces import OPEN, SHUT
from models.paint.camera import overexpose
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import reflect_lamp
from models.paint.glasses import draw_glasses
from models.refiner.network import landmarks
from models.refiner.task import (
    RefinerTask,
    around_eye,
    disturbed,
    is_mislabelled,
    misplaced,
    state_losses,
    with_noise,
)
from models.views import as_points, photograph

_PLAIN, _HARSH, _RENDERED, _NON_EYES = 14, 18, 22, 8


class StateTask(RefinerTask):
    shares: Mapping[str, float] = {"sharp": 0.42, "shut": 0.22, "narrow": 0.08, "hard": 0.12, "turned": 0.06}

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        plain = [self._photograph(rng) for _ in range(_PLAIN)]
        harsh = [badly_lit(rng, self._in_glasses(rng)) for _ in range(_HARSH)]
        harsh += [badly_lit(rng, self._rendered(rng)) for _ in range(_RENDERED)]
        crops, points = [], []
        for eye in plain:
            window = misplaced(rng, eye)
            crops.append(photograph(rng, eye.image, window, scale=1, harshness=0.1))
            points.append([window.to_crop(point) for point in as_points(eye.points[0])])
        crops += [_harsh_crop(rng, eye) for eye in harsh]
        crops += [self._non_eye(rng) for _ in range(_NON_EYES)]
        return (
            np.array(crops, np.float32)[:, None],
            np.array(points, np.complex64)[..., None].view(np.float32),
            np.array([(eye.shut[0], eye.hidden[0]) for eye in (*plain, *harsh)], np.float32),
        )

    def _in_glasses(self, rng: Rng) -> Example:
        eye = self._photograph(rng)
        if rng.random() < 0.4:
            draw_glasses(rng, eye.image, eye)
        return eye

    def _rendered(self, rng: Rng) -> Example:
        """Over half are shut. Of one person's open eyes, the narrowest has most to teach."""
        strips, wanted = self.material.strips, SHUT if rng.random() < 0.58 else OPEN
        while True:
            views = strips[rng.integers(len(strips))]
            for index in np.argsort(views["opening_mm"][:, 0]):
                view = Example.rendered(views[index])
                if view.shut[0] == wanted and not view.covered[0]:
                    return around_eye(view, mirror=False)

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        points, states = targets
        guessed = torch.zeros(len(states))
        guessed[:_PLAIN] = is_mislabelled(landmarks(outputs[0][:_PLAIN])[0] - points)
        return state_losses(outputs[1], states, guessed)


def badly_lit(rng: Rng, eye: Example) -> Example:
    if (draw := rng.random()) < 0.1:
        return replace(eye, image=overexpose(rng, eye.image))
    return eye.dazzled(rng, reflect_lamp) if draw < 0.18 else disturbed(rng, eye, 0.22)


def _harsh_crop(rng: Rng, eye: Example) -> Floats:
    """Most are cut as if nothing were known of the face but roughly where an eye is, and not even which."""
    window = misplaced(rng, eye)
    if rng.random() < 0.65:
        twist = cmath.exp(complex(rng.uniform(-0.35, 0.4), rng.normal(0, 0.12)))
        shift = complex(*rng.normal(0, 5, 2).clip(-12, 12))
        window = Window(eye.eyes[0] + shift, twist, CROP_WH, rng.random() < 0.4)
    crop = photograph(rng, eye.image, window, scale=min(1, log_uniform(rng, 0.3, 2)), harshness=rng.random())
    return with_noise(rng, crop, 0.13 * rng.random() ** 4)
