"""Batches and loss for the gaze network alone, on the features that the shipped refiner gives.

A few shots have three twins. One differs by noise alone, so that the answers do not jitter. One has its eyes
shut, so that a closure does not seem to move the head. One has an eye covered, so that the other carries on.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from edge.arrays import Floats, Image
from edge.vision.follower import SEEN_LOGIT
from edge.vision.gaze import GAINS, STRIP_WH, standardise_strip
from edge.vision.network import STEP
from edge.vision.refiner import FEATURES, Refiner
from models.faces import OPEN, SHUT
from models.losses import length
from models.material import Material
from models.paint.camera import with_grain
from models.paint.canvas import Rng
from models.paint.cover import cover_around
from models.paint.lids import shut_eyes
from models.refiner.pools import Pool, misplaced, take

_PAIRS, _SHARP_PAIRS, _TWINS = 48, 20, 8
_SLIPS = np.array([[0.01, 0.008]])
_RADIANS = torch.tensor([1, 1, np.pi / 180, np.pi / 180])
FACE_HW = (STRIP_WH[1] + 2, STRIP_WH[0])


class GazeTask:
    def __init__(self, material: Material) -> None:
        sharp, usual = (Pool.load(material, sharp=it).with_eyes() for it in (True, False))
        self._pools = [sharp] * _SHARP_PAIRS + [usual] * (_PAIRS - _SHARP_PAIRS)
        self._material, self._refiner = material, Refiner()

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        shots, pictures = take(self._pools, rng.integers([len(pool.shots) for pool in self._pools]))
        placed = misplaced(rng, shots["eyes"], _SLIPS).tolist()
        firsts = range(0, 2 * _TWINS, 2)
        pictures += [with_grain(rng, pictures[at], 6) for at in firsts]
        pictures += [shut_eyes(rng, pictures[at], shots["points"][at]) for at in firsts]
        pictures += [self._covered(rng, pictures[at], shots["eyes"][at]) for at in firsts]
        placed += [placed[at] for at in firsts] * 3
        faces = np.zeros((len(pictures), *FACE_HW), np.int8)
        for face, image, eyes in zip(faces, pictures, placed, strict=True):
            standardise_strip(image, eyes, face[:-2])
            for row, eye in zip(face[-2:], self._refiner.read(image, eyes), strict=True):
                row[:FEATURES] = np.frombuffer(eye.features, np.int8) * (eye.eye_logit > SEEN_LOGIT)
        return (faces * np.float32(STEP))[:, None], shots["pose"].copy(), pose_trust(shots)

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        answers = outputs[0].flatten(1)
        opened = _in_radians(answers[: 2 * _TWINS : 2])
        shut, covered = _in_radians(answers[-2 * _TWINS :]).reshape(2, _TWINS, 2, 2)
        return pose_losses(answers[: -2 * _TWINS], *targets) | {
            "shut": 6 * length((shut - opened)[:, 1], 0.002).mean(),
            "covered": 2 * length(covered - opened.detach(), 0.002).mean(),
        }

    def _covered(self, rng: Rng, image: Image, eyes: NDArray[np.complex64]) -> Image:
        image, centre = image.copy(), rng.choice(eyes)
        texture = self._material.texture(rng, image.shape[::-1])
        cover_around(rng, image, np.array([centre.real, centre.imag]), abs(eyes[1] - eyes[0]), texture)
        return image


def pose_trust(shots: NDArray[np.void]) -> Floats:
    """In the labels of the gaze, and of the head's angles."""
    seen = (shots["shut"] != SHUT) & (shots["hidden"] < 0.5) & ~shots["covered"]
    gaze = seen.any(axis=1) * np.where((shots["shut"] == OPEN).any(axis=1), 1, 0.3)
    gaze = np.maximum(0.05, gaze * (abs(shots["pose"][:, 2]) < 40))
    trust = np.stack([gaze, np.ones(len(gaze))], axis=1) * ~shots["covered"].all(axis=1, keepdims=True)
    return np.asarray(trust, np.float32)


def pose_losses(answers: Tensor, pose: Tensor, trust: Tensor) -> dict[str, Tensor]:
    """The answers are for pairs of shots, and then for a noisy twin of the first in the first few pairs."""
    found, twins = _in_radians(answers[: len(pose)]), _in_radians(answers[len(pose) :])
    error = found - (pose * _RADIANS).reshape(-1, 2, 2)
    wrong = (length(error, 0.005) * trust).mean(0)
    apart = (length(error[::2] - error[1::2], 0.003) * trust[::2].minimum(trust[1::2])).mean(0)
    jitter = length(twins - found[: 2 * len(twins) : 2], 0.001).mean(0)
    gaze, head = torch.tensor([9, 3]) * wrong + torch.tensor([6, 2]) * apart + 3 * jitter
    return {"gaze": gaze, "head": head}


def _in_radians(answers: Tensor) -> Tensor:
    """Each shot's gaze, and its head's angles."""
    return (answers * torch.from_numpy(GAINS) * _RADIANS).reshape(-1, 2, 2)
