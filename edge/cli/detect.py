"""`pupild detect`: images, folders and videos to JSON Lines or CSV."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import get_args

from edge.batch import workers
from edge.batch.job import Job, Options
from edge.batch.lines import csv_header
from edge.cli import drop_output
from edge.errors import ConfigError, PupildError
from edge.sources.files import count_frames, is_folder, list_folder
from edge.vision.settings import ModelName, Rotation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="an image, a video, or a folder of them")
    parser.add_argument("--csv", action="store_true", help="print CSV in place of JSON Lines")
    parser.add_argument("--profile", type=Path, metavar="FILE", help="add gaze, by a stored calibration")
    parser.add_argument(
        "--rotation",
        type=int,
        choices=get_args(Rotation),
        default=0,
        help="degrees clockwise that turn the pictures upright",
    )
    parser.add_argument("--model", choices=get_args(ModelName), default="default")
    parser.add_argument("--no-refine", action="store_true", help="use the detector and fusion alone")
    parser.add_argument("--draw", type=Path, metavar="DIR", help="save copies with the pupils marked")
    parser.add_argument("--jobs", type=int, metavar="N", help="files at once; by default up to one a core")


def run(args: argparse.Namespace) -> int:
    if args.jobs is not None and args.jobs < 1:
        raise ConfigError(f"--jobs must be 1 or more, not {args.jobs}")
    options = Options(args.model, not args.no_refine, args.rotation, args.csv, args.profile, args.draw)
    # Folders are listed before anything is drawn, so that drawings never become inputs.
    sources, errors = _expand(args.paths)
    processes = args.jobs or workers.worthwhile(sources)
    job = Job(options, threads=1 if processes > 1 else None)
    if job.needs_check:
        notice = "needs a check: an earlier release made it, so the gaze may be far off"
        print(f"pupild: {args.profile} {notice}", file=sys.stderr)
    try:
        if options.csv:
            sys.stdout.buffer.write(csv_header(gaze=options.profile is not None))
            sys.stdout.flush()
        with (
            closing(_Output(sources)) as output,
            closing(workers.results(sources, options, job, processes)) as results,
        ):
            for result in chain(errors, results):
                if isinstance(result, PupildError):
                    output.complain(result)
                else:
                    output.line(result)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        drop_output()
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

    def line(self, line: bytes) -> None:
        if self._bar is not None and self._share_terminal:
            self._bar.write(line.decode(), end="")
        else:
            sys.stdout.buffer.write(line)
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
