"""The programs that run on the emulated Cortex-A72: `guest.py FUNCTION JSON` prints the function's answer.

MediaPipe's stack cannot import the project, so each program imports what it needs.
"""

import cProfile
import io
import json
import mmap
import os
import platform
import pstats
import runpy
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

import cv2
import numpy as np

_MAX_THREADS = 64  # As in count.c.
_POLL_S = 0.004
_PROFILE_LINES = 50
_real_sleep = time.sleep


class Meter:
    """Splits the instructions of all threads by frame and by stage. A stage excludes those inside it."""

    def __init__(self) -> None:
        with Path(os.environ["COUNTS_FILE"]).open("r+b") as file:
            counts = memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")
        self._instructions, self._system_calls, self._thread_ids = (
            counts[start : start + _MAX_THREADS] for start in range(0, len(counts), _MAX_THREADS)
        )
        self._threads = threading.local()
        self._stages: Counter[str] = Counter()
        self._runs: Counter[str] = Counter()
        self._begun = 0, 0
        self.frames: list[dict[str, Any]] = []

    def own_count(self) -> Callable[[], int]:
        """What reads the calling thread's instructions."""
        return partial(self._instructions.__getitem__, self._own_row())

    def _own_row(self) -> int:
        return self._thread_ids.tolist().index(threading.get_native_id())

    def watch(self, owner: object, method: str, stage: str | None = None) -> None:
        """Count a method as `stage`, or with none, under the `name` of the object that it is called on."""
        inner, instructions = getattr(owner, method), self._instructions

        def counted(*args: Any, **keywords: Any) -> Any:
            thread = self._threads.__dict__
            if not thread:
                thread.update(row=self._own_row(), claimed=0)
            before = instructions[thread["row"]] - thread["claimed"]
            result = inner(*args, **keywords)
            spent = instructions[thread["row"]] - thread["claimed"] - before
            thread["claimed"] += spent
            self._stages[stage or args[0].name] += spent
            self._runs[stage or args[0].name] += 1
            return result

        setattr(owner, method, counted)

    def begin_frame(self) -> None:
        self._stages, self._runs = Counter(), Counter()
        self._begun = sum(self._instructions), sum(self._system_calls)

    def end_frame(self) -> None:
        """What no stage has claimed is `other`."""
        total, calls = sum(self._instructions) - self._begun[0], sum(self._system_calls) - self._begun[1]
        stages = {**self._stages, "other": total - self._stages.total()}
        self.frames.append({"stages": stages, "runs": self._runs, "system_calls": calls})

    def wait_for_other_threads(self) -> None:
        """Return when they all sleep. The wait itself is not counted."""
        row, others = self._own_row(), None
        before = self._instructions[row], self._system_calls[row]
        while True:
            _real_sleep(_POLL_S)
            earlier, others = (
                others,
                self._instructions[:row].tolist() + self._instructions[row + 1 :].tolist(),
            )
            if others == earlier and _running_threads() == 1:
                self._instructions[row], self._system_calls[row] = before
                return


def _running_threads() -> int:
    states = (path.read_text().rpartition(") ")[2][0] for path in Path("/proc/self/task").glob("*/stat"))
    return sum(state != "S" for state in states)


def _watch_the_tracker(meter: Meter) -> None:
    from edge import Tracker
    from edge.vision.network import Model

    meter.watch(Tracker, "process", "tracker")
    meter.watch(Model, "run")


def _load(folder: str) -> Iterator[Any]:
    return map(np.load, sorted(Path(folder).iterdir()))


def network(path: str) -> object:
    """The instructions of one run of a .tflite file."""
    from edge.vision.network import Interpreter  # type: ignore[attr-defined]

    interpreter, count = Interpreter(model_path=path, num_threads=1), Meter().own_count()
    interpreter.allocate_tensors()
    interpreter.invoke()
    before = count()
    interpreter.invoke()
    return count() - before


def tracker(folder: str, fps: float, model: Any = "default") -> object:
    from edge import Tracker

    meter, follower, found = Meter(), Tracker(model, threads=1), []
    _watch_the_tracker(meter)
    for seq, frame in enumerate(_load(folder)):
        meter.begin_frame()
        found.append(follower.process(frame, seq / fps).status == "tracking")
        meter.end_frame()
    return [frame | {"found": each} for frame, each in zip(meter.frames, found, strict=True)]


def profile(folder: str, fps: float, warm_up: int) -> object:
    """The tracker's functions, in thousands of instructions a frame. Profiling adds to the small ones."""
    from edge import Tracker

    follower, frames, text = Tracker(threads=1), list(_load(folder)), io.StringIO()
    profiler = cProfile.Profile(Meter().own_count(), 1e-3 / (len(frames) - warm_up))
    for seq, frame in enumerate(frames):
        if seq == warm_up:
            profiler.enable()
        follower.process(frame, seq / fps)
    stats = pstats.Stats(profiler, stream=text).strip_dirs()
    for order in ("tottime", "cumtime"):
        stats.sort_stats(order).print_stats(_PROFILE_LINES)
    return text.getvalue().replace("seconds", "thousand instructions a frame")


def mediapipe(folder: str) -> object:
    from models.mesh import FaceMesh

    meter, mesh = Meter(), FaceMesh(static=False)
    for frame in _load(folder):
        rgb: Any = cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)
        meter.begin_frame()
        found = bool(mesh.process(rgb))
        meter.end_frame()
        meter.frames[-1]["found"] = found
    return meter.frames


class FrameClock:
    """Emulation is too slow for real time, so this clock stands still while any thread has work to do.

    It moves on when the thread that plays the video waits for a frame's time. It ends the meter's frames.
    """

    def __init__(self, meter: Meter, fps: float, frames: int) -> None:
        self._meter, self._fps, self._frames = meter, fps, frames
        self._start_s = self._now_s = time.monotonic()
        self._player: int | None = None

    def install(self) -> None:
        real_wait = threading.Event.wait

        def wait(event: threading.Event, timeout: float | None = None) -> bool:
            if timeout is None or threading.get_ident() != self._player:
                return real_wait(event, timeout)
            self._meter.wait_for_other_threads()
            if not event.is_set():
                self._advance(timeout)
            return event.is_set()

        patch.object(threading.Event, "wait", wait).start()
        patch.multiple(time, monotonic=lambda: self._now_s, sleep=self._sleep).start()

    def _sleep(self, seconds: float) -> None:
        self._player = threading.get_ident()
        self._meter.wait_for_other_threads()
        self._advance(seconds)

    def _advance(self, seconds: float) -> None:
        meter = self._meter
        self._now_s += seconds
        while len(meter.frames) < round((self._now_s - self._start_s) * self._fps):
            meter.end_frame()
            meter.begin_frame()
        if len(meter.frames) >= self._frames:
            _answer(meter.frames[: self._frames])


def _watch_decoding(meter: Meter) -> None:
    open_video = cv2.VideoCapture

    class Video:
        def __init__(self, *args: Any) -> None:
            self._capture = open_video(*args)

        def __getattr__(self, name: str) -> Any:
            return getattr(self._capture, name)

    for method in ("grab", "retrieve", "read"):
        setattr(Video, method, lambda video, *args, method=method: getattr(video._capture, method)(*args))
        meter.watch(Video, method, "decoding")
    patch.object(cv2, "VideoCapture", Video).start()


def program(module: str, arguments: list[str], fps: float, frames: int) -> None:
    """Run a whole program that plays a video, as `python -m` would, until it has played `frames`."""
    meter = Meter()
    FrameClock(meter, fps, frames).install()
    _watch_decoding(meter)
    if module == "edge":
        from edge.control.device import Device
        from edge.sources import video

        _watch_the_tracker(meter)
        meter.watch(Device, "step", "Device.step")
        meter.watch(video, "from_video_range", "decoding")  # For a colour frame, OpenCV's `read` does this.
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__")


def pupils(folder: str, counts: dict[Any, int]) -> object:
    """Each model's pupils in its first frames, and the libraries that found them."""
    from edge import Tracker
    from edge.vision.network import Interpreter  # type: ignore[attr-defined]

    found = {}
    for model, count in counts.items():
        follower = Tracker(model, threads=1)
        samples = [
            follower.process(frame, seq / 30) for seq, frame in zip(range(count), _load(folder), strict=False)
        ]
        eyes = [eye for sample in samples for eye in (sample.left, sample.right)]
        found[model] = [(eye.x, eye.y) if eye else (np.nan, np.nan) for eye in eyes]
    runtime = Interpreter.__module__.partition(".")[0]
    stack = f"{platform.machine()}, {runtime}, NumPy {np.__version__}, OpenCV {cv2.__version__}"
    return {"stack": stack, "pupils": found}


def _answer(result: object) -> NoReturn:
    """From any thread, and with no wait for the others."""
    print(json.dumps(result), flush=True)
    os._exit(0)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    _answer(globals()[sys.argv[1]](**json.loads(sys.argv[2])))
