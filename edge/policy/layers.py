"""The base zones, the leased layers that lie over them, and the rest, which outlasts them all."""

from typing import Self

import msgspec

from edge.policy.zones import Layout
from edge.protocol.zones import Zone, Zones

MAX_LAYERS = 16


class Rest(msgspec.Struct, frozen=True):
    """The wake and call zones that a resting person last saw."""

    zones: Zones = ()
    revision: int = 0
    layer: str | None = None


class SavedLayers(msgspec.Struct, frozen=True):
    """All the zones at one moment, with which a trace begins."""

    revision: int
    layouts: tuple[tuple[Zones, int, str | None], ...]
    leases_s: dict[str, float]
    blinking: tuple[str | None, ...] = ()
    """The layers that add long blinks."""
    rest: Rest | None = None


class Layers:
    """A layer keeps its place among the others until it ends, so renewing one never covers another."""

    def __init__(self, zones: tuple[Zone, ...], revision: int, rest: Rest | None = None) -> None:
        self.base = self.top = Layout(zones, revision)
        self.rest = rest
        """None while the person is awake."""
        self._layouts: dict[str | None, Layout] = {None: self.base}
        """The oldest first."""
        self._leases_s: dict[str, float] = {}
        self._revision = max(revision, rest.revision if rest else 0)

    @classmethod
    def restored(cls, saved: SavedLayers) -> Self:
        layers = cls((), saved.revision, saved.rest)
        for zones, revision, layer in saved.layouts:
            layers._put(Layout(zones, revision, layer, layer in saved.blinking))
        layers._leases_s = dict(saved.leases_s)
        return layers

    def saved(self) -> SavedLayers:
        layouts = tuple((it.zones, it.revision, it.layer) for it in self._layouts.values())
        blinking = tuple(it.layer for it in self._layouts.values() if it.blinks)
        return SavedLayers(self._revision, layouts, dict(self._leases_s), blinking, self.rest)

    def set(self, zones: tuple[Zone, ...], layer: str | None, lease_s: float | None, *, blinks: bool) -> int:
        """Returns the revision of these zones or, for an emptied layer, of those now in force."""
        before, old = self.top, self._layouts.get(layer)
        if layer is not None and not zones:
            self._end(layer)
        else:
            if layer is not None:
                if not old and len(self._leases_s) >= MAX_LAYERS:
                    raise ValueError(f"there are already {MAX_LAYERS} layers of zones; empty one first")
                self._leases_s[layer] = lease_s or 0
            if not old or (old.zones, old.blinks) != (zones, blinks):
                self._revision += 1
                self._put(Layout(zones, self._revision, layer, blinks))
        if self.rest and self.top is not before:
            shown = self._rest_on_top()
            if shown.zones or shown.layer == self.rest.layer:
                self.rest = shown
        return self._layouts.get(layer, self.top).revision

    def age(self, elapsed_s: float) -> None:
        """A lease may run out while its app is still on the screen, so that takes nothing from a rest."""
        for layer in list(self._leases_s):
            self._leases_s[layer] -= elapsed_s
            if self._leases_s[layer] <= 0:
                self._end(layer)
                if self.rest and not self.rest.zones:
                    self.rest = self._rest_on_top()

    def set_resting(self, resting: bool) -> None:
        self.rest = (self.rest or self._rest_on_top()) if resting else None

    def _rest_on_top(self) -> Rest:
        top = self.top
        return Rest(
            tuple(zone for zone in top.zones if zone.role in ("wake", "call")), top.revision, top.layer
        )

    def _put(self, layout: Layout) -> None:
        self._layouts[layout.layer] = layout
        self.base, self.top = self._layouts[None], next(reversed(self._layouts.values()))

    def _end(self, layer: str) -> None:
        self._layouts.pop(layer, None)
        self._leases_s.pop(layer, None)
        self.top = next(reversed(self._layouts.values()))
