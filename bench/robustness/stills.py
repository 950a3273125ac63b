"""Hard single images: every group of faces, empty rooms, shut eyes, glasses and infrared."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import still
from bench.accuracy.score import e_max, pupils_of, summary
from bench.markdown import table
from edge import Tracker
from edge.arrays import Image
from edge.sources.files import list_folder, read_image
from edge.vision.orientation import Orientation
from edge.vision.refiner import Refiner
from edge.vision.report import refined_eye
from models.faces import lid_gaps

_SHUT_GAP, _OPEN_GAP = 0.1, 0.2
_TIGHT_CROP_PX = 100
_FACING_DEG = 30
_MRL_EVERY = 5
_MRL_EYE_DISTANCE = 1.4
"""The distance between the eyes over the width of one of MRL's crops."""


def _percent(hits: list[bool]) -> str:
    return f"{100 * np.mean(hits):.1f}% of {len(hits)}"


class _Portrait(NamedTuple):
    image: Image
    group: str
    lid_gap: float
    yaw_deg: float
    middle: complex
    """The point between the eyes."""


def _fairface_val(data: Path) -> Iterator[_Portrait]:
    labels = dict(np.load(data / "fairface/labels.npz"))
    for index in np.flatnonzero(np.char.startswith(labels["image"], "val/")):
        yield _Portrait(
            read_image(data / "fairface" / labels["image"][index]),
            str(labels["group"][index]),
            lid_gaps(labels["lids"][index]).mean(),
            labels["head_deg"][index, 0],
            complex(*labels["pupils"][index].mean(axis=0)),
        )


def found_by_group(data: Path) -> dict[str, tuple[list[bool], list[bool]]]:
    """Whether both eyes of the labelled face are found: for all faces, and for those not turned far."""
    tracker = Tracker()
    found: dict[str, tuple[list[bool], list[bool]]] = {}
    for face in _fairface_val(data):
        right, left = pupils_of(still(tracker, face.image))
        every, facing = found.setdefault(face.group, ([], []))
        every.append(abs((right + left) / 2 - face.middle) < 0.25 * abs(left - right))
        if abs(face.yaw_deg) < _FACING_DEG:
            facing.append(every[-1])
    return found


def groups(data: Path) -> str:
    rows = ((group, *map(_percent, hits)) for group, hits in sorted(found_by_group(data).items()))
    return table(("Group", "Both eyes found", f"Of faces turned by under {_FACING_DEG}°"), rows)


def read_as_closed(
    data: Path, most_yaw_deg: float = 180
) -> tuple[dict[bool, list[bool]], dict[bool, list[bool]]]:
    """FairFace val shrunk to small, tight crops: the faces found and the eyes closed, by whether shut."""
    tracker = Tracker()
    found: dict[bool, list[bool]] = {True: [], False: []}
    closed: dict[bool, list[bool]] = {True: [], False: []}
    for image, _, gap, yaw_deg, _ in _fairface_val(data):
        if abs(yaw_deg) < most_yaw_deg and not _SHUT_GAP < gap < _OPEN_GAP:
            small = cv2.resize(image, (_TIGHT_CROP_PX,) * 2, interpolation=cv2.INTER_AREA)
            sample = still(tracker, np.asarray(small, np.uint8))
            found[gap <= _SHUT_GAP].append(sample.status == "tracking")
            closed[gap <= _SHUT_GAP] += [eye.state == "closed" for eye in (sample.left, sample.right) if eye]
    return found, closed


def shut_eyes(data: Path) -> str:
    found, closed = read_as_closed(data)
    _, facing = read_as_closed(data, _FACING_DEG)
    rows = (
        (name, _percent(found[shut]), _percent(closed[shut]), _percent(facing[shut]))
        for name, shut in (("Shut", True), ("Open", False))
    )
    return table(
        ("Model-labelled as", "Faces found", "Eyes read as closed", f"Turned by under {_FACING_DEG}°"), rows
    )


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


def read_in_infrared(
    mrl: Path, every: int = _MRL_EVERY
) -> tuple[dict[bool, list[bool]], dict[bool, list[bool]]]:
    """On MRL's crops, of eyes of an unknown side, with no detector: seen and closed, by whether shut."""
    refiner = Refiner()
    seen: dict[bool, list[bool]] = {True: [], False: []}
    closed: dict[bool, list[bool]] = {True: [], False: []}
    for path in sorted(mrl.rglob("s*.png"))[::every]:
        image = read_image(path)
        middle = complex(image.shape[1] - 1, len(image) - 1) / 2
        eye, _ = refiner.read(image, (middle, middle + _MRL_EYE_DISTANCE * image.shape[1]))
        shut = path.stem.split("_")[4] == "0"
        seen[shut].append(eye.clear)
        closed[shut].append(refined_eye(eye, None, Orientation(image.shape, 0)).state == "closed")
    return seen, closed


def infrared(mrl: Path) -> str:
    seen, closed = read_in_infrared(mrl)
    rows = (
        (name, _percent(seen[shut]), _percent(closed[shut]))
        for name, shut in (("Shut", True), ("Open", False))
    )
    return table(("Labelled", "Seen as an eye", "Read as closed"), rows)
