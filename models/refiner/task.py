"""Batches and loss for the Mini U-Net.

Eyes come in pairs whose errors must agree: one photograph shown plainly and then harshly or changed, or one
rendered eye in two sittings. This teaches steadiness, seeing through glasses, and corners that stay
put as the eye turns, better than labels can. A few crops also have a twin that differs by noise
alone, which teaches the answer not to jitter.
"""

import cmath
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats
from edge.vision.crop import Window, cut
from edge.vision.refiner import CELL_PX, CROP_WH, LANDMARKS, LOGIT_GAIN, eye_window
from models.examples import Example
from models.faces import OPEN, SHUT
from models.losses import length, robust
from models.material import Material
from models.paint.canvas import Rng, log_uniform
from models.paint.cover import cover_eye, cover_lower_face
from models.paint.glance import glance
from models.paint.glasses import draw_glasses
from models.refiner.network import CELL_CENTRES, landmarks
from models.refiner.relabel import relabelled
from models.views import as_points, photograph

_REAL_PAIRS, _RENDERED_PAIRS, _TWINS, _NON_EYES = 19, 9, 5, 6
_APART_PX = 80
_PATCH_WH = (96, 80)
_MISLABELLED_PX = 5
_AGREED = _MISLABELLED_PX / _APART_PX
_GUESS_CONFIDENCE = 0.6


def around_eye(example: Example, mirror: bool, shift: complex = 0) -> Example:
    """A patch around eye 0, or around the point `shift` eye distances from it."""
    return example.levelled(shift - 0.5, apart_px=_APART_PX, size_wh=_PATCH_WH, mirror=mirror)


def _trust(eye: Example) -> Floats:
    """In each landmark's label. A render knows where a pupil is behind the lid, but nobody could see that."""
    exact = eye.gaze is not None
    pupil = (2 if eye.shut[0] == OPEN else 0.1) if exact else (1 if eye.shut[0] == SHUT else 2.5)
    hidden = float(eye.hidden[0])
    rest = 0.3 if exact else 1.1
    return np.array([pupil * (1 - 0.7 * hidden), rest, rest, rest, 0.7 * rest], np.float64) * (
        1 - 0.5 * hidden
    )


class RefinerTask:
    shares: Mapping[str, float] = {"sharp": 0.6, "shut": 0.16, "narrow": 0.06, "hard": 0.09}
    """As in `FaceSet.pick_index`."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self._points = relabelled(material.path("starts") / "refiner.tflite", material.faces)

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        shown = [view for _ in range(_REAL_PAIRS) for view in self._real_pair(rng)]
        shown += [view for _ in range(_RENDERED_PAIRS) for view in self._rendered_pair(rng)]
        crops, points, steps = [], [], []
        for eye, harshness in shown:
            window = misplaced(rng, eye)
            scale = min(1, log_uniform(rng, 0.3, 2)) if harshness else 1
            crops.append(photograph(rng, eye.image, window, scale=scale, harshness=harshness or 0.1))
            points.append([window.to_crop(point) for point in as_points(eye.points[0])])
            steps.append(window.step)
        crops += [with_noise(rng, crop, rng.uniform(0.03, 0.07)) for crop in crops[: 2 * _TWINS : 2]]
        crops += [self._non_eye(rng) for _ in range(_NON_EYES)]
        return (
            np.array(crops, np.float32)[:, None],
            np.array(points, np.complex64)[..., None].view(np.float32),
            np.array(steps, np.complex64)[:, None].view(np.float32),
            np.array([_trust(eye) for eye, _ in shown], np.float32),
            np.array([(eye.shut[0], eye.hidden[0]) for eye, _ in shown], np.float32),
        )

    def _photograph(self, rng: Rng, shift: complex = 0) -> Example:
        faces = self.material.faces
        index = faces.pick_index(rng, **self.shares)
        face = Example.photographed(faces.images[index], faces.faces[index])
        # Where the two sets of labels are far apart, both are guesses, and the loss is left to find that out.
        agreed = np.linalg.norm(self._points[index] - face.points, axis=2).mean(axis=1) < _AGREED * face.size
        points = np.where(agreed[:, None, None], self._points[index], face.points)
        return around_eye(replace(face, points=points), rng.random() < 0.5, shift)

    def _real_pair(self, rng: Rng) -> list[tuple[Example, float]]:
        """Each with how harsh its camera is."""
        plain = self._photograph(rng)
        harsh = replace(plain, image=plain.image.copy())
        if plain.shut[0] == OPEN and rng.random() < 0.62:
            harsh = glance(rng, plain)
            if rng.random() < 0.45:
                return [(plain, 0), (harsh, 0)]
        if rng.random() < 0.55:
            draw_glasses(rng, harsh.image, harsh)
        if rng.random() < 0.05:
            cover_lower_face(rng, harsh.image, harsh, self.material.texture(rng, _PATCH_WH))
        return [(plain, 0), (disturbed(rng, harsh, 0.22), rng.random() ** 1.5)]

    def _rendered_pair(self, rng: Rng) -> list[tuple[Example, float]]:
        strips, mirror = self.material.strips, rng.random() < 0.5
        views = map(Example.rendered, strips[rng.integers(len(strips))])
        clear = [view for view in views if not view.covered[int(mirror)]]
        if len(clear) < 2:
            return self._rendered_pair(rng)
        eyes = [around_eye(clear[index], mirror) for index in rng.permutation(len(clear))[:2]]
        return [(disturbed(rng, eye, 0.06), rng.random() ** 1.5) for eye in eyes]

    def _non_eye(self, rng: Rng) -> Floats:
        """A background, another part of a face, or an eye behind something."""
        draw, texture = rng.random(), self.material.texture(rng, _PATCH_WH)
        # Brows, nostrils and lips are what looks most like a shut eye.
        elsewhere = complex(*rng.normal(0, 0.08, 2)) + rng.choice(
            [-0.42j, 0.5j, 0.5, 0.4 + 0.65j, 0.5 + 1.1j, -0.5]
        )
        if draw < 0.06:
            patch = texture
        elif draw < 0.24:
            image, eyes = self.material.lookalikes.pick(rng)
            patch = cut(image, eye_window(eyes, int(rng.integers(2)))._replace(size_wh=_PATCH_WH))
        elif draw < 0.46 and max(abs(elsewhere.real), abs(elsewhere.imag)) > 0.3:
            patch = self._photograph(rng, elsewhere).image
        elif draw < 0.6 and (hands := self._hands(rng)):
            patch = around_eye(hands[0], mirror=not hands[0].covered[0]).image
        else:
            eye = self._photograph(rng)
            patch = eye.image
            cover_eye(rng, patch, eye, 0, self._photograph(rng, 0.1 + 0.75j).image if draw < 0.8 else texture)
            if rng.random() < 0.2:
                draw_glasses(rng, patch, eye)
        step = cmath.exp(complex(*rng.normal(0, 0.15, 2)))
        window = Window(complex(*_PATCH_WH) / 2, step, CROP_WH)
        return photograph(rng, patch, window, scale=min(1, log_uniform(rng, 0.3, 2)), harshness=rng.random())

    def _hands(self, rng: Rng) -> list[Example]:
        """The renders with a hand over an eye, among a random run of people."""
        views = self.material.strips[rng.integers(len(self.material.strips)) :][:20]
        return [view for view in map(Example.rendered, views[views["hand"]]) if view.covered.any()]

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        points, steps, trust, states = targets
        eyes = len(points)
        maps = outputs[0][: eyes + _TWINS]
        found, log_weights, votes = landmarks(maps)
        jitter = found[eyes:] - found[: 2 * _TWINS : 2]
        error, log_weights, votes = found[:eyes] - points, log_weights[:eyes], votes[:eyes]
        near = (-(CELL_CENTRES - points[:, :, None]).square().sum(3) / (2 * (0.6 * CELL_PX) ** 2)).softmax(2)
        in_patch = torch.view_as_complex(error) * torch.view_as_complex(steps)[:, None]
        first, second = torch.view_as_real(in_patch).reshape(-1, 2, LANDMARKS, 2).unbind(1)
        is_real = (torch.arange(len(first)) < _REAL_PAIRS).float()
        # A photograph's harsh view learns from its plain one more than the other way round.
        apart = robust(second - first.lerp(first.detach(), 0.7 * is_real[:, None, None]), 0.05, 1)
        both_trusted = torch.minimum(trust[::2], trust[1::2]).minimum(torch.tensor([2, 0.7, 0.7, 0.7, 0.5]))
        flags = torch.cat([outputs[1][:eyes], outputs[1][-_NON_EYES:]])
        guessed = (is_real * is_mislabelled(error[::2])).repeat_interleave(2)
        return {
            "points": (robust(error, 0.15, 1.5) * trust).mean(),
            "agree": 1.5 * (apart * both_trusted * torch.tensor([1, 2.3, 2.3, 1, 1.3])).mean(),
            # Each point by itself: a loss on the pupil's offset would just tie the corners to the pupil.
            "still": (robust(jitter, 0.02, 1) * torch.tensor([1.3, 2.3, 2.3, 0.7, 0.7])).mean(),
            "maps": 0.15 * -((near * log_weights).sum(2) * (trust > 0.1)).mean()
            + 0.1 * (near * length(votes - points[:, :, None], 0.5)).sum(2).mean()
            + (maps - maps.clamp(-1, 1)).square().mean(),
        } | state_losses(flags, states, guessed)


def is_mislabelled(errors: Tensor) -> Tensor:
    """Where even a plain view of a photograph is far from its labels, they were a guess at a hidden eye."""
    return torch.gt(errors.norm(dim=2).mean(1), _MISLABELLED_PX)


def state_losses(outputs: Tensor, states: Tensor, guessed: Tensor) -> dict[str, Tensor]:
    """`outputs` has a row for each of `states`, and then for each crop that holds no eye."""
    flags, eyes, (closed, hidden) = outputs.flatten(1) * LOGIT_GAIN, len(states), states.T
    seen = 1 - (1 - _GUESS_CONFIDENCE) * torch.maximum(guessed, 0.5 * hidden)
    odds = functional.binary_cross_entropy_with_logits
    # However hidden, an open eye must not pass for a shut one; the reverse does less harm.
    telling = (closed >= 0) * (1 - guessed) * (1 - closed * hidden)
    return {
        "seen": 2 * odds(flags[:, 0], functional.pad(seen, (0, len(flags) - eyes))),
        "closed": 3 * odds(flags[:eyes, 1], closed.clamp(min=0), telling),
        "hidden": 1.5 * odds(flags[:eyes, 2], torch.maximum(hidden, 0.7 * guessed)),
    }


def disturbed(rng: Rng, eye: Example, share: float) -> Example:
    draw = rng.random() / share
    return eye.dazzled(rng) if draw < 0.6 else eye.smeared(rng) if draw < 1 else eye


def with_noise(rng: Rng, crop: Floats, deviation: float) -> Floats:
    """A sensor's noise, whose grain is coarser in the crop of a smaller face."""
    grain = rng.standard_normal(crop.shape, np.float32)[:: rng.integers(1, 3), :: rng.integers(1, 3)]
    return np.asarray(crop + cv2.resize(grain, crop.shape[::-1]) * deviation)


def misplaced(rng: Rng, eye: Example) -> Window:
    """Eye 0's window as the tracker would place it: well, or roughly after a detection or a jerk."""
    window = eye_window(eye.eyes, 0)
    rough = 1 if rng.random() < 0.2 else 0.3
    shift = complex(*(rng.normal(0, (7, 5.5)).clip(-15, 15) * rough))
    twist = cmath.exp(complex(*rng.normal(0, 0.045 + 0.12 * rough, 2)))
    return window._replace(centre=window.centre + shift, step=window.step * twist)
