"""Batches and loss for the Mini U-Net and the gaze network together.

The errors in a pair of shots must agree, since a calibration takes out what they share. This teaches
steadiness, seeing through glasses, and corners that stay put as the eye turns, better than labels can.
A few shots also have a twin that differs by noise alone, which teaches the answers not to jitter.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats
from edge.vision.crop import Window, cut, standardise
from edge.vision.gaze import STRIP_WH, standardise_strip
from edge.vision.network import STEP
from edge.vision.refiner import CELL_PX, CROP_SPAN, CROP_WH, FLAGS, LANDMARKS, LOGIT_GAIN
from models.faces import OPEN, SHUT
from models.gaze.task import pose_losses, pose_trust
from models.losses import robust
from models.material import Material
from models.paint.canvas import Rng
from models.refiner.network import CELL_CENTRES, landmarks
from models.refiner.pools import Pool, misplaced, take

_PAIRS, _WILD_PAIRS, _TWINS = 46, 6, 5
_SHOTS = 2 * _PAIRS
_APART_PX = CROP_WH[0] / CROP_SPAN
_MOST_LOGIT = 7.5
FACE_HW = (2 * CROP_WH[1] + STRIP_WH[1], CROP_WH[0])


class RefinerTask:
    def __init__(self, material: Material, sharp_pairs: int = 0) -> None:
        usual = Pool.load(material, sharp=False)
        sharp = [Pool.load(material, sharp=True)] * sharp_pairs if sharp_pairs else []
        self._pools = [*sharp, *[usual] * (_PAIRS - sharp_pairs)]
        """Where each pair of a batch comes from."""
        shots = usual.shots
        shut = (shots["shut"] == SHUT).sum(axis=(1, 2)) * ~shots["covered"].all(axis=(1, 2))
        self._for_wild = np.cumsum((1 + shut) * (1 + shots["rendered"][:, 0]))

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        # The last few are cut as if nothing were known but roughly where an eye is, and not even which.
        picks = rng.integers([len(pool.shots) for pool in self._pools])
        picks[-_WILD_PAIRS:] = self._for_wild.searchsorted(rng.integers(self._for_wild[-1], size=_WILD_PAIRS))
        shots, pictures = take(self._pools, picks)
        wild = np.arange(_SHOTS) >= _SHOTS - 2 * _WILD_PAIRS
        rough = (rng.random(_SHOTS) < 0.2) | wild
        placed = misplaced(rng, shots["eyes"], np.where(rough[:, None], (0.06, 0.035), (0.015, 0.01)))
        steps = np.diff(placed) / _APART_PX * np.ones(2)
        twists = rng.uniform(-0.35, 0.35, steps.shape) + 1j * rng.normal(0, 0.1, steps.shape)
        steps *= np.exp(twists * wild[:, None])
        flipped = (rng.random(steps.shape) < 0.4 * wild[:, None]) ^ (False, True)
        strips = misplaced(rng, shots["eyes"], np.array([[0.008, 0.008]])).tolist()

        faces, height = np.empty((_SHOTS, *FACE_HW), np.int8), CROP_WH[1]
        windows = zip(placed.tolist(), steps.tolist(), flipped.tolist(), strict=True)
        for face, image, eyes, strip_eyes in zip(faces, pictures, windows, strips, strict=True):
            for eye, (centre, step, flip) in enumerate(zip(*eyes, strict=True)):
                standardise(cut(image, Window(centre, step, CROP_WH, flip)), face[eye * height :][:height])
            standardise_strip(image, strip_eyes, face[2 * height :])
        images = faces * np.float32(STEP)
        images[wild] = [_with_noise(rng, face, 0.13 * rng.random() ** 3) for face in images[wild]]
        twins = [_with_noise(rng, face, rng.uniform(0.03, 0.07)) for face in images[: 2 * _TWINS : 2]]

        # A crop's offsets, times this, are in the level face's terms. The second eye's stay mirrored.
        to_face = steps / (np.diff(shots["eyes"]) / _APART_PX)
        to_face = np.where(flipped, to_face.conj(), to_face)
        points = (shots["points"] - placed[..., None]) / steps[..., None]
        points = np.where(flipped[..., None], -points.conj(), points)
        placeable = ~shots["covered"] & ~wild[:, None] & (abs(points[..., 0]) < 22)
        targets = (
            points.astype(np.complex64).reshape(-1, LANDMARKS, 1).view(np.float32),
            to_face.astype(np.complex64).reshape(-1, 1).view(np.float32),
            (_trust(shots) * placeable[..., None] * (1 - 0.4 * rough[:, None, None])).reshape(-1, LANDMARKS),
            *_states(shots),
            shots["pose"],
            pose_trust(shots) * (~wild * (1 - 0.6 * rough))[:, None],
        )
        return np.concatenate([images, twins])[:, None], *(np.array(it, np.float32) for it in targets)

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        maps, summary, answers = outputs
        return (
            _point_losses(maps, *targets[:3])
            | _state_losses(summary.flatten(1), *targets[3:6])
            | pose_losses(answers.flatten(1), *targets[6:])
        )


def _with_noise(rng: Rng, face: Floats, deviation: float) -> Floats:
    """A sensor's noise, whose grain is coarser in the crop of a smaller face."""
    grain = rng.standard_normal(face.shape, np.float32)[:: rng.integers(1, 3), :: rng.integers(1, 3)]
    return np.asarray(face + cv2.resize(grain, face.shape[::-1]) * deviation, np.float32)


def _chances(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits)))


def _trust(shots: NDArray[np.void]) -> Floats:
    """In each landmark's label. A render knows where a pupil is behind the lid, but nobody could see that."""
    rendered, shut = shots["rendered"][:, None], shots["shut"]
    pupil = np.where(rendered, np.where(shut == OPEN, 2, 0.3), np.where(shut == SHUT, 1, 2.5))
    rest = np.where(rendered, 0.7, 1.1) * np.ones(2)
    trust = np.stack([pupil * (1 - 0.7 * shots["hidden"]), rest, rest, rest, 0.7 * rest], axis=-1)
    return np.asarray(trust * ((1 - 0.5 * shots["hidden"]) * _chances(shots["flags"][..., 0]))[..., None])


def _states(shots: NDArray[np.void]) -> tuple[Floats, Floats, Floats]:
    """Each flag's log odds by the teacher; its probability, by the label too; and how much it matters."""
    taught, covered = shots["flags"].reshape(-1, FLAGS), shots["covered"].ravel()
    shut, hidden, chances = shots["shut"].ravel(), shots["hidden"].ravel(), _chances(taught)
    rendered = shots["rendered"].repeat(2)
    chances[covered, 0], taught[covered, 0] = 0, taught[covered, 0].clip(max=-5)
    chances[:, 1] += (shut >= 0) * np.where(rendered, 0.8, 0.5) * (shut - chances[:, 1])
    # However hidden, an open eye must not pass for a shut one; the reverse does less harm.
    weights = np.stack([np.ones(len(shut)), ~covered * (1 - (shut == SHUT) * hidden), ~covered], axis=1)
    return taught.clip(-_MOST_LOGIT, _MOST_LOGIT), chances, weights


def _twinned(eyes: Tensor) -> Tensor:
    """The rows of the eyes that have twins: both of the first shot, in the first few pairs."""
    return eyes[[4 * pair + eye for pair in range(_TWINS) for eye in (0, 1)]]


def _point_losses(maps: Tensor, points: Tensor, to_face: Tensor, trust: Tensor) -> dict[str, Tensor]:
    eyes, (found, log_weights, votes) = len(points), landmarks(maps)
    jitter = found[eyes:] - _twinned(found)
    error, log_weights, votes = found[:eyes] - points, log_weights[:eyes], votes[:eyes]
    near = (-(CELL_CENTRES.T - points[..., None]).square().sum(2) / (2 * (0.5 * CELL_PX) ** 2)).softmax(2)
    near = near * (trust > 0.1)[..., None]
    in_face = torch.view_as_real(torch.view_as_complex(error) * torch.view_as_complex(to_face)[:, None])
    first, second = in_face.reshape(_PAIRS, 2, 2, LANDMARKS, 2).unbind(1)
    # The second, which may be harsher, learns from the first more than the other way round.
    apart = robust(second - first.lerp(first.detach(), 0.5), 0.05, 1)
    both_trusted = (
        trust.reshape(_PAIRS, 2, 2, LANDMARKS).amin(1).minimum(torch.tensor([2, 0.7, 0.7, 0.7, 0.5]))
    )
    # Each point by itself: a loss on the pupil's offset would just tie the corners to the pupil.
    still = robust(jitter, 0.02, 1) * _twinned(trust).clamp(max=1)
    misses = ((votes - points[..., None]).square().sum(2) + 0.25).sqrt()
    return {
        "points": 2 * (robust(error, 0.1, 1.5) * trust).mean(),
        "agree": 0.8 * (apart * both_trusted * torch.tensor([1, 2.3, 2.3, 1, 1.3])).mean(),
        "still": 0.8 * (still * torch.tensor([1.3, 2.3, 2.3, 0.7, 0.7])).mean(),
        "maps": (near * (0.06 * misses - 0.1 * log_weights)).sum(2).mean() + _beyond_int8(maps),
    }


def _state_losses(summary: Tensor, taught: Tensor, chances: Tensor, weights: Tensor) -> dict[str, Tensor]:
    """The follower's thresholds are in log odds far from 0, so those are matched as well."""
    flags = summary[: len(taught), :FLAGS] * LOGIT_GAIN
    odds = functional.binary_cross_entropy_with_logits(flags, chances, weights, reduction="none").mean(0)
    beyond = (taught.abs() == _MOST_LOGIT) & (flags * taught > _MOST_LOGIT**2)
    gaps = functional.smooth_l1_loss(flags, taught, reduction="none") * weights * ~beyond
    return {
        "seen": 1.5 * odds[0],
        "closed": 2.5 * odds[1],
        "hidden": odds[2],
        "logits": 0.12 * gaps.mean() + _beyond_int8(summary[:, FLAGS:]),
    }


def _beyond_int8(outputs: Tensor) -> Tensor:
    return (outputs - outputs.clamp(-1, 1)).square().mean()
