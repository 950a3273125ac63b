"""The ways of finding two pupils that are compared."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeAlias

from bench.accuracy.labels import Labelled
from bench.accuracy.score import MISSED, pupils_of
from bench.peer import Peer
from edge import Sample, Tracker
from edge.arrays import Image
from edge.vision.crop import cut, standardise
from edge.vision.network import Network
from edge.vision.refiner import Refiner
from edge.vision.regions import Region
from models.mesh import PUPILS
from models.refiner.paper_crop import brightest_point, paper_window

Method: TypeAlias = Callable[[Image, Labelled], tuple[complex, complex]]


def still(tracker: Tracker, image: Image) -> Sample:
    tracker.reset()
    return tracker.process(image, 0)


def whole_frame(tracker: Tracker) -> Method:
    return lambda image, _: pupils_of(still(tracker, image))


def _using_only(model: str, regions: set[Region]) -> Method:
    """The detector and fusion, with the other classes' boxes withheld."""
    tracker = Tracker(model, refine=False)  # type: ignore[arg-type]
    pupils = tracker.detector.pupils
    tracker.detector.pupils = lambda boxes: pupils([box for box in boxes if box.region in regions])  # type: ignore[method-assign]
    return whole_frame(tracker)


def _mediapipe(peer: Peer, image: Image, _: Labelled) -> tuple[complex, complex]:
    points = peer.points(image)
    if points is None:
        return MISSED
    right, left = (complex(x, y) for x, y, _ in points[PUPILS])
    return right, left


def _refiner_on_true_crops(refiner: Refiner, image: Image, label: Labelled) -> tuple[complex, complex]:
    assert label.corners
    right, left = refiner.read(image, (sum(label.corners[0]) / 2, sum(label.corners[1]) / 2))
    return right.pupil, left.pupil


def _paper_unet(
    network: Network, tracker: Tracker | None, image: Image, label: Labelled
) -> tuple[complex, complex]:
    """On crops from the tracker's corners or, without one, from the true corners."""
    corners = label.corners
    if tracker:
        sample = still(tracker, image)
        if not (sample.right and sample.right.outline and sample.left and sample.left.outline):
            return MISSED
        a, b = (
            (complex(*eye.outer), complex(*eye.inner)) for eye in (sample.right.outline, sample.left.outline)
        )
        corners = a, b
    assert corners
    found = []
    for index, (outer, inner) in enumerate(corners):
        window = paper_window(outer, inner, flipped=index == 1)
        standardise(cut(image, window), network.input())
        found.append(window.to_frame(brightest_point(network.run()[0][0, ..., 0])))
    return found[0], found[1]


def methods(
    stack: ExitStack, *, corners: bool, mediapipe: Path | None, paper_unet: Path | None
) -> dict[str, Method]:
    """Every method that the set's labels and the optional parts allow, the default first."""
    tracker = Tracker()
    chosen = {"default": whole_frame(tracker)}
    if mediapipe:
        chosen["MediaPipe"] = partial(_mediapipe, stack.enter_context(Peer(mediapipe, static=True)))
    for model, name in (("default", "default --no-refine"), ("paper", "paper")):
        chosen[name] = _using_only(model, set(Region))
        chosen[f"{name}, P alone"] = _using_only(model, {Region.P})
        chosen[f"{name}, surrounding boxes alone"] = _using_only(model, set(Region) - {Region.P})
    if corners:
        chosen["default, crops from true corners"] = partial(_refiner_on_true_crops, Refiner())
    if paper_unet:
        network = Network(paper_unet.stem, folder=paper_unet.parent)
        chosen["the paper's U-Net"] = partial(_paper_unet, network, tracker)
        if corners:
            chosen["the paper's U-Net, crops from true corners"] = partial(_paper_unet, network, None)
    return chosen
