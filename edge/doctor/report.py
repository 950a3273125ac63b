"""One block to paste into a bug report. It holds figures and fixed words: no path, address or name."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from statistics import mean, median

import cv2

from edge import __version__
from edge.config import Config
from edge.daemon import health
from edge.doctor import machine
from edge.doctor.finding import Finding
from edge.doctor.selftest import Trial
from edge.protocol.messages import Stages, Stats

_PACKAGES = ("numpy", "ai-edge-litert", "tflite-runtime", "picamera2", "paho-mqtt")
_UNKNOWN = "not reported"


def block(config: Config, findings: Sequence[Finding], trial: Trial) -> str:
    camera, frame = config.camera, trial.frame
    # A daemon may have been given other settings, so what it says of itself stands beside its figures.
    daemon = f" (pupild {info.version}, model {info.model})" if (info := trial.info) else ""
    settings = {
        name: getattr(camera, name) for name in ("kind", "size", "fps", "exposure_ms", "zoom", "mains_hz")
    }
    settings |= {name: getattr(config.tracker, name) for name in ("model", "refine", "rotation", "threads")}
    conditions = machine.throttling()
    rows = [
        ("versions", ", ".join(_versions())),
        ("machine", ", ".join(_machine())),
        ("checks", ", ".join(map(_verdict, findings))),
        ("config", ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)),
        ("camera", trial.camera_mode or _UNKNOWN),
        ("frame", f"{frame.width}×{frame.height}" if frame else "none"),
        ("measured", trial.subject + daemon),
        *_figures(trial),
        ("power", _UNKNOWN if conditions is None else ", ".join(conditions) or "no fault"),
    ]
    return "\n".join(["```text", *(f"{name:11}{text}" for name, text in rows), "```"])


def _versions() -> Iterator[str]:
    yield f"pupild {__version__}"
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{package} {metadata.version(package)}"
    if libcamera := machine.libcamera_version():
        yield f"libcamera {libcamera}"
    yield f"OpenCV {cv2.__version__}"
    yield f"Python {platform.python_version()}"


def _machine() -> Iterator[str]:
    with suppress(OSError):
        yield (health.SYS / "firmware/devicetree/base/model").read_text().rstrip("\0")
    with suppress(OSError):
        yield platform.freedesktop_os_release()["PRETTY_NAME"]
    yield f"{platform.system()} {platform.release()} {platform.machine()}"
    yield f"{cv2.getNumberOfCPUs()} cores"


def _verdict(finding: Finding) -> str:
    """Of a detail, which may name a path or a host, only a failed camera's state is kept."""
    failed_camera = (finding.subject, finding.verdict) == ("camera", "FAIL")
    return f"{finding.subject} {finding.detail.partition(':')[0] if failed_camera else finding.verdict}"


def _figures(trial: Trial) -> Iterator[tuple[str, str]]:
    periods: list[Stats] = trial.periods
    degrees = [it.temperature_c for it in periods] or [health.temperature_c()]
    if periods:
        rates, dropped = [it.fps for it in periods], sum(it.dropped_frames for it in periods)
        yield "face", f"in view in {trial.with_face} of {len(periods)} periods"
        yield "rate", f"{mean(rates):.1f} FPS, {min(rates):.1f} at the lowest, {dropped} frames dropped"
        memory = f", {periods[-1].memory_mb:.0f} MB" if periods[-1].memory_mb else ""
        yield "load", f"{mean(it.cpu_percent for it in periods):.0f}% of a core{memory}"
    else:
        yield "rate", _UNKNOWN
    if stages := [it.stages_ms for it in periods if it.stages_ms]:
        means = {name: mean(getattr(it, name) for it in stages) for name in Stages.__struct_fields__}
        yield "stages", ", ".join(f"{name} {ms:.2f} ms" for name, ms in means.items() if ms)
    if latencies := [it.latency_ms for it in periods if it.latency_ms]:
        middle, worst = median(it.p50 for it in latencies), max(it.p99 for it in latencies)
        yield "latency", f"p50 {middle:.1f} ms, p99 {worst:.1f} ms in the worst period"
    if last := next((it.exposure for it in reversed(periods) if it.exposure), None):
        yield "exposure", f"{last.ms:g} ms, gain {last.gain:g}, {last.ev:+g} stops for the face"
    known = [it for it in degrees if it is not None]
    yield "heat", f"{known[0]:.0f} °C at first, {max(known):.0f} °C at most" if known else _UNKNOWN
