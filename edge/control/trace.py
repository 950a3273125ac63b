"""The last five minutes, in memory. A trace is gzipped JSON Lines: a `Scene`, and then what happened."""

import gzip
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import msgspec

from edge.control.jobs import Job
from edge.gaze.settings import GazeSettings
from edge.protocol.events import AnyEvent
from edge.protocol.requests import GetTrace
from edge.protocol.responses import RequestError, TracePart
from edge.protocol.state import Mode
from edge.sample import Sample
from edge.selection.layers import SavedLayers
from edge.storage.records import Profile


@dataclass(frozen=True, slots=True)
class TraceLimits:
    kept_s: float = 300.0
    most_bytes: int = 16 << 20
    stretch_s: float = 10.0
    """The trace is dropped from the front in stretches of this length, each cut at a quiet moment."""
    longest_stretch_s: float = 60.0
    quiet_s: float = 1.0
    batch: int = 16
    """Entries are packed this many at a time, which costs a quarter of one by one."""
    part_bytes: int = 32 << 10
    fetch_s: float = 30.0
    """A trace that is being fetched is kept for this long after each part."""
    most_fetches: int = 3


LIMITS = TraceLimits()
_encode_lines = msgspec.json.Encoder().encode_lines


class Seated(msgspec.Struct, frozen=True, tag="seated"):
    """From here on, this profile is in use."""

    profile: Profile
    calibrated: bool
    may_call: bool
    learnt_s: float | None = None
    """When the profile's drift was last taught, if in this run of the daemon."""


class Scene(msgspec.Struct, frozen=True, tag="scene"):
    version: Literal[1]
    settings: GazeSettings
    seated: Seated
    mode: Mode
    layers: SavedLayers
    from_s: float | None = None
    """Frames before this time only bring the filters and timers to where they were."""


class Frame(msgspec.Struct, frozen=True, omit_defaults=True, tag="frame"):
    time_s: float
    sample: Sample | None = None
    calibrating: bool = False


class Asked(msgspec.Struct, frozen=True, tag="request"):
    name: str
    body: msgspec.Raw


class Told(msgspec.Struct, frozen=True, tag="events"):
    events: list[AnyEvent]


Entry: TypeAlias = Seated | Frame | Asked | Told


@dataclass(slots=True)
class _Stretch:
    start_s: float
    scene: Scene
    data: bytearray = field(default_factory=bytearray)


class Recorder:
    """Each stretch is a gzip member, so a trace is those that are left, end to end."""

    def __init__(self, scene: Callable[[], Scene], *, enabled: bool) -> None:
        self._scene, self._enabled = scene, enabled
        self._stretches: deque[_Stretch] = deque()
        self._batch: list[Entry] = []
        self._packer = _packer()
        self._time_s = self._busy_s = 0.0
        self._cut = False
        self._fetches: dict[int, tuple[bytes, float]] = {}
        self._count = 0

    def note(self, entry: Entry) -> None:
        if self._stretches:
            self._batch.append(entry)
            if len(self._batch) >= LIMITS.batch:
                self._pack()
        if isinstance(entry, Told):
            self._busy_s = self._time_s

    def frame(self, sample: Sample | None, time_s: float, *, calibrating: bool, blinking: bool) -> None:
        """Call it before the engine's step. Bystanders are left out."""
        if not self._enabled:
            return
        self._time_s, self._busy_s = time_s, time_s if blinking else self._busy_s
        quiet = time_s - self._busy_s > LIMITS.quiet_s
        length_s = LIMITS.stretch_s if quiet else LIMITS.longest_stretch_s
        if not self._stretches or time_s - self._stretches[-1].start_s >= length_s:
            self._begin_stretch(time_s)
        self.note(
            Frame(time_s, replace(sample, others=()) if sample and sample.others else sample, calibrating)
        )

    async def get(self, request: GetTrace) -> TracePart:
        id = request.id
        if id is None:
            self._count = id = self._count + 1
            self._fetches[id] = await self._take(), self._time_s
            self._fetches.pop(id - LIMITS.most_fetches, None)
        if id not in self._fetches:
            raise RequestError("this trace is no longer kept: ask for a new one", "gone")
        data, _ = self._fetches[id]
        self._fetches[id] = data, self._time_s
        return TracePart(id, len(data), data[request.offset : request.offset + LIMITS.part_bytes])

    async def _take(self) -> bytes:
        stretches = self._stretches
        if not stretches:
            raise RequestError("nothing has been traced: is device.trace switched off?")
        self._pack()
        scene = stretches[0].scene
        if self._cut:
            scene = msgspec.structs.replace(scene, from_s=stretches[1].start_s)
        rest = b"".join([*(it.data for it in stretches), self._packer.copy().flush()])
        return await Job(lambda _: gzip.compress(_encode_lines([scene]), mtime=0) + rest)

    def _pack(self) -> None:
        self._stretches[-1].data += self._packer.compress(_encode_lines(self._batch))
        self._batch.clear()

    def _begin_stretch(self, time_s: float) -> None:
        stretches = self._stretches
        if stretches:
            self._pack()
            stretches[-1].data += self._packer.flush()
        self._packer = _packer()
        stretches.append(_Stretch(time_s, self._scene()))
        while len(stretches) > 2 and (
            time_s - stretches[2].start_s >= LIMITS.kept_s
            or sum(len(it.data) for it in stretches) > LIMITS.most_bytes
        ):
            stretches.popleft()
            self._cut = True
        self._fetches = {id: it for id, it in self._fetches.items() if time_s - it[1] < LIMITS.fetch_s}


def _packer() -> "zlib._Compress":
    """A small buffer spreads the work evenly over the frames."""
    return zlib.compressobj(1, wbits=16 + 13, memLevel=5)
