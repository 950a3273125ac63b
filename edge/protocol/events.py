"""The `event` topic."""

from typing import Literal, TypeAlias

import msgspec

from edge.sample import Handover

Leaving: TypeAlias = Literal["left", "paused", "stopped"]


class Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="event_type"):
    """Made without its stamps, which the daemon fills in as it publishes."""

    time: float = 0.0
    seq: int | None = None
    boot_id: str = ""
    uptime_ms: int = 0
    event_seq: int = 0
    """It has no gaps within a `boot_id`, unless a message was lost."""

    @property
    def event_type(self) -> str:
        return str(self.__struct_config__.tag)


class Heartbeat(Event, frozen=True, tag="heartbeat"):
    pass


class Arrived(Event, frozen=True, tag="arrived"):
    reason: Handover | None = None
    """The rule that made this person the user."""


class Departed(Event, frozen=True, tag="departed"):
    reason: Handover | Leaving | None = None
    """When another person takes over, it is the reason of their `arrived`."""


class Blink(Event, frozen=True, tag="blink"):
    duration_ms: int


class SwitchArmed(Event, frozen=True, tag="switch_armed"):
    """Opening the eyes now would select."""


class LongBlink(Event, frozen=True, tag="long_blink"):
    duration_ms: int
    zone: str | None
    zones_revision: int
    layer: str | None = None
    guessed: bool = False
    """The zone comes from an uncalibrated point, and is often wrong."""


class Woke(Event, frozen=True, tag="woke"):
    """A long closure has ended a rest."""

    closed_ms: int
    """How long ago the eyes closed."""
    zone: str | None = None
    """The wake or call zone that was held then."""


class Fixation(Event, frozen=True, tag="fixation"):
    """The gaze has settled. It began `duration_ms` ago."""

    x: float
    y: float
    duration_ms: int = 0


class FixationEnd(Event, frozen=True, tag="fixation_end"):
    """A whole fixation, with its mean point. Its last frame was `ago_ms` before this event."""

    x: float
    y: float
    duration_ms: int
    ago_ms: int


class Mark(Event, frozen=True, tag="mark"):
    """A moment that a program asked to have noted, on the device's clock."""

    label: str


class ZoneEvent(Event, frozen=True):
    zone: str
    zones_revision: int
    layer: str | None = None
    """None for the base zones."""


class ZoneEnter(ZoneEvent, frozen=True, tag="zone_enter"):
    guessed: bool = False


class ZoneLeave(ZoneEvent, frozen=True, tag="zone_leave"):
    guessed: bool = False


class DwellProgress(ZoneEvent, frozen=True, tag="dwell_progress"):
    progress: float = 0.0
    """0 when the dwell is given up."""


class Dwell(ZoneEvent, frozen=True, tag="dwell"):
    progress: float = 1.0


Selection: TypeAlias = Dwell | LongBlink
AnyEvent: TypeAlias = (
    Heartbeat
    | Arrived
    | Departed
    | Blink
    | SwitchArmed
    | Woke
    | Fixation
    | FixationEnd
    | Mark
    | ZoneEnter
    | ZoneLeave
    | DwellProgress
    | Selection
)
