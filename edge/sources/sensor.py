"""What to ask of a Pi camera's sensor, given what picamera2 says that it can do."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from edge.sources.camera import USUAL_FOV_DEG
from edge.sources.settings import DEFAULT_FPS, CameraSettings

Mode: TypeAlias = Mapping[str, Any]
"""An entry of `Picamera2.sensor_modes`."""
Limits: TypeAlias = Mapping[str, tuple[Any, Any, Any]]
"""`Picamera2.camera_controls`: each control's least, greatest and default value."""

MAX_PIXELS = 1920 * 1080
"""Of a frame, by default. Tracking costs the same at any size, but each frame is copied once."""
_LEAST_WIDTH = 1280
"""Puts the pupils about 100 px apart at 60 cm, through a standard lens. Worth a lower frame rate."""
_CLEAN_BITS = 10
_FULL_VIEW_SHARE = 0.9
_MANUAL_FOCUS, _MANUAL_FLICKER, _MINIMAL_DENOISE = 0, 1, 3
_LENSES = {
    "ov5647": (53.5, 4 / 3),
    "imx219": (62.2, 4 / 3),
    "imx708": (66.0, 16 / 9),
    "imx708_wide": (102.0, 16 / 9),
    "imx500": (66.0, 4 / 3),
}
"""The angle across, and the sensor's shape, of Raspberry Pi's modules that come with a lens."""


def choose_mode(modes: Sequence[Mode], settings: CameraSettings) -> Mode | None:
    """The cleanest mode that sees the sensor's whole view at the frame rate. None with no raw modes.

    Left to itself, libcamera gives a small output from a mode that crops the view.
    """
    raw = [mode for mode in modes if "crop_limits" in mode]
    if not raw:
        return None
    width = settings.size[0] if settings.size else _LEAST_WIDTH
    full_view = max(_area(mode["crop_limits"]) for mode in raw)
    return max(
        (mode for mode in raw if _area(mode["crop_limits"]) >= _FULL_VIEW_SHARE * full_view),
        key=lambda mode: (
            min(mode["size"][0], width),
            min(mode["fps"], settings.fps or DEFAULT_FPS),
            min(mode["bit_depth"], _CLEAN_BITS),
            min(mode["size"][0], output_size(mode["size"], settings)[0] * settings.zoom),
            -_area(mode["size"]),
            mode["bit_depth"],
        ),
    )


def output_size(sensor_wh: tuple[int, int], settings: CameraSettings) -> tuple[int, int]:
    """The size that was set, or the pixels that the sensor has in view, up to the budget, in its shape."""
    shape = sensor_wh[0] / sensor_wh[1]
    in_view = max(sensor_wh[0] / settings.zoom, min(_LEAST_WIDTH, sensor_wh[0]))
    width = 2 * round(min(in_view, math.sqrt(MAX_PIXELS * shape)) / 2)
    return settings.size or (width, 2 * round(width / shape / 2))


def field_of_view_deg(model: str, settings: CameraSettings) -> float:
    """Along the frame's longer side, for the sensor that libcamera names, cropped as `controls` crops it."""
    lens_deg, sensor_shape = _LENSES.get(model.removesuffix("_noir"), (USUAL_FOV_DEG, 4 / 3))
    shape = settings.size[0] / settings.size[1] if settings.size else sensor_shape
    width = min(1, shape / sensor_shape) / settings.zoom
    return 2 * math.degrees(math.atan(max(width, width / shape) * math.tan(math.radians(lens_deg / 2))))


def controls(limits: Limits, size_wh: tuple[int, int], settings: CameraSettings) -> dict[str, Any]:
    """Rate, focus, exposure and zoom, within the configured mode's limits. Those it lacks are left out."""
    exposure_us = round((settings.exposure_ms or 0) * 1000)
    chosen: dict[str, Any] = {
        "AeFlickerMode": _MANUAL_FLICKER,
        "AeFlickerPeriod": round(1e6 / (2 * settings.mains_hz)),
        "NoiseReductionMode": _MINIMAL_DENOISE,  # The default adds only a pass over the colour.
    }

    def within(name: str, value: float) -> Any:
        return min(max(value, limits[name][0]), limits[name][1])

    if "FrameDurationLimits" in limits:
        frame_us = max(round(1e6 / (settings.fps or DEFAULT_FPS)), exposure_us)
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
