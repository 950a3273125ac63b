"""`pupild detect`: images, folders and videos to JSON Lines."""

import argparse
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import get_args

from edge import Tracker, payloads
from edge.draw import Drawings
from edge.errors import PupildError
from edge.sources.files import count_frames, is_folder, is_video, list_folder, read_image, read_video
from edge.sources.frame import Frame
from edge.vision.settings import ModelName


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="an image, a video, or a folder of them")
    parser.add_argument("--model", choices=get_args(ModelName), default="default")
    parser.add_argument("--no-refine", action="store_true", help="use the detector and fusion alone")
    parser.add_argument("--draw", type=Path, metavar="DIR", help="save copies with the pupils marked")


def run(args: argparse.Namespace) -> int:
    tracker = Tracker(model=args.model, refine=not args.no_refine)
    # Folders are listed before anything is drawn, so that drawings never become inputs.
    sources, errors = _expand(args.paths)
    drawings = Drawings(args.draw) if args.draw else None
    try:
        with closing(_Output(sources)) as output:
            for error in errors:
                output.complain(error)
            for source in sources:
                _detect(source, tracker, drawings, output)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise PupildError(f"cannot write the results: {error.strerror}") from error
    return int(output.failed)


class _Output:
    """Lines on standard output; errors, and on a terminal a progress bar, on standard error."""

    def __init__(self, sources: Sequence[str]) -> None:
        self.failed = False
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            counts = [count_frames(Path(source)) for source in sources]
            self._bar = tqdm(total=sum(counts) if all(counts) else None, unit="frame", leave=False)
        self._share_terminal = sys.stdout.isatty()

    def line(self, json: bytes) -> None:
        if self._bar is not None and self._share_terminal:
            self._bar.write(json.decode())
        else:
            sys.stdout.buffer.write(json + b"\n")
        if self._bar is not None:
            self._bar.update()

    def complain(self, error: PupildError) -> None:
        self.failed = True
        (print if self._bar is None else self._bar.write)(f"pupild: {error}", file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        sys.stdout.flush()


def _expand(paths: Sequence[str]) -> tuple[list[str], list[PupildError]]:
    sources: list[str] = []
    errors = []
    for path in paths:
        try:
            sources += map(str, list_folder(Path(path), videos=True)) if is_folder(path) else [path]
        except PupildError as error:
            errors.append(error)
    return sources, errors


def _detect(source: str, tracker: Tracker, drawings: Drawings | None, output: _Output) -> None:
    path = Path(source)
    video = is_video(path)
    name = os.fsencode(source).decode(errors="backslashreplace")  # JSON holds only Unicode.
    tracker.reset()
    for frame in _frames(path, video, output):
        start_s = time.perf_counter()
        sample = tracker.process(frame.image, frame.time_s)
        took_ms = (time.perf_counter() - start_s) * 1000
        message = payloads.pupils(
            sample, seq=frame.seq, time=frame.time_s, latency_ms=took_ms, inference_ms=took_ms, source=name
        )
        output.line(payloads.encode(message))
        if drawings and video:
            drawings.save_frame(path, frame.seq, frame.image, sample)
        elif drawings:
            drawings.save_still(path, frame.image, sample)


def _frames(path: Path, video: bool, output: _Output) -> Iterator[Frame]:
    try:
        yield from read_video(path) if video else [Frame(read_image(path), 0, 0.0)]
    except PupildError as error:
        output.complain(error)
