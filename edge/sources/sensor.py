"""What to ask of a Pi camera's sensor, given what picamera2 says that it can do."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from edge.sources.settings import BEST_FPS, CameraSettings

Mode: TypeAlias = Mapping[str, Any]
"""An entry of `Picamera2.sensor_modes`."""
Limits: TypeAlias = Mapping[str, tuple[Any, Any, Any]]
"""`Picamera2.camera_controls`: each control's least, greatest and default value."""

DEFAULT_WIDTH = 1280
"""Puts the pupils about 100 px apart at 60 cm, through a standard lens."""
_FULL_VIEW_SHARE = 0.9
_MANUAL_FOCUS = 0


def choose_mode(modes: Sequence[Mode], settings: CameraSettings) -> Mode | None:
    """The fastest mode that sees the sensor's whole view, in enough detail. None if there are no raw modes.

    Left to itself, libcamera gives a small output from a mode that crops the view.
    """
    raw = [mode for mode in modes if "crop_limits" in mode]
    if not raw:
        return None
    width = settings.size[0] if settings.size else DEFAULT_WIDTH
    full_view = max(_area(mode["crop_limits"]) for mode in raw)
    return max(
        (mode for mode in raw if _area(mode["crop_limits"]) >= _FULL_VIEW_SHARE * full_view),
        key=lambda mode: (
            min(mode["size"][0], width),
            min(mode["fps"], settings.fps or BEST_FPS),
            min(mode["size"][0], width * settings.zoom),
            -_area(mode["size"]),
            mode["bit_depth"],
        ),
    )


def output_size(sensor_wh: tuple[int, int], settings: CameraSettings) -> tuple[int, int]:
    """The size that was set, or the default width at the sensor's own shape."""
    width = min(DEFAULT_WIDTH, sensor_wh[0])
    return settings.size or (width, 2 * round(width * sensor_wh[1] / sensor_wh[0] / 2))


def controls(limits: Limits, size_wh: tuple[int, int], settings: CameraSettings) -> dict[str, Any]:
    """Rate, focus, exposure and zoom, within the configured mode's limits. Those it lacks are left out."""
    exposure_us = round((settings.exposure_ms or 0) * 1000)
    chosen: dict[str, Any] = {}

    def within(name: str, value: float) -> Any:
        return min(max(value, limits[name][0]), limits[name][1])

    if "FrameDurationLimits" in limits:
        frame_us = max(round(1e6 / (settings.fps or BEST_FPS)), exposure_us)
        chosen["FrameDurationLimits"] = (within("FrameDurationLimits", frame_us),) * 2
    if "LensPosition" in limits:
        # Autofocus hunts as the head moves, and each step of the lens shifts the image.
        chosen |= {"AfMode": _MANUAL_FOCUS, "LensPosition": within("LensPosition", 1 / settings.focus_m)}
    if exposure_us:
        chosen["ExposureTime"] = exposure_us
    if "ScalerCrop" in limits:
        x, y, full_width, full_height = limits["ScalerCrop"][1]
        scale = min(full_width / size_wh[0], full_height / size_wh[1]) / settings.zoom
        width, height = int(size_wh[0] * scale), int(size_wh[1] * scale)
        crop = (x + (full_width - width) // 2, y + (full_height - height) // 2, width, height)
        # Where the newer control exists, picamera2 sets it too, and it overrides the older.
        chosen |= {"ScalerCrop": crop, "ScalerCrops": [crop]}
    return {name: value for name, value in chosen.items() if name in limits}


def _area(shape: Sequence[int]) -> int:
    return shape[-2] * shape[-1]
