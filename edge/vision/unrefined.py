"""Follow a face with the detector and fusion alone, on one look a frame."""

import math
from collections.abc import Iterator

from edge.arrays import Image
from edge.vision import thresholds as limits
from edge.vision.detector import finished
from edge.vision.finder import Finder
from edge.vision.place import Place
from edge.vision.search import Lead


class Unrefined:
    """It knows a face only by its place. `track_ids` gives each new track its number."""

    def __init__(self, track_ids: Iterator[int]) -> None:
        self._track_ids = track_ids
        self.track_id = 0
        self._place = Place(0, 1)
        self._seen_s = -math.inf

    def is_recent(self, time_s: float) -> bool:
        return time_s - self._seen_s < limits.FORGET_S

    def find(self, finder: Finder, image: Image, time_s: float) -> Lead | None:
        leads = finished(finder.leads(image, next(look for look in finder.looks() if not look.glimpse)))
        sure = [lead for lead in leads if lead.is_sure(finder.needed, limits.SURE_CONFIDENCE)]
        if not sure:
            return None
        held = [lead for lead in sure if self.is_recent(time_s) and self._place.is_same(Place.of(lead))]
        if not held:
            self.track_id = next(self._track_ids)
        lead = (held or sure)[0]
        self._place, self._seen_s = Place.of(lead), time_s
        return lead
