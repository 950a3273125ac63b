"""The base zones, and the leased layers that lie over them."""

from typing import Self

import msgspec

from edge.protocol.zones import Zone, Zones
from edge.selection.zones import Layout

MAX_LAYERS = 16


class SavedLayers(msgspec.Struct, frozen=True):
    """All the zones at one moment, with which a trace begins."""

    revision: int
    layouts: tuple[tuple[Zones, int, str | None], ...]
    leases_s: dict[str, float]


class Layers:
    """A layer keeps its place among the others until it ends, so renewing one never covers another."""

    def __init__(self, zones: tuple[Zone, ...], revision: int) -> None:
        self.layouts: dict[str | None, Layout] = {None: Layout(zones, revision)}
        """The oldest first. The base has no name."""
        self._leases_s: dict[str, float] = {}
        self._revision = revision

    @property
    def top(self) -> Layout:
        return next(reversed(self.layouts.values()))

    @classmethod
    def restored(cls, saved: SavedLayers) -> Self:
        layers = cls((), saved.revision)
        layers.layouts = {layer: Layout(zones, revision, layer) for zones, revision, layer in saved.layouts}
        layers._leases_s = dict(saved.leases_s)
        return layers

    def saved(self) -> SavedLayers:
        layouts = tuple((it.zones, it.revision, it.layer) for it in self.layouts.values())
        return SavedLayers(self._revision, layouts, dict(self._leases_s))

    def set(self, zones: tuple[Zone, ...], layer: str | None, lease_s: float | None) -> int:
        """Returns the revision of these zones or, for an emptied layer, of those now in force."""
        if layer is not None:
            if not zones:
                self._end(layer)
                return self.top.revision
            if layer not in self._leases_s and len(self._leases_s) >= MAX_LAYERS:
                raise ValueError(f"there are already {MAX_LAYERS} layers of zones; empty one first")
            self._leases_s[layer] = lease_s or 0
        if layer not in self.layouts or self.layouts[layer].zones != zones:
            self._revision += 1
            self.layouts[layer] = Layout(zones, self._revision, layer)
        return self.layouts[layer].revision

    def age(self, elapsed_s: float) -> None:
        for layer in list(self._leases_s):
            self._leases_s[layer] -= elapsed_s
            if self._leases_s[layer] <= 0:
                self._end(layer)

    def _end(self, layer: str) -> None:
        self.layouts.pop(layer, None)
        self._leases_s.pop(layer, None)
