"""Recorded tracks: what the tracker made of a film, kept so that the policy can play it in milliseconds."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import msgspec

import edge
from edge import Tracker
from edge.arrays import Image
from edge.sample import Sample

Track: TypeAlias = list[Sample]
Film: TypeAlias = Iterable[tuple[Image, float]]
"""Pictures, each with its time."""
_DIGITS = 3


def record(film: Film) -> Track:
    tracker = Tracker()
    return [replace(tracker.process(image, time_s), others=()) for image, time_s in film]


def save(path: Path, tracks: dict[str, Track]) -> None:
    rounded = msgspec.json.Decoder(float_hook=lambda text: round(float(text), _DIGITS))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(msgspec.json.encode(rounded.decode(msgspec.json.encode(tracks))), mtime=0))


@cache
def load(path: Path) -> dict[str, Track]:
    return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=dict[str, Track])


def cached(data: Path, name: str, film: Callable[[], Film]) -> Track:
    """Kept under the data folder, and recorded again when a network has changed."""
    path = data / "tracks" / _networks() / f"{name}.json.gz"
    if not path.exists():
        save(path, {name: record(film())})
    return load(path)[name]


@cache
def _networks() -> str:
    sums = sorted((Path(edge.__file__).parent / "weights").glob("*.crc32"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sums)):08x}"


def joined(tracks: Iterable[Sequence[Sample]], fps: float) -> Iterator[Sample]:
    """One after another, as frames of one face at this rate."""
    samples = (sample for track in tracks for sample in track)
    return (replace(sample, time_s=frame / fps) for frame, sample in enumerate(samples))


def thinned(track: Iterable[Sample], fps: float) -> Iterator[Sample]:
    """As a camera no faster than `fps` would have seen it."""
    last = -1
    for sample in track:
        if (tick := int(sample.time_s * fps + 0.25)) > last:
            last = tick
            yield sample
