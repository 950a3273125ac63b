"""Hard examples: the places in empty backgrounds that the shipped detector takes for eyes."""

import cmath
from collections.abc import Sequence

import numpy as np

from edge.arrays import Image
from edge.vision.detector import Detector, finished
from edge.vision.orientation import Area
from edge.vision.search import View, scan
from models.paint.canvas import Rng, log_uniform

_VIEWS_EACH = 12


class Lookalikes:
    def __init__(self, backgrounds: Sequence[Image]) -> None:
        rng, detector = np.random.default_rng(0), Detector("default", 1)
        self._found: list[tuple[Image, tuple[complex, complex]]] = []
        chances = []
        for image in backgrounds:
            area = Area(0, 0, image.shape[1], len(image))
            leads = [
                lead
                for turn in rng.normal(0, 1, _VIEWS_EACH) * np.linspace(0, 2, _VIEWS_EACH)
                for lead in finished(
                    scan(detector, image, area, View(cmath.rect(1, turn), log_uniform(rng, 0.8, 2.2)))
                )
            ]
            self._found += [(image, lead.eyes) for lead in leads]
            # A background with very many leads may really hold a face, and must not dominate.
            chances += [
                sum(pupil.confidence for pupil in lead.pupils if pupil) ** 2 / len(leads) ** 0.5
                for lead in leads
            ]
        if not chances:
            raise ValueError("the detector sees no eyes in these backgrounds; give more of them")
        self._cumulative = np.cumsum(chances) / sum(chances)

    def pick(self, rng: Rng) -> tuple[Image, tuple[complex, complex]]:
        """A background and a supposed pair of eyes in it, moved a little."""
        image, (a, b) = self._found[np.searchsorted(self._cumulative[:-1], rng.random())]
        first, second = (eye + (b - a) * complex(*rng.normal(0, 0.05, 2)) for eye in (a, b))
        return image, (first, second)
