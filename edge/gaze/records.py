"""What is stored of a calibration: measurements and no coefficients, so each release fits it afresh."""

from typing import Annotated, TypeAlias

import msgspec
from msgspec.structs import replace

from edge.gaze.settings import ScreenSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.sample import Point, Sample


class Look(msgspec.Struct, frozen=True, omit_defaults=True):
    """The samples of a look at one target."""

    x: float
    y: float
    samples: tuple[Sample, ...]
    lost: float = 0.0
    """The share of its frames that had no usable eye."""
    moving: bool = False
    """The head moved on purpose, while the eyes stayed on the target."""
    networks: str | None = None
    """Stands for the networks that measured it. None for those of 0.2.0 and earlier."""
    check: bool = False
    """It belongs to a check or a recentre, which corrects the point and leaves the fit alone."""


Sitting: TypeAlias = tuple[Look, ...]
"""The looks of one calibration, check or recentre."""


class Hit(msgspec.Struct, frozen=True, array_like=True):
    """A finished selection, as a weak look at the button's middle."""

    age_s: Annotated[float, msgspec.Meta(ge=0)]
    point: Point
    """By the calibration alone."""
    middle: Point
    size: Point
    posture: Annotated[tuple[float, ...], msgspec.Meta(min_length=7, max_length=7)]


class Learnt(msgspec.Struct, frozen=True, omit_defaults=True):
    """What use has taught since the last calibration."""

    hits: tuple[Hit, ...] = ()
    head_rest: Point | None = None
    """The turn of the head that points at the screen's middle."""

    def after(self, break_s: float) -> "Learnt":
        """`Drift` counts any break as `restart_s`, since a Pi's clock may have stood still. Add the rest."""
        more_s = round(max(break_s - THRESHOLDS.restart_s, 0))
        return replace(self, hits=tuple(replace(it, age_s=it.age_s + more_s) for it in self.hits))


class StoredCalibration(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a profile that gives points."""

    sittings: tuple[Sitting, ...] = ()
    """Oldest first."""
    learnt: Learnt = Learnt()
    screen: ScreenSettings | None = None
    targets: Sitting = ()
    recentre: Look | None = None
    """A profile of one sitting may have these two in place of `sittings`."""

    @property
    def all_sittings(self) -> tuple[Sitting, ...]:
        recentre = (self.recentre,) if self.recentre else ()
        return self.sittings or tuple(filter(None, (self.targets, recentre)))
