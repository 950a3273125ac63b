"""Tracking over time: jitter, drift, and finding a face that returns."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from bench.accuracy.methods import still
from bench.accuracy.score import MISSED, e_max, pupils_of
from bench.markdown import table
from bench.peer import Peer
from edge import Tracker
from edge.arrays import Image
from edge.sources.files import list_folder, read_image, read_video
from models.mesh import LIDS, PUPILS

_FPS = 30
_NOISE_LEVELS = 3
_STILL_FRAMES, _SETTLING_FRAMES = 40, 10
_FRESH_EVERY = 5
_Offsets = Callable[[Image, float], tuple[complex, complex]]


def _offsets(pupils: list[complex], centres: list[complex]) -> tuple[complex, complex]:
    """Each pupil's offset from between its corners, in distances between the eyes."""
    apart = abs(centres[1] - centres[0])
    return (pupils[0] - centres[0]) / apart, (pupils[1] - centres[1]) / apart


def _ours(tracker: Tracker, image: Image, time_s: float) -> tuple[complex, complex]:
    sample = tracker.process(image, time_s)
    outlines = [eye.outline for eye in (sample.right, sample.left) if eye and eye.outline]
    centres = [(complex(*outline.outer) + complex(*outline.inner)) / 2 for outline in outlines]
    return _offsets(list(pupils_of(sample)), centres) if len(centres) == 2 else MISSED


def _theirs(peer: Peer, image: Image, _: float) -> tuple[complex, complex]:
    mesh = peer.points(image)
    if mesh is None:
        return MISSED
    points = mesh[:, 0] + 1j * mesh[:, 1]
    return _offsets(points[PUPILS].tolist(), points[LIDS[:, [0, 8]]].mean(axis=1).tolist())


def jitter(data: Path, mediapipe: Path | None) -> str:
    """The RMS change of the offset from frame to frame, on still faces with sensor noise."""
    rows = []
    for name, step in (("london", 10), ("bioid", 30)):
        changes: dict[str, list[float]] = {}
        for path in list_folder(data / name)[::step]:
            image, rng = read_image(path), np.random.default_rng(0)
            frames = [
                np.asarray(
                    cv2.add(image, rng.normal(0, _NOISE_LEVELS, image.shape), dtype=cv2.CV_8U), np.uint8
                )
                for _ in range(_STILL_FRAMES)
            ]
            with ExitStack() as stack:
                methods: dict[str, _Offsets] = {"default": partial(_ours, Tracker())}
                if mediapipe:
                    methods["MediaPipe"] = partial(
                        _theirs, stack.enter_context(Peer(mediapipe, static=False))
                    )
                for method, offsets in methods.items():
                    series = np.array([offsets(frame, seq / _FPS) for seq, frame in enumerate(frames)])
                    moves = np.abs(np.diff(series[_SETTLING_FRAMES:], axis=0))
                    changes.setdefault(method, []).append(np.sqrt(np.mean(moves**2)))
        rows += [(name, method, f"{1000 * np.nanmedian(values):.2f}") for method, values in changes.items()]
    return table(("Faces", "Method", "Median jitter, thousandths of the eye distance"), rows)


def drift(data: Path) -> str:
    """Tracking against a fresh detection of the same frame."""
    rows = []
    for name in ("talking_face.webm", "head_turns.mp4"):
        tracker, fresh = Tracker(), Tracker()
        tracked, pairs, ids = [], [], set()
        for frame in read_video(data / "video" / name):
            sample = tracker.process(frame.image, frame.time_s)
            tracked.append(sample.status == "tracking")
            ids.add(sample.track_id)
            if frame.seq % _FRESH_EVERY == 0:
                pairs.append((pupils_of(sample), pupils_of(still(fresh, frame.image))))
        both = np.array([pair for pair in pairs if not np.isnan(pair).any()])
        gaps = e_max(both[:, 0], both[:, 1], remove_offset=False)
        figures = (f"{gap:.4f}" for gap in np.percentile(gaps, (50, 99, 100)))
        rows.append((name, f"{100 * np.mean(tracked):.1f}%", len(ids - {None}), *figures))
    return table(
        ("Clip", "Frames tracked", "Tracks", "e_max to a fresh detection: median", "p99", "worst"), rows
    )


def returning(data: Path) -> str:
    """How long a face takes to be found after absences of many lengths, in a room that is still."""
    faces = list_folder(data / "bioid")[::10]
    rows = []
    for fps in (6, 30, 60):
        delays = []
        for index, path in enumerate(faces):
            tracker, face = Tracker(), read_image(path)
            room = np.asarray(
                cv2.resize(read_image(list_folder(data / "backgrounds/val")[index]), face.shape[::-1]),
                np.uint8,
            )
            absent = 1 + index * fps // 7
            frames = [face, *[room] * absent, *[face] * fps]
            found = [
                tracker.process(frame, seq / fps).status == "tracking" for seq, frame in enumerate(frames)
            ]
            delays.append([*found[1 + absent :], True].index(True) * 1000 / fps)
        rows.append((fps, f"{np.median(delays):.0f}", f"{max(delays):.0f}"))
    return table(("FPS", "Median ms", "Worst ms"), rows)
