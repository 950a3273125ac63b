"""Each model's network, data and schedule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import nn

from edge.vision import head
from edge.vision.regions import Region
from edge.vision.yolo import BOX_FIELDS
from models.detector.network import TinyYolo
from models.detector.task import DetectorTask, Head
from models.gaze import task as gaze_task
from models.gaze.network import StackedGazeNet
from models.head import HeadNet, HeadTask
from models.loop import Task
from models.material import Material
from models.refiner.network import EyeNets
from models.refiner.paper import PaperUNet, PaperUNetTask
from models.refiner.paper_crop import SIDE
from models.refiner.task import FACE_HW, RefinerTask


class Stage(NamedTuple):
    """Each warms its rate up, and brings it down to 0."""

    steps: int
    rate: float
    task: Callable[[Material], Task] | None = None
    """In place of the recipe's."""


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    task: Callable[[Material], Task]
    input_nhw: tuple[int, int, int]
    first: Stage
    """From random weights."""
    start: str | None = None
    """The model in the manifest's `starts` that has had the first stage, and stands in for it."""
    later: tuple[Stage, ...] = ()


def _default_task(material: Material) -> Task:
    slots = {region: int(region) for region in Region}
    return DetectorTask(
        material.faces,
        material.backgrounds,
        heads=(Head(slots, (0, 84)), Head(slots, (68, np.inf))),
        scene_sides=(128, 128, 160, 192),
        batch_pixels=24 * 128**2,
        face_sizes=(15, 150),
        alpha=material.alpha,
        beta=material.beta,
        extent=None,
    )


def _paper_task(material: Material) -> Task:
    # Three slots cannot hold nine boxes in one cell, so each slot has its own classes.
    fine = {Region.P: 0, Region.ML: 1, Region.UL: 1, Region.MR: 2, Region.LR: 2}
    coarse = {Region.UM: 0, Region.LM: 0, Region.UR: 1, Region.LL: 2}
    return DetectorTask(
        material.faces,
        material.backgrounds,
        heads=(Head(fine), Head(coarse)),
        scene_sides=(128, 128, 160, 192),
        batch_pixels=16 * 128**2,
        face_sizes=(26, 130),
        alpha=material.alpha,
        beta=material.beta,
        extent=416,
    )


_DEFAULT = Recipe(
    lambda: TinyYolo((16, 16, 32, 32, 64, 96, 128), (64, 96, 32, 64), len(Region), BOX_FIELDS, strided=True),
    _default_task,
    (1, 256, 320),
    Stage(26000, 4e-3),
    "default",
)
RECIPES = {
    "default": _DEFAULT,
    "glimpse": replace(_DEFAULT, input_nhw=(1, 128, 160)),
    "paper": Recipe(
        lambda: TinyYolo(
            (16, 32, 64, 128, 256, 512, 1024),
            (256, 512, 128, 256),
            3,
            BOX_FIELDS + len(Region),
            strided=False,
        ),
        _paper_task,
        (1, 416, 416),
        Stage(4000, 2e-3),
    ),
    "refiner": Recipe(
        EyeNets,
        RefinerTask,
        (1, *FACE_HW),
        Stage(15000, 4e-3),
        later=(Stage(26000, 3e-3, partial(RefinerTask, sharp_pairs=17)),),
    ),
    "gaze": Recipe(
        StackedGazeNet,
        gaze_task.GazeTask,
        (1, *gaze_task.FACE_HW),
        Stage(60000, 3e-3),
        "gaze",
        (Stage(12000, 1e-3),),
    ),
    "head": Recipe(
        HeadNet,
        HeadTask,
        (1, *head.CROP_WH[::-1]),
        Stage(27000, 4e-3),
        "head",
        (Stage(9000, 2e-3),),
    ),
    "paper-unet": Recipe(
        PaperUNet,
        lambda material: PaperUNetTask(material.faces),
        (1, SIDE, SIDE),
        Stage(1000, 3e-3),
    ),
}
