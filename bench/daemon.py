"""What the whole daemon costs: CPU, memory, start time and latency, with a real Mosquitto."""

import argparse
import compileall
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from bench import daemon_cpu
from bench.daemon_cpu import FPS, WARM_UP_S, Batch, Cost, cpu_s
from bench.peer import add_peer_argument
from bench.rig.broker import Broker
from bench.rig.daemon import ROOT, Daemon
from bench.rig.subscriber import Message, Subscriber
from bench.time.worker import peak_memory_mb

STARTS = 5
FLOOD = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=daemon_cpu.CLIP_S, help="of each CPU measurement")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved; the median is given")
    parser.add_argument("--video", type=Path, help="to compare with MediaPipe on (default: the demo face)")
    add_peer_argument(parser)


def run(args: argparse.Namespace) -> int:
    print(f"The demo face at 640×480 and {FPS} FPS.\n\n| Measure | Result | Goal (aim) |\n|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder)) as broker,
        Subscriber(broker.port) as subscriber,
    ):
        _cpu_and_latency(broker, subscriber, args.seconds, args.rounds)
        sources = _sources(Path(folder))
        if args.mediapipe:
            _against_mediapipe(Path(folder), broker, subscriber, args.video or sources["a video"], args)
        for name, source in sources.items():
            _start_and_memory(Path(folder), broker, subscriber, name, source)
        _requests(Path(folder), broker, subscriber, sources["a video"])
    return 0


def _row(measure: str, result: str, goal: str = "") -> None:
    print(f"| {measure} | {result} | {goal} |", flush=True)


def _apart(program: Callable[..., Cost], *arguments: object) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(program, *arguments).result()


def _cpu_and_latency(broker: Broker, subscriber: Subscriber, seconds: float, rounds: int) -> None:
    costs: dict[str, list[float]] = defaultdict(list)
    latencies_ms: list[float] = []
    for _ in range(rounds):
        subscriber.clear()
        cost = _apart(daemon_cpu.daemon, broker.url, "face", seconds)
        heard = subscriber.on("pupils")[round(WARM_UP_S * FPS) :]
        latencies_ms += [(message.time - message.value["time"]) * 1000 for message in heard]
        batches = _batches(
            [each for each in subscriber.messages if heard[0].time <= each.time <= heard[-1].time]
        )
        costs["tracking"].append(cost.total_ms)
        costs["tracker"].append(cost.tracker_ms)
        costs["other"].append(cost.total_ms - cost.tracker_ms)
        costs["bare"].append(_apart(daemon_cpu.bare_paho, broker.port, batches, True).total_ms)
        costs["unthreaded"].append(_apart(daemon_cpu.bare_paho, broker.port, batches, False).total_ms)
        for scene in ("nobody", "no camera"):
            costs[scene].append(_apart(daemon_cpu.daemon, broker.url, scene, seconds).total_ms)
    cost_of = {name: median(values) for name, values in costs.items()}
    for name, measure in {
        "tracker": "CPU a frame: the tracker",
        "other": "CPU a frame: the rest of the daemon",
        "bare": "CPU a frame: a bare paho loop (`loop_start`)",
        "unthreaded": "CPU a frame: paho's `publish` alone, never reading",
    }.items():
        _row(measure, f"{cost_of[name]:.3f} ms")
    ratios = [other / bare for other, bare in zip(costs["other"], costs["bare"], strict=True)]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    _row("The rest of the daemon against the bare loop", f"{median(ratios):.2f}× ({spread})", "2.5×")
    for name, goal in {
        "tracking": "",
        "nobody": "a fifth of tracking (a tenth)",
        "no camera": "no thread spins",
    }.items():
        _row(f"Share of one core: {name}", f"{cost_of[name] * FPS / 10:.2f}%", goal)
    percentiles = np.percentile(latencies_ms, (50, 95, 99))
    _row("Capture to subscriber: p50, p95, p99", ", ".join(f"{each:.1f}" for each in percentiles) + " ms")


def _against_mediapipe(
    folder: Path, broker: Broker, subscriber: Subscriber, video: Path, args: argparse.Namespace
) -> None:
    """Each is a process on one core that decodes the same video in real time, tracks it and publishes."""

    def frame_ms(process: subprocess.Popen[bytes]) -> float:
        try:
            os.sched_setaffinity(process.pid, [max(os.sched_getaffinity(0))])
            subscriber.clear()
            subscriber.wait("pupils", count=round(WARM_UP_S * FPS))
            subscriber.clear()
            before_s = cpu_s(process.pid)[0]
            time.sleep(args.seconds)
            return (cpu_s(process.pid)[0] - before_s) * 1000 / len(subscriber.on("pupils"))
        finally:
            process.terminate()
            process.wait()

    video, topic = video.absolute(), f"{subscriber.base}pupils"
    script = [args.mediapipe.absolute(), "-m", "bench.daemon_peer", video, str(broker.port), topic]
    rounds = [
        (
            frame_ms(Daemon(folder / "daemon", broker.url, video).process),
            frame_ms(subprocess.Popen(script, cwd=ROOT, stderr=subprocess.DEVNULL)),
        )
        for _ in range(args.rounds)
    ]
    ours_ms, theirs_ms = map(median, zip(*rounds, strict=True))
    _row(f"CPU a frame from {video.name}: `pupild run`", f"{ours_ms:.2f} ms")
    _row(f"CPU a frame from {video.name}: a script of MediaPipe and paho", f"{theirs_ms:.2f} ms")
    _row("The whole daemon against that script", f"{theirs_ms / ours_ms:.1f}× less", "2.5× (4×)")


def _batches(messages: list[Message]) -> list[Batch]:
    """Each `pupils` message starts a frame's batch."""
    batches: list[list[tuple[str, bytes, int]]] = []
    for message in messages:
        if message.topic.endswith("/pupils"):
            batches.append([])
        batches[-1].append((message.topic, message.payload, message.qos))
    return list(batches)


def _sources(folder: Path) -> dict[str, Path]:
    images, video = folder / "images", folder / "video.mp4"
    images.mkdir()
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"mp4v"), FPS, (640, 480), False)
    for seq, image in enumerate(daemon_cpu.clip("face")):
        cv2.imwrite(str(images / f"{seq:04}.jpg"), image)
        writer.write(image)
    writer.release()
    return {"a folder of JPEGs": images, "a video": video}


def _start_and_memory(folder: Path, broker: Broker, subscriber: Subscriber, name: str, source: Path) -> None:
    compileall.compile_dir(ROOT / "edge", quiet=1)  # As an install does.
    starts_s = []
    for start in range(1, STARTS + 1):
        subscriber.clear()
        before = time.time()
        with Daemon(folder / "daemon", broker.url, source, "--home-assistant") as daemon:
            subscriber.wait("pupils")
            starts_s.append(subscriber.on("pupils")[0].time - before)
            if start == STARTS:
                subscriber.wait("stats")
                peak_mb = peak_memory_mb(daemon.process.pid)
            daemon.stop()
        subscriber.wait("availability", "offline".__eq__)
    _row(f"`pupild run` to its first `pupils`, from {name}", f"{median(starts_s):.2f} s", "1 s (0.5)")
    _row(f"Peak resident memory in the first 5 s, from {name}", f"{peak_mb:.0f} MB", "95 MB (75)")


def _requests(folder: Path, broker: Broker, subscriber: Subscriber, source: Path) -> None:
    def answer_ms(name: str, **body: object) -> float:
        subscriber.clear()
        before = time.time()
        subscriber.request(name, **body)
        return (subscriber.on(f"response/{name}")[-1].time - before) * 1000

    subscriber.clear()
    with Daemon(folder / "daemon", broker.url, source):
        subscriber.wait("pupils")
        _row("A request to its answer", f"{median(answer_ms('zones/get') for _ in range(50)):.1f} ms")
        for _ in range(FLOOD):
            subscriber.client.publish(f"{subscriber.base}request/profile/list")
        pause_ms = answer_ms("mode/set", mode="paused")
        _row(f"A pause to its answer, behind {FLOOD} other requests", f"{pause_ms:.0f} ms")
