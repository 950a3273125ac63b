"""The figures of the `stats` topic."""

import time
from itertools import pairwise
from operator import sub

from edge.daemon import health
from edge.protocol.messages import Exposure, Percentiles, Stages, Stats

PERIOD_S = 5.0


class Meter:
    """Collects each frame's times, and sums them up for each period."""

    def __init__(self, started_s: float) -> None:
        self._started_s = self._since_s = started_s
        self._cpu_s = time.process_time()
        self._frames: list[tuple[float, ...]] = []
        self._seq = self._reported_seq = -1
        self._reported_messages = 0
        self._health = health.Health()

    def add(self, seq: int, marks_s: tuple[float, float, float, float, float]) -> None:
        """When the frame was captured, and when each of `Stages` ended."""
        self._seq = seq
        self._frames.append(marks_s)

    def report(self, now_s: float, dropped_messages: int, exposure: Exposure | None = None) -> Stats | None:
        """None until the period is over. `dropped_messages` is the total since the start."""
        self._health.poll(now_s)
        if now_s < self._since_s + PERIOD_S:
            return None
        frames, span_s, cpu_s = self._frames, now_s - self._since_s, time.process_time()
        stats = Stats(
            time=round(time.time(), 3),
            uptime_ms=round((now_s - self._started_s) * 1000),
            fps=round(len(frames) / span_s, 1),
            latency_ms=_latency_ms(frames) if frames else None,
            stages_ms=_stages_ms(frames) if frames else None,
            dropped_frames=self._seq - self._reported_seq - len(frames),
            dropped_messages=dropped_messages - self._reported_messages,
            cpu_percent=round((cpu_s - self._cpu_s) / span_s * 100, 1),
            memory_mb=health.memory_mb(),
            temperature_c=health.temperature_c(),
            throttling=self._health.throttling(),
            exposure=exposure,
        )
        self._frames, self._since_s, self._cpu_s = [], now_s, cpu_s
        self._reported_seq, self._reported_messages = self._seq, dropped_messages
        return stats


def _latency_ms(frames: list[tuple[float, ...]]) -> Percentiles:
    ordered = sorted(stepped - captured for captured, _, _, stepped, _ in frames)
    return Percentiles(*(round(ordered[int(len(ordered) * share)] * 1000, 2) for share in (0.5, 0.95, 0.99)))


def _stages_ms(frames: list[tuple[float, ...]]) -> Stages:
    marks = list(zip(*frames, strict=True))
    totals_s = (sum(map(sub, ends, starts)) for starts, ends in pairwise(marks))
    return Stages(*(round(total_s / len(frames) * 1000, 3) for total_s in totals_s))
