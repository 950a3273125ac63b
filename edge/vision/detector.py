"""tinyYOLOv3: a grey picture to region boxes, and those to pupils."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar, cast

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.vision.fusion import Pupil, consensus, fuse, group_eyes
from edge.vision.network import STEP, Model, Network
from edge.vision.regions import FACE_PER_PUPIL_BOX, Box, Region
from edge.vision.yolo import BOX_FIELDS, LOGIT, LOGIT_GAIN, STRIDES, decode_boxes

Result = TypeVar("Result")

_REGIONS = tuple(Region)
_MAX_GAIN = 4
_LEVELS = np.arange(256, dtype=np.uint8)
_MAX_BOXES = 400
_FACE_PER_SIDE_BOX = 3.0


@dataclass(frozen=True)
class Spec:
    slots: int
    min_objectness: float
    min_confidence: float
    max_overlap: float
    pupil_box_follows_face: bool
    votes: bool
    """Whether boxes are averaged: those that NMS removes into the one it keeps, and the cells into P."""
    only_pupils: bool = False
    """Whether it gives only the P boxes, which is enough to show the refiner where to look."""


_DEFAULT = Spec(len(Region), 0.5, 0.5, 0.3, pupil_box_follows_face=True, votes=True)
SPECS = {
    "default": _DEFAULT,
    "glimpse": replace(_DEFAULT, only_pupils=True),  # The same weights, on a picture of half the width.
    "paper": Spec(3, 0.25, 0.625, 0.875, pupil_box_follows_face=False, votes=False),
}
_PARTS = {"default": 7, "glimpse": 2}


def part_names(model: str) -> list[str]:
    """A detector may come in several files, so that the frames of a video can share one run."""
    return [model, *(f"{model}-{number + 1}" for number in range(1, _PARTS.get(model, 1)))]


def finished(steps: Generator[None, None, Result]) -> Result:
    """What a run gives when it is taken to its end with no pauses."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Result, end.value)


def _vote(kept: Floats, rows: Floats) -> Floats:
    """Each kept box's edges as the mean, by confidence, of the boxes of its class that lie close by."""
    gaps = np.abs(kept[:, :1] - rows[:, 0]) + np.abs(kept[:, 1:2] - rows[:, 1])
    weights = ((kept[:, None, 5] == rows[:, 5]) & (gaps < kept[:, 2:3] - kept[:, :1])) * rows[:, 4]
    return np.asarray(weights @ rows[:, :4] / weights.sum(axis=1, keepdims=True))


class Detector:
    def __init__(self, model: str, threads: int) -> None:
        self.network = Network(model, threads)
        self.models = [self.network, *(Model(name, threads) for name in part_names(model)[1:])]
        self._made = {name: view for part in self.models for name, view in part.outputs.items()}
        passed = {name for part in self.models for name in part.inputs}
        self._grids = [self._made[name] for name in sorted(self._made.keys() - passed)]
        self._spec = spec = SPECS[model]
        width, height = self.network.size_wh
        self._places = np.concatenate(
            [
                np.mgrid[: height // stride, : width // stride, stride : stride + 1, : spec.slots]
                .reshape(4, -1)
                .T
                for stride in STRIDES
            ],
            dtype=np.float32,
        )[:, [1, 0, 2, 3]]
        """For each slot of both grids: its cell's column and row, the stride, and its number in the cell."""
        self._min_output = int(math.log(spec.min_objectness / (1 - spec.min_objectness)) / LOGIT_GAIN / STEP)

    def boxes(self, picture: Image) -> list[Box]:
        return finished(self.run(picture))

    def run(self, picture: Image) -> Generator[None, None, list[Box]]:
        """The boxes that survive NMS. The picture is no larger than the network's input.

        It pauses between the network's parts. Beginning another run spoils this one.
        """
        gain = min(_MAX_GAIN, 255 / max(1, int(picture.max())))
        levels = cv2.addWeighted(_LEVELS, gain, _LEVELS, 0, -128, dtype=cv2.CV_8S)
        self.network.input()[:] = 0
        self.network.input()[: picture.shape[0], : picture.shape[1]] = cv2.LUT(picture, levels)
        self.network.run()
        for part in self.models[1:]:
            yield
            for name, view in part.inputs.items():
                view()[:] = self._made[name]()
            part.run()
        return self._decode()

    def _decode(self) -> list[Box]:
        grids = [grid() for grid in self._grids]
        slots = np.concatenate([grid.reshape(-1, grid.shape[3] // self._spec.slots) for grid in grids])
        hits = np.flatnonzero(slots[:, LOGIT] >= self._min_output)
        if self._spec.only_pupils:
            hits = hits[hits % self._spec.slots == Region.P]
        if not len(hits):
            return []
        outputs, places = slots[hits] * STEP, self._places[hits]
        scores, regions = 1 / (1 + np.exp(-LOGIT_GAIN * outputs[:, LOGIT:])), places[:, 3]
        if slots.shape[1] > BOX_FIELDS:
            regions = scores[:, 1:].argmax(axis=1)
            scores[:, 0] *= scores[:, 1:].max(axis=1)
        rows = np.column_stack([decode_boxes(outputs, places[:, :2], places[:, 2:3]), scores[:, 0], regions])
        xywh = np.column_stack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
        kept = cv2.dnn.NMSBoxesBatched(
            xywh.tolist(),
            rows[:, 4].tolist(),
            rows[:, 5].astype(int).tolist(),
            self._spec.min_confidence,
            self._spec.max_overlap,
            top_k=_MAX_BOXES,
        )
        best = rows[list(kept)]
        if self._spec.votes:
            best[:, :4] = _vote(best, rows)
        return [Box(_REGIONS[int(row[5])], *row[:5]) for row in best.tolist()]

    def pupils(self, boxes: list[Box]) -> list[Pupil]:
        pupils = []
        for group in group_eyes(boxes):
            box = fuse(group)
            if box is not None and (size := self._face_size(box, group)) > 0:
                point = complex(box.left + box.right, box.top + box.bottom) / 2
                if self._spec.votes and box is group[0]:
                    point = consensus(box, group)
                pupils.append(Pupil(point, box.confidence, "detected" if box is group[0] else "fused", size))
        return pupils

    def _face_size(self, pupil_box: Box, group: list[Box]) -> float:
        sides = [box.right - box.left for box in group if box.region.column != 1]
        if self._spec.pupil_box_follows_face and pupil_box is group[0]:
            return (pupil_box.right - pupil_box.left) * FACE_PER_PUPIL_BOX
        return (
            fmean(sides) * _FACE_PER_SIDE_BOX
            if sides
            else (pupil_box.right - pupil_box.left) * FACE_PER_PUPIL_BOX
        )
