"""Batches and loss for a detector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats, Image
from edge.vision.regions import FACE_PER_PUPIL_BOX, Region
from edge.vision.yolo import BOX_FIELDS, LOGIT, LOGIT_GAIN, STRIDES, encode_boxes
from models.detector.labels import region_boxes
from models.detector.scenes import compose
from models.faces import Face, FaceSet
from models.paint.canvas import Rng

# A target's fields after the box: whether the slot is filled, the weights of the two losses, the class.
_FILLED, _LOGIT_WEIGHT, _BOX_WEIGHT, _CLASS = range(4, 8)
_EXTENT_PER_FACE = 200 / 3 / FACE_PER_PUPIL_BOX
_NEIGHBOURS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


@dataclass(frozen=True)
class Head:
    """What one output grid answers for."""

    slots: dict[Region, int]
    """Each class's slot. Where two boxes want one slot, the class listed last wins."""
    sizes: tuple[float, float] = (0, np.inf)
    """The faces that it must find, in pixels from eye to eye."""

    @property
    def slot_count(self) -> int:
        return max(self.slots.values()) + 1


@dataclass(frozen=True)
class DetectorTask:
    faces: FaceSet
    backgrounds: Sequence[Image]
    heads: tuple[Head, Head]
    scene_sides: tuple[int, ...]
    batch_pixels: int
    face_sizes: tuple[float, float]
    alpha: float
    beta: float
    extent: float | None
    """The length that P's side follows: the input's side, or None for the face's own size."""

    def batch(self, rng: Rng) -> tuple[Floats, ...]:
        side = int(rng.choice(self.scene_sides))
        scenes = [
            compose(rng, self.faces, self.backgrounds, side, self.face_sizes)
            for _ in range(max(2, self.batch_pixels // side**2))
        ]
        images = np.stack([image for image, _ in scenes])[:, None] / np.float32(128) - 1
        targets: list[Floats] = [
            np.array([self._targets(faces, head, side // stride, stride) for _, faces in scenes], np.float32)
            for head, stride in zip(self.heads, STRIDES, strict=True)
        ]
        return images, *targets

    def _targets(self, faces: list[Face], head: Head, cells: int, stride: int) -> Floats:
        """Each box is the target of the cells near its centre; the next nearest are let off."""
        target = np.zeros((cells, cells, head.slot_count, 8), np.float32)
        target[..., _LOGIT_WEIGHT] = 1
        faces = [face for face in faces if head.sizes[0] / 1.25 < face.size < head.sizes[1] * 1.25]
        if not faces:
            return target
        regions = np.array(list(head.slots))
        boxes = np.array(
            [
                region_boxes(
                    pupil,
                    lids,
                    alpha=self.alpha,
                    beta=self.beta,
                    extent=self.extent or face.size * _EXTENT_PER_FACE,
                )[regions]
                for face in faces
                for pupil, lids in zip(face.pupils, face.lids, strict=True)
            ]
        )[:, :, None]
        size = np.repeat([face.size for face in faces], 2)[:, None, None]
        centre = ((boxes[..., :2] + boxes[..., 2:]) / 2 + 0.5) / stride - 0.5
        cell = np.floor(centre) + _NEIGHBOURS
        distance = np.abs(centre - cell).max(axis=-1)
        rows = np.zeros((*distance.shape, 8), np.float32)
        rows[..., :2] = encode_boxes(boxes + 0 * cell[..., :1], cell, stride)[..., :2]
        rows[..., 2:4] = encode_boxes(boxes, cell[:, :, :1], stride)[..., 2:]
        emphasis = np.where(regions == Region.P, 4, 1)[:, None]
        rows[..., _FILLED] = 1
        rows[..., _LOGIT_WEIGHT] = (
            (distance < 0.65) * (head.sizes[0] <= size) * (size <= head.sizes[1]) * emphasis
        )
        rows[..., _BOX_WEIGHT] = (distance < 0.9) * emphasis * np.sqrt(2 * stride / size)
        rows[..., _CLASS] = regions[:, None]
        slot = np.broadcast_to(np.array(list(head.slots.values()))[:, None], distance.shape)
        rank = np.where(distance < 0.65, np.arange(len(regions))[:, None], -1) - distance
        keep = (distance < 0.9) & ((cell >= 0) & (cell < cells)).all(axis=-1)
        order = np.argsort(rank[keep])
        x, y = cell[keep][order].astype(int).T
        target[y, x, slot[keep][order]] = rows[keep][order]
        return target

    def loss(self, outputs: tuple[Tensor, ...], targets: Sequence[Tensor]) -> dict[str, Tensor]:
        box, found, named = torch.zeros(3).unbind()
        for output, target in zip(outputs, targets, strict=True):
            slots = output.permute(0, 2, 3, 1).reshape(*target.shape[:4], -1)
            found = found + functional.binary_cross_entropy_with_logits(
                slots[..., LOGIT] * LOGIT_GAIN,
                target[..., _FILLED],
                target[..., _LOGIT_WEIGHT],
                reduction="sum",
            )
            filled = target[..., _FILLED] > 0
            got, want = slots[filled], target[filled]
            error = functional.smooth_l1_loss(got[:, :4], want[:, :4], reduction="none", beta=0.02)
            # The pupil's place is the product; the other boxes and all sizes only support it.
            place = error[:, :2].sum(1) * torch.where(want[:, _CLASS] == Region.P, 4, 0.5)
            box = box + 5 * ((place + 0.5 * error[:, 2:].sum(1)) * want[:, _BOX_WEIGHT]).sum()
            if got.shape[1] > BOX_FIELDS:
                classes = functional.one_hot(want[:, _CLASS].long(), len(Region)).float()
                named = named + functional.binary_cross_entropy_with_logits(
                    got[:, BOX_FIELDS:] * LOGIT_GAIN, classes, reduction="sum"
                )
        scale = 20 / (targets[0].shape[0] * targets[0].shape[1] ** 2 * 10)
        return {"box": box * scale, "found": found * scale, "class": named * scale}
