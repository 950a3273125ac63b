"""The training data, as the manifest lists it. Each set is loaded when it is first asked for."""

import tomllib
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Image
from edge.errors import PupildError
from models.faces import FaceSet, background_patch, load_backgrounds
from models.lookalikes import Lookalikes

MANIFEST = Path(__file__).with_name("manifest.toml")
_MADE_HERE = ("strips", "shots", "sharp-shots")
_NOT_FACES = (*_MADE_HERE, "backgrounds", "mesh", "teachers", "starts")


@dataclass(frozen=True)
class Material:
    folder: Path
    manifest: Path = MANIFEST
    alpha: float = 3
    beta: float = 1.8125
    """These two size a detector's boxes."""

    def path(self, name: str) -> Path:
        path = self.folder / str(self._sets[name]["path"])
        if not path.exists() and name not in _MADE_HERE:
            raise PupildError(f"there is no {path}. It should hold: {self._sets[name]['origin']}")
        return path

    def count(self, *names: str) -> int:
        return sum(int(self._sets[name]["count"]) for name in names)

    def face_set(self, *names: str) -> FaceSet:
        faces = FaceSet([self.path(name) for name in names])
        self._check(faces.faces, *names)
        return faces

    @cached_property
    def faces(self) -> FaceSet:
        return self.face_set(*(name for name in self._sets if name not in _NOT_FACES))

    @cached_property
    def backgrounds(self) -> Sequence[Image]:
        images = load_backgrounds(self.path("backgrounds"))
        self._check(images, "backgrounds")
        return images

    def texture(self, rng: np.random.Generator, size_wh: tuple[int, int]) -> Image:
        return background_patch(rng, self.backgrounds, size_wh)

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(self.backgrounds)

    @cached_property
    def strips(self) -> NDArray[np.void]:
        if not self.path("strips").exists():
            raise PupildError(f"there is no {self.path('strips')}; run python -m models.render first")
        strips = np.asarray(np.load(self.path("strips")))
        self._check(strips, "strips")
        return strips

    @cached_property
    def _sets(self) -> dict[str, dict[str, str | int]]:
        return tomllib.loads(self.manifest.read_text(encoding="utf-8"))

    def _check(self, found: Sized, *names: str) -> None:
        if len(found) != self.count(*names):
            listed = f"{self.manifest} lists {self.count(*names)} in {', '.join(names)}"
            raise PupildError(f"{listed}, but {self.folder} has {len(found)}")
