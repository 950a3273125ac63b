"""From counts to a Pi's time and memory. Every figure here is an estimate: none was measured on a Pi."""

from collections.abc import Mapping
from statistics import fmean

from bench.arm.counts import DECODING, OUTSIDE_NETWORKS, PI_CAMERA_FPS, PI_CAMERA_WH, Count
from bench.markdown import table

NETWORK_MILLIONS_PER_MS = 1.4
"""XNNPACK's published Pi 4 times come to 5 GMAC/s a core in int8. A MAC of `paper` is 0.28 instructions."""
OTHER_MILLIONS_PER_MS = 0.75
"""Assumed: one instruction in two cycles at 1.5 GHz, for Python with cold caches."""
SYSTEM_CALL_MS = 0.01
"""Assumed. The emulator counts the calls, but not the kernel's instructions."""
CAMERA_MS, COPY_MS = 2.0, 1.0
"""Assumed: libcamera and picamera2 for every frame, and copying the picture for each that is tracked."""
CAMERA_MB = 4 * (1.5 + 1.25) * PI_CAMERA_WH[0] * PI_CAMERA_WH[1] / 1e6
"""Four buffers, each with a YUV420 picture and a 10-bit raw one."""
SLOWDOWNS = {"Pi 4": 1.0, "Pi Zero 2 W": 46 / 24 * 1.4 / 1.0}
"""XNNPACK's int8 MobileNet takes 24 ms on a Pi 4 and 46 on a Pi 3+, which has the Zero's cores at 1.4 GHz."""
_SCENES = {"camera": "following a face", "empty": "nobody there"}


def frames_ms(count: Count) -> list[float]:
    """Each frame's time on one core of a Pi 4, without `CAMERA_MS`."""
    return [
        frame["system_calls"] * SYSTEM_CALL_MS
        + frame["runs"].get("tracker", 0) * COPY_MS
        + sum(
            spent / 1e6 / (OTHER_MILLIONS_PER_MS if stage in OUTSIDE_NETWORKS else NETWORK_MILLIONS_PER_MS)
            for stage, spent in frame["stages"].items()
            if stage != DECODING
        )
        for frame in count.frames
    ]


def markdown(counts: Mapping[str, Count], memory_mb: float) -> str:
    rows = []
    for board, slowdown in SLOWDOWNS.items():
        for row in (row for row in _SCENES if row in counts):
            times_ms = [(ms + CAMERA_MS) * slowdown for ms in frames_ms(counts[row])]
            mean_ms, share = fmean(times_ms), fmean(times_ms) * PI_CAMERA_FPS / 1000
            rows.append(
                (f"{board}, {_SCENES[row]}", f"{mean_ms:.1f}", f"{max(times_ms):.1f}", f"{share:.0%}")
            )
    lines = [
        table(("Estimate", "Mean ms a frame", "Worst frame", f"Of one core at {PI_CAMERA_FPS} FPS"), rows),
        f"It takes the networks at {NETWORK_MILLIONS_PER_MS} million instructions a ms, all else at "
        f"{OTHER_MILLIONS_PER_MS}, a system call at {SYSTEM_CALL_MS} ms, the camera at {CAMERA_MS:g} ms "
        f"and the copy of a picture at {COPY_MS:g}.",
        f"Memory: {memory_mb:.0f} MB on this machine, and {CAMERA_MB:.0f} MB more for the camera's buffers.",
    ]
    if "paper" in counts:
        paper_ms = fmean(frames_ms(counts["paper"])) / 4
        lines.append(
            f"The same rates give the paper's network {paper_ms:.0f} ms on four cores; it reports 159."
        )
    return "\n".join(lines) + "\n"
