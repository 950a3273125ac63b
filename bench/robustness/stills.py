"""Hard single images: every group of faces, empty rooms, shut eyes, glasses and infrared."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import still
from bench.accuracy.score import e_max, pupils_of, summary
from bench.markdown import table
from edge import Tracker
from edge.arrays import Image
from edge.sources.files import list_folder, read_image
from edge.vision.refiner import Refiner
from models.faces import lid_gaps

_SHUT_GAP, _OPEN_GAP = 0.1, 0.2
_TIGHT_CROP_PX = 100
_MRL_EVERY = 5
_MRL_EYE_DISTANCE = 1.4
"""The distance between the eyes over the width of one of MRL's crops."""


def _percent(hits: list[bool]) -> str:
    return f"{100 * np.mean(hits):.1f}% of {len(hits)}"


def _fairface_val(data: Path) -> Iterator[tuple[Image, str, float, complex]]:
    """Each image, its group, the labelled gap between its lids, and the point between its eyes."""
    labels = dict(np.load(data / "fairface/labels.npz"))
    gaps, middles = lid_gaps(labels["lids"]).mean(axis=1), labels["pupils"].mean(axis=1)
    for name, group, gap, middle in zip(labels["image"], labels["group"], gaps, middles, strict=True):
        if name.startswith("val/"):
            yield read_image(data / "fairface" / name), str(group), gap, complex(*middle)


def groups(data: Path) -> str:
    """Both eyes found on the labelled face, by FairFace's own groups."""
    tracker = Tracker()
    found: dict[str, list[bool]] = {}
    for image, group, _, middle in _fairface_val(data):
        right, left = pupils_of(still(tracker, image))
        found.setdefault(group, []).append(abs((right + left) / 2 - middle) < 0.25 * abs(left - right))
    return table(("Group", "Both eyes found"), ((group, _percent(found[group])) for group in sorted(found)))


def shut_eyes(data: Path) -> str:
    """FairFace val shrunk to small, tight crops, split by the labeller's lid gap."""
    tracker = Tracker()
    found: dict[bool, list[bool]] = {True: [], False: []}
    closed: dict[bool, list[bool]] = {True: [], False: []}
    for image, _, gap, _ in _fairface_val(data):
        if not _SHUT_GAP < gap < _OPEN_GAP:
            small = cv2.resize(image, (_TIGHT_CROP_PX,) * 2, interpolation=cv2.INTER_AREA)
            sample = still(tracker, np.asarray(small, np.uint8))
            found[gap <= _SHUT_GAP].append(sample.status == "tracking")
            closed[gap <= _SHUT_GAP] += [eye.state == "closed" for eye in (sample.left, sample.right) if eye]
    rows = (
        (name, _percent(found[shut]), _percent(closed[shut]))
        for name, shut in (("Shut", True), ("Open", False))
    )
    return table(("Model-labelled as", "Faces found", "Eyes read as closed"), rows)


def room_variants(image: Image) -> list[Image]:
    """The image as it is, mirrored, and its two ends enlarged."""
    height, width = image.shape
    ends = image[: height * 3 // 4, : width * 3 // 4], image[height // 4 :, width // 4 :]
    return [
        image,
        image[:, ::-1].copy(),
        *(np.asarray(cv2.resize(end, None, fx=1.7, fy=1.7), np.uint8) for end in ends),
    ]


def empty_rooms(data: Path) -> str:
    trackers = {"default": Tracker(), "default --no-refine": Tracker(refine=False)}
    seen: dict[str, Counter[str]] = {name: Counter() for name in trackers}
    paths = list_folder(data / "backgrounds/val")
    for path in paths:
        for image in room_variants(read_image(path)):
            for name, tracker in trackers.items():
                seen[name][path.name] += still(tracker, image).status == "tracking"
    rows = (
        (name, f"{counts.total()} of {4 * len(paths)}", ", ".join(list(+counts)[:6]))
        for name, counts in seen.items()
    )
    return table(("Model", "Images with eyes reported", "Such as"), rows)


def hard_light(data: Path) -> str:
    """The London set's labelled faces, darkened, lit from one side, or masked from the nose down."""
    tracker, labels, rng = Tracker(), read_labels(data / "london/pupils.csv"), np.random.default_rng(0)
    found: dict[str, list[tuple[complex, complex]]] = {}
    for label in labels:
        image = read_image(label.path)
        right, left = label.pupils
        masked = image.copy()
        masked[round(right.imag + 0.4 * abs(left - right)) :] = 200
        side = np.interp(np.arange(image.shape[1]), (right.real, left.real), (0.15, 1))
        versions = {
            "As taken": image,
            "A tenth of the light": image * 0.1,
            "Side light": image * side,
            "Lower face covered": masked,
        }
        for name, version in versions.items():
            noisy = (version + rng.normal(0, 1.5, image.shape)).clip(0, 255).astype(np.uint8)
            found.setdefault(name, []).append(pupils_of(still(tracker, noisy)))
    truth = np.array([label.pupils for label in labels])
    rows = (
        (name, summary(e_max(np.array(pupils), truth, remove_offset=True))) for name, pupils in found.items()
    )
    return table(("With sensor noise", "e_max ≤ 0.025 / 0.05 / 0.1 / 0.25"), rows)


def infrared(mrl: Path) -> str:
    """The refiner alone on MRL's crops, which hold one eye of an unknown side."""
    refiner = Refiner()
    seen: dict[bool, list[bool]] = {True: [], False: []}
    closed: dict[bool, list[bool]] = {True: [], False: []}
    for path in sorted(mrl.rglob("s*.png"))[::_MRL_EVERY]:
        image = read_image(path)
        middle = complex(image.shape[1] - 1, len(image) - 1) / 2
        eye, _ = refiner.read(image, (middle, middle + _MRL_EYE_DISTANCE * image.shape[1]))
        shut = path.stem.split("_")[4] == "0"
        seen[shut].append(eye.confidence > 0.5)
        closed[shut].append(eye.closed_probability > 0.5)
    rows = (
        (name, _percent(seen[shut]), _percent(closed[shut]))
        for name, shut in (("Shut", True), ("Open", False))
    )
    return table(("Labelled", "Seen as an eye", "Read as closed"), rows)
