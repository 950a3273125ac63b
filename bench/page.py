"""What the setup page costs the daemon: switched off, with no viewer, and with five."""

import argparse
import logging
import re
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from bench.daemon_cpu import cpu_s
from bench.markdown import table
from bench.rig.broker import Broker
from bench.rig.daemon import Daemon
from bench.rig.subscriber import Subscriber
from edge.demo import face

SIZES_WH = ((640, 480), (1920, 1080))
CASES = {
    "Switched off": None,
    "No viewer": (),
    "1 viewer on Aim": ("aim",),
    "5 viewers on Aim": ("aim",) * 5,
    "5 viewers on Try": ("try",) * 5,
    "5 stuck viewers": ("stuck",) * 5,
}
HEADER = ("CPU, % of a core", "Of which the frame loop", "Memory, MB", "FPS", "Latency p50, ms", "p99, ms")
WARM_UP_S = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=5, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved; the median is given")


def run(args: argparse.Namespace) -> int:
    logging.getLogger("websockets").setLevel(logging.CRITICAL)  # The viewers hang up without ceremony.
    with tempfile.TemporaryDirectory() as name, Broker(folder := Path(name)) as broker:
        for size_wh in SIZES_WH:
            source = folder / "face.pgm"
            cv2.imwrite(str(source), face.render(face.Pose(), size_wh).image)
            results = defaultdict(list)
            for _ in range(args.rounds):
                for case, viewers in CASES.items():
                    results[case].append(_measure(folder, broker, source, viewers, args.seconds))
            rows = (
                [case, *(f"{median(column):.2f}" for column in zip(*rounds, strict=True))]
                for case, rounds in results.items()
            )
            print(table(("A still face at {}×{}".format(*size_wh), *HEADER), rows), flush=True)
    return 0


def _measure(
    folder: Path, broker: Broker, source: Path, viewers: tuple[str, ...] | None, seconds: float
) -> list[float]:
    off = {"PUPILD_WEB": "", "PUPILD_WEB_ENABLED": "false"} if viewers is None else {}
    with ExitStack() as stack:
        subscriber = stack.enter_context(Subscriber(broker.port))
        daemon = stack.enter_context(Daemon(folder / "daemon", broker.url, source, env=off))
        subscriber.wait("pupils")
        for kind in viewers or ():
            stack.enter_context(_viewer(daemon.web_port, kind))
        time.sleep(WARM_UP_S)
        subscriber.clear()
        before_s = cpu_s(daemon.process.pid)
        time.sleep(seconds)
        spent_s = np.subtract(cpu_s(daemon.process.pid), before_s)
        latencies_ms = [pupils["latency_ms"] for pupils in subscriber.values("pupils")]
        resident_kib = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())
    memory_mb, fps = int(resident_kib[0]) * 1024 / 1e6, len(latencies_ms) / seconds
    return [*(100 * spent_s / seconds), memory_mb, fps, *np.percentile(latencies_ms, (50, 99))]


@contextmanager
def _viewer(port: int, kind: str) -> Iterator[None]:
    """Speaks as the page does. One that is stuck asks for a picture and then reads nothing."""
    with connect(f"ws://127.0.0.1:{port}/live", proxy=None, max_queue=1, close_timeout=0) as link:

        def read() -> None:
            with suppress(ConnectionClosed):
                for message in link:
                    if str(message).startswith("picture "):
                        link.send("picture")

        if kind != "try":
            link.send("picture")
        if kind != "stuck":
            threading.Thread(target=read, daemon=True).start()
        yield
