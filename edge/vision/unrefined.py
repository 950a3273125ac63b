"""Follow a face with the detector and fusion alone, on one look a frame."""

import math
from collections.abc import Iterator

from edge.arrays import Image
from edge.vision.finder import Finder
from edge.vision.place import Place
from edge.vision.search import Lead
from edge.vision.thresholds import Thresholds


class Unrefined:
    """It knows a face only by its place. `tracks` gives each new track its number."""

    def __init__(self, finder: Finder, tracks: Iterator[int], thresholds: Thresholds) -> None:
        self._finder, self._tracks, self._limits = finder, tracks, thresholds
        self.track_id = 0
        self._place = Place(0, 1)
        self._seen_s = -math.inf

    def find(self, image: Image, time_s: float) -> Lead | None:
        finder, limits = self._finder, self._limits
        leads = finder.leads(finder.scan(image, next(finder.looks())))
        sure = [lead for lead in leads if lead.is_sure(finder.needed, limits.sure_confidence)]
        held = [
            lead
            for lead in sure
            if time_s - self._seen_s < limits.vacant_s
            and self._place.holds(Place.of(lead), limits.same_place_sizes, limits.same_place_ratio)
        ]
        if not sure:
            return None
        if not held:
            self.track_id = next(self._tracks)
        lead = (held or sure)[0]
        self._place, self._seen_s = Place.of(lead), time_s
        return lead
