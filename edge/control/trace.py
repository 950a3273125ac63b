"""The last five minutes, in memory. A trace is gzipped JSON Lines: a `Scene`, and then what happened."""

import gzip
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import msgspec

from edge.control.jobs import Job
from edge.gaze.settings import GazeSettings
from edge.policy.layers import SavedLayers
from edge.protocol.events import AnyEvent
from edge.protocol.requests import GetTrace
from edge.protocol.responses import RequestError, TracePart
from edge.protocol.state import Mode
from edge.sample import Sample
from edge.storage.records import Profile

_KEPT_S = 300.0
_MOST_BYTES = 16 << 20
_STRETCH_S, _LONGEST_STRETCH_S, _QUIET_S = 10.0, 60.0, 1.0
"""The trace is dropped from the front in stretches, each cut at a quiet moment so that it replays alike."""
_PART_BYTES = 32 << 10
_FETCH_S, _MOST_FETCHES = 30.0, 3
"""A trace that is being fetched is kept for this long after each part."""
_pack = msgspec.msgpack.Encoder().encode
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
    settled: bool = True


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
    entries: list[Entry | bytes] = field(default_factory=list)
    size: int = 0


class Recorder:
    """Frames wait as MessagePack, which is quick to make. Text is made only when someone asks for it."""

    def __init__(self, scene: Callable[[], Scene], *, enabled: bool) -> None:
        self._scene, self._enabled = scene, enabled
        self._stretches: deque[_Stretch] = deque()
        self._time_s = self._busy_s = 0.0
        self._cut = False
        self._fetches: dict[int, tuple[bytes, float]] = {}
        self._count = 0

    def note(self, entry: Entry) -> None:
        if self._stretches:
            stretch = self._stretches[-1]
            stretch.entries.append(entry)
            stretch.size += len(entry.body) if isinstance(entry, Asked) else 0
        if isinstance(entry, Told):
            self._busy_s = self._time_s

    def frame(
        self, sample: Sample | None, time_s: float, *, calibrating: bool, settled: bool, blinking: bool
    ) -> None:
        """Call it before the engine's step. Bystanders are left out."""
        if not self._enabled:
            return
        self._time_s, self._busy_s = time_s, time_s if blinking else self._busy_s
        quiet = time_s - self._busy_s > _QUIET_S
        length_s = _STRETCH_S if quiet else _LONGEST_STRETCH_S
        if not self._stretches or time_s - self._stretches[-1].start_s >= length_s:
            self._begin_stretch(time_s)
        if sample and sample.others:
            sample = replace(sample, others=())
        stretch, packed = self._stretches[-1], _pack(Frame(time_s, sample, calibrating, settled))
        stretch.entries.append(packed)
        stretch.size += len(packed)

    async def get(self, request: GetTrace) -> TracePart:
        id = request.id
        if id is None:
            self._count = id = self._count + 1
            self._fetches[id] = await self._take(), self._time_s
            self._fetches.pop(id - _MOST_FETCHES, None)
        if id not in self._fetches:
            raise RequestError("this trace is no longer kept: ask for a new one", "gone")
        data, _ = self._fetches[id]
        self._fetches[id] = data, self._time_s
        return TracePart(id, len(data), data[request.offset : request.offset + _PART_BYTES])

    async def _take(self) -> bytes:
        stretches = self._stretches
        if not stretches:
            raise RequestError("nothing has been traced: is device.trace switched off?")
        scene = stretches[0].scene
        if self._cut:
            scene = msgspec.structs.replace(scene, from_s=stretches[1].start_s)
        parts: list[Sequence[object]] = [[scene], *(it.entries.copy() for it in stretches)]
        return await Job(lambda _: b"".join(map(_gzipped, parts)))

    def _begin_stretch(self, time_s: float) -> None:
        stretches = self._stretches
        stretches.append(_Stretch(time_s, self._scene()))
        while len(stretches) > 2 and (
            time_s - stretches[2].start_s >= _KEPT_S or sum(it.size for it in stretches) > _MOST_BYTES
        ):
            stretches.popleft()
            self._cut = True
        self._fetches = {id: it for id, it in self._fetches.items() if time_s - it[1] < _FETCH_S}


def _gzipped(entries: Sequence[object]) -> bytes:
    lines = [msgspec.msgpack.decode(it) if isinstance(it, bytes) else it for it in entries]
    return gzip.compress(_encode_lines(lines), 1, mtime=0)
