"""Small, turned and very near faces, and rooms with none."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from bench.faces.stage import Figure, draw, film, london, room
from bench.markdown import table
from bench.robustness.stills import room_variants
from edge import Tracker
from edge.arrays import Image
from edge.sample import Sample
from edge.sources.files import list_folder, read_image

HD = (1280, 720)
_VIDEO_FPS = 30
_EMPTY_S = 1.0
_WITHIN_S = 2.0


def scattered(
    data: Path, size: float, size_wh: tuple[int, int], every: int
) -> Iterator[tuple[Image, Figure]]:
    """London's faces, each somewhere in a room of its own."""
    rng = np.random.default_rng(0)
    for index, portrait in enumerate(london(data)[::every]):
        x, y = (rng.uniform(1.5 * size, side - 1.5 * size) for side in size_wh)
        yield room(data, index, size_wh), Figure(portrait, x, y, size)


def found_in_stills(data: Path, size: float, size_wh: tuple[int, int], every: int = 1) -> list[bool]:
    return [
        figure.is_in(_still(draw(background, [figure])))
        for background, figure in scattered(data, size, size_wh, every)
    ]


def found_when_turned(data: Path, roll_deg: float, every: int = 1) -> list[bool]:
    """London's own pictures, turned about their middle."""
    found = []
    for portrait in london(data)[::every]:
        height, width = portrait.image.shape
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), roll_deg, 1)
        turned = cv2.warpAffine(portrait.image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        eyes = [complex(*(matrix @ (eye.real, eye.imag, 1))) for eye in portrait.eyes]
        found.append(_is_right(_still(np.asarray(turned, np.uint8)), eyes))
    return found


def close_ups(data: Path, every: int = 1) -> list[bool | None]:
    """With the pupils 400 px apart in 640×480: whether each is right, or None if it is absent."""
    results: list[bool | None] = []
    for portrait in london(data)[::every]:
        a, b = portrait.eyes
        scale = 400 / abs(b - a)
        shift = 320 + 240j - scale * (a + b) / 2
        matrix = np.array([[scale, 0, shift.real], [0, scale, shift.imag]])
        sample = _still(np.asarray(cv2.warpAffine(portrait.image, matrix, (640, 480)), np.uint8))
        eyes = [eye * scale + shift for eye in portrait.eyes]
        results.append(_is_right(sample, eyes) if sample.status == "tracking" else None)
    return results


def delays_s(data: Path, size: float, roll_deg: float, every: int = 1) -> list[float]:
    """How long a face that appears on a video of an empty room takes to be reported, up to 3 s."""
    delays = []
    for background, upright in scattered(data, size, HD, every):
        figure, tracker = Figure(upright.portrait, upright.x, upright.y, size, roll_deg), Tracker(live=True)
        frames = film(lambda time_s, one=figure: [one] * (time_s >= _EMPTY_S), 4, background, _VIDEO_FPS)  # type: ignore[misc]
        samples = (tracker.process(image, time_s) for image, time_s in frames)
        found = (one.time_s for one in samples if any(map(figure.is_in, (one, *one.others))))
        delays.append(next(found, np.inf) - _EMPTY_S)
    return delays


def delay_beside_s(data: Path, size: float, index: int) -> float:
    """How long a face that walks in beside a user takes to be reported, up to 4 s. It stops after 1 s."""
    cast, tracker, start_s = london(data), Tracker(live=True), 2
    user = Figure(cast[index - 1], 200, 230, 64)

    def walker(time_s: float) -> Figure:
        x = float(np.interp(time_s - start_s, (0, 1), (640 + 2 * size, 500)))
        return Figure(cast[index], x, 200, size).swaying(time_s)

    frames = film(lambda t: [walker(t), user.swaying(t)], 6, room(data, index, (640, 480)), _VIDEO_FPS)
    others = (other for frame in frames for other in tracker.process(*frame).others)
    return next((it.time_s for it in others if walker(it.time_s).is_in(it)), np.inf) - start_s


def false_faces(data: Path) -> tuple[list[str], int]:
    """The empty rooms in which a still's search reports eyes, and how many were tried."""
    paths = list_folder(data / "backgrounds/val")
    images = ((path.name, image) for path in paths for image in room_variants(read_image(path)))
    return [name for name, image in images if _still(image).status == "tracking"], 4 * len(paths)


def stills(data: Path) -> str:
    near = close_ups(data)
    rows = [
        ("28 px, anywhere in 1280×720", _count(found_in_stills(data, 28, HD))),
        ("18 px, anywhere in 1280×720", _count(found_in_stills(data, 18, HD))),
        ("80 px, anywhere in 4000×3000", _count(found_in_stills(data, 80, (4000, 3000), 4))),
        ("18 px, anywhere in 4000×3000", _count(found_in_stills(data, 18, (4000, 3000), 4))),
        *((f"Turned by {roll}°", _count(found_when_turned(data, roll))) for roll in (60, 90, 135, 180, -90)),
        ("400 px in 640×480", f"{near.count(True)} of {len(near)}; {near.count(False)} wrong"),
    ]
    return table(("Still", "Found"), rows)


def video(data: Path) -> str:
    cases = {
        f"{size} px, turned by {roll_deg}°, in 1280×720": delays_s(data, size, roll_deg, 2)
        for size, roll_deg in ((80, 0), (28, 0), (18, 0), (80, 90))
    } | {
        f"{size} px, beside a user in 640×480": [delay_beside_s(data, size, it) for it in range(0, 100, 5)]
        for size in (56, 30)
    }
    rows = [
        (name, _count([delay <= _WITHIN_S for delay in delays]), f"{np.median(delays):.2f}")
        for name, delays in cases.items()
    ]
    return table(("A face comes", f"Found within {_WITHIN_S:g} s", "Median s"), rows)


def rooms(data: Path) -> str:
    names, count = false_faces(data)
    return table(
        ("Empty rooms with eyes reported", "Which"), [(f"{len(names)} of {count}", ", ".join(names))]
    )


_tracker = cache(Tracker)


def _still(image: Image) -> Sample:
    tracker = _tracker()
    tracker.reset()
    return tracker.process(image, 0)


def _is_right(sample: Sample, eyes: list[complex]) -> bool:
    return all(
        found is not None and abs(complex(found.x, found.y) - eye) < 0.1 * abs(eyes[1] - eyes[0])
        for found, eye in zip((sample.right, sample.left), eyes, strict=True)
    )


def _count(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}"
