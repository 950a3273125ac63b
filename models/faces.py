"""Labelled faces and empty backgrounds for training."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats, Image

SHUT, OPEN, UNCLEAR = 1, 0, -1
HELD_OUT = "138.jpg"
"""The portrait that the rendered person is made from."""

_SHUT_GAP, _OPEN_GAP = 0.1, 0.175
"""In eye widths. Between these, the labeller's lids do not tell a shut eye from a narrow one."""
_NARROW_EYES = Path(__file__).with_name("narrow_eyes.toml")
_MIRRORED = np.r_[1, 0, 18:34, 2:18, 34:40]


@dataclass(frozen=True)
class Face:
    """A face's labels in one image's pixels. Eye 0 is the person's right."""

    points: Floats
    head_deg: Floats
    disagreement: Floats
    size: float
    """The distance between the eyes, had the face looked straight at the camera."""
    shut: tuple[int, int]

    @property
    def pupils(self) -> Floats:
        return self.points[:2]

    @property
    def lids(self) -> Floats:
        """For each eye: outer corner 0, upper lid 1-7, inner corner 8, lower lid 9-15."""
        return self.points[2:34].reshape(2, 16, 2)

    @property
    def midline(self) -> Floats:
        """Forehead, bridge, nose tip, nose base, lips, chin."""
        return self.points[34:]

    @property
    def centres(self) -> Floats:
        """The point between each eye's corners."""
        return (self.lids[:, 0] + self.lids[:, 8]) / 2

    def warped(self, matrix: Floats) -> "Face":
        """The labels after a similarity transform; a reflection swaps the eyes."""
        determinant = float(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0])
        scale = abs(determinant) ** 0.5
        face = replace(
            self,
            points=self.points @ matrix[:, :2].T + matrix[:, 2],
            size=self.size * scale,
        )
        if determinant > 0:
            return face
        return Face(
            face.points[_MIRRORED],
            face.head_deg * (-1, 1, -1),
            face.disagreement[::-1],
            face.size,
            face.shut[::-1],
        )


def read_grey(path: Path) -> Image:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise ValueError(f"cannot read the image {path}")
    return np.asarray(image, np.uint8)


def lid_gaps(lids: Floats) -> Floats:
    """The gap between the lids in eye widths, for lids of shape (..., 16, 2)."""
    gap = np.linalg.norm(lids[..., 4, :] - lids[..., 12, :], axis=-1)
    return np.asarray(gap / np.linalg.norm(lids[..., 0, :] - lids[..., 8, :], axis=-1))


def _unbiased(pupils: Floats, lids: Floats) -> Floats:
    """Move shut eyes' pupils out to where open eyes have theirs, on average, in the training set.

    The labeller puts them 0.086 eye widths nearer to the nose.
    """
    shift = np.interp(lid_gaps(lids), (0.1, 0.21), (0.086, 0))
    return pupils + shift[..., None] * (lids[..., 0, :] - lids[..., 8, :])


def read_faces(folder: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[Image, Face]]:
    """The faces in the folder's `labels.npz` whose pictures' names are wanted."""
    labels = dict(np.load(folder / "labels.npz"))
    lids = labels["lids"]
    points = np.concatenate(
        [_unbiased(labels["pupils"], lids), lids.reshape(-1, 32, 2), labels["midline"]], axis=1
    )
    centres = (lids[:, :, 0] + lids[:, :, 8]) / 2
    apart = np.linalg.norm(centres[:, 0] - centres[:, 1], axis=1)
    sizes = apart / np.cos(np.radians(labels["head_deg"][:, 0].clip(-55, 55)))
    gaps = lid_gaps(lids)
    by_gap = np.select(
        [gaps.mean(axis=1)[:, None] + np.ptp(gaps, axis=1)[:, None] / 4 < _SHUT_GAP, gaps > _OPEN_GAP],
        [SHUT, OPEN],
        UNCLEAR,
    )
    seen, states = tomllib.loads(_NARROW_EYES.read_text()), {"shut": SHUT, "open": OPEN, "unclear": UNCLEAR}
    narrow = {f"train/{number}.jpg": states[state] for state in seen for number in seen[state]}
    for index, name in enumerate(labels["image"].tolist()):
        if wanted(name):
            right, left = (narrow.get(name, state) for state in by_gap[index].tolist())
            head_deg, doubt = labels["head_deg"][index], labels["disagreement"][index].astype(np.float32)
            yield (
                read_grey(folder / name),
                Face(points[index], head_deg, doubt, float(sizes[index]), (right, left)),
            )


def _is_for_training(name: str) -> bool:
    return "val" not in Path(name).parts and name != HELD_OUT


class FaceSet:
    """The training faces in some folders. Images under a `val` folder are never used."""

    def __init__(self, folders: Sequence[Path]) -> None:
        pairs = [pair for folder in folders for pair in read_faces(folder, _is_for_training)]
        self.images, self.faces = [image for image, _ in pairs], [face for _, face in pairs]
        gaps = lid_gaps(np.array([face.lids for face in self.faces], float)).mean(axis=1)
        sharpness = np.array(list(map(_sharpness, self.images, self.faces)))
        doubt = np.array([face.disagreement.max() for face in self.faces])
        sure = 1 / (1 + (doubt / 0.03) ** 4)
        spans = np.array(
            [len(image) / face.size for image, face in zip(self.images, self.faces, strict=True)]
        )
        angles = np.abs([face.head_deg[:2] for face in self.faces])
        fit_for_skin = (angles < (17, 15)).all(axis=1) & (gaps > 0.21) & (doubt < 0.025) & (spans < 4.5)
        chances = {
            "any": sure + 0.2,
            "sharp": sure * (0.1 + (sharpness.argsort().argsort() / len(sharpness)) ** 1.5),
            "sharpest": sure * (sharpness.argsort().argsort() / len(sharpness)) ** 6 + 1e-9,
            "hard": 1.05 - sure,
            "shut": np.array([face.shut == (SHUT, SHUT) for face in self.faces]) + 1e-9,
            "narrow": np.array([OPEN in face.shut for face in self.faces]) * np.exp(-60 * gaps) + 1e-15,
            "skin": (sharpness.argsort().argsort() / len(sharpness) + 0.1) * fit_for_skin + 1e-9,
            "turned": (angles[:, 0] > 35) + 1e-9,
            "shoulders": sure * ((spans > 4.5) + 1e-9),
        }
        self._cumulative = {kind: np.cumsum(chance) / chance.sum() for kind, chance in chances.items()}

    def pick(self, rng: np.random.Generator, **shares: float) -> tuple[Image, Face]:
        index = self.pick_index(rng, **shares)
        return self.images[index], self.faces[index]

    def pick_index(self, rng: np.random.Generator, **shares: float) -> int:
        """A random face, seldom one with doubtful labels.

        `shares` sets aside draws for `sharp` and `sharpest` faces, which teach precision best, for the
        `hard` ones that the labeller was unsure of, and for the scarce kinds: `shut` eyes, `narrow` ones
        that are open, heads `turned` far, faces fit to be a rendered head's `skin`, and pictures that
        reach the `shoulders`.
        """
        kind = [*shares, "any"][np.searchsorted(np.cumsum(list(shares.values())), rng.random())]
        return int(np.searchsorted(self._cumulative[kind][:-1], rng.random()))


def _sharpness(image: Image, face: Face) -> float:
    """Fine detail over coarse detail, around the eyes."""
    matrix = similarity(face.centres.mean(axis=0), np.array([48.0, 12]), 64 / face.size, 0, mirror=False)
    patch = cv2.warpAffine(image, matrix, (96, 24), borderMode=cv2.BORDER_REPLICATE)
    soft = cv2.blur(patch, (3, 3))
    return cv2.norm(patch, soft) / (cv2.norm(soft, cv2.blur(patch, (9, 9))) + 50)


def load_backgrounds(folder: Path) -> list[Image]:
    return [read_grey(path) for path in sorted(folder.glob("*.jpg"))]


def background_patch(
    rng: np.random.Generator, backgrounds: Sequence[Image], size_wh: tuple[int, int]
) -> Image:
    """A piece of a background at a random scale, turn and handedness."""
    image = backgrounds[int(rng.integers(len(backgrounds)))]
    centre = rng.uniform(0.1, 0.9, 2) * image.shape[::-1]
    turn = rng.normal(0, 0.1) if rng.random() < 0.6 else rng.uniform(-np.pi, np.pi)
    matrix = similarity(
        centre, np.divide(size_wh, 2), np.exp(rng.uniform(-0.7, 0.8)), turn, rng.random() < 0.5
    )
    return np.asarray(cv2.warpAffine(image, matrix, size_wh, borderMode=cv2.BORDER_REFLECT), np.uint8)


def similarity(source: Floats, target: Floats, scale: float, turn: float, mirror: bool) -> Floats:
    """The transform that scales, turns and mirrors about `source` and puts it at `target`."""
    cos, sin, sign = scale * np.cos(turn), scale * np.sin(turn), -1 if mirror else 1
    matrix = np.array([[sign * cos, -sin, 0], [sign * sin, cos, 0]])
    matrix[:, 2] = target - matrix[:, :2] @ source
    return matrix
