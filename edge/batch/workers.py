"""Files shared among processes, with their results in the files' order."""

import multiprocessing
import queue
import signal
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeAlias

import cv2

from edge.batch.job import Job, Options, Result
from edge.errors import PupildError
from edge.sources.files import is_video

AHEAD_LINES = 20_000
"""A worker waits once it is this far ahead of the output, which is about 10 MB."""
FILES_A_WORKER = 100
BYTES_A_WORKER = 20_000_000
"""Of images. With less work than either of these, a process takes longer to start than it saves."""
_VIDEO_WORK = 20
"""A video takes about this many times longer than images of as many bytes."""


@dataclass(frozen=True)
class _Stopped:
    error: PupildError


_Message: TypeAlias = Result | _Stopped | None
"""None ends a file."""


def worthwhile(sources: Sequence[str]) -> int:
    """How many processes these files can keep busy, at most one a core."""
    most, work = min(cv2.getNumberOfCPUs(), len(sources)), len(sources) / FILES_A_WORKER
    for path in map(Path, sources):
        if work >= most:
            break
        with suppress(OSError):
            work += path.stat().st_size * (_VIDEO_WORK if is_video(path) else 1) / BYTES_A_WORKER
    return max(1, min(most, int(work)))


def results(
    sources: Sequence[str], options: Options, own: Job, processes: int
) -> Generator[Result, None, None]:
    """This process is one of `processes`, and does its share with `own`. Closing ends the others."""
    # Drawings of the same name are numbered in order, so their files go to one worker.
    keys = [Path(source).stem for source in sources] if options.draw else range(len(sources))
    shares: dict[object, int] = {}
    turns = [shares.setdefault(key, len(shares) % processes) for key in keys]
    if processes > 1:
        cv2.setNumThreads(1)
    with ExitStack() as stack:
        inboxes = {
            worker: _start(
                [it for it, turn in zip(sources, turns, strict=True) if turn == worker], options, stack
            )
            for worker in set(turns) - {0}
        }
        for source, turn in zip(sources, turns, strict=True):
            for message in iter(inboxes[turn].get, None) if turn else own.results(source):
                if isinstance(message, _Stopped):
                    raise message.error
                yield message


def _start(sources: list[str], options: Options, stack: ExitStack) -> "queue.Queue[_Message]":
    context = multiprocessing.get_context("spawn")  # LiteRT's and OpenCV's threads do not survive a fork.
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(options, theirs), daemon=True)
    process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    theirs.close()
    inbox: queue.Queue[_Message] = queue.Queue(AHEAD_LINES)

    def relay() -> None:
        with ours, suppress(EOFError, OSError):
            ours.send(sources)
            while True:
                inbox.put(ours.recv())
        inbox.put(_Stopped(PupildError("a worker has died, perhaps for lack of memory; try --jobs 1")))

    threading.Thread(target=relay, daemon=True).start()
    return inbox


def _work(options: Options, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent ends this.
    cv2.setNumThreads(1)
    with suppress(ConnectionError, EOFError):
        try:
            sources, job = parent.recv(), Job(options, threads=1)
            for source in sources:
                for result in job.results(source):
                    parent.send(result)
                parent.send(None)
        except PupildError as error:
            parent.send(_Stopped(error))
