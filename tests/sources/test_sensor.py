import pytest

from edge.sources.sensor import choose_mode, controls, field_of_view_deg, output_size
from edge.sources.settings import CameraSettings


def modes(*rows):
    return [dict(zip(("size", "bit_depth", "fps", "crop_limits"), row, strict=True)) for row in rows]


V1 = modes(
    ((640, 480), 10, 58.9, (16, 0, 2560, 1920)),
    ((1296, 972), 10, 43.2, (0, 0, 2592, 1944)),
    ((1920, 1080), 10, 30.6, (348, 434, 1928, 1080)),
    ((2592, 1944), 10, 15.6, (0, 0, 2592, 1944)),
)
V2 = modes(
    ((640, 480), 10, 206.7, (1000, 752, 1280, 960)),
    ((1640, 1232), 10, 41.9, (0, 0, 3280, 2464)),
    ((1640, 1232), 8, 83.7, (0, 0, 3280, 2464)),
    ((1920, 1080), 10, 47.6, (680, 692, 1920, 1080)),
    ((3280, 2464), 10, 21.2, (0, 0, 3280, 2464)),
)
V3 = modes(
    ((1536, 864), 10, 120.1, (768, 432, 3072, 1728)),
    ((2304, 1296), 10, 56.0, (0, 0, 4608, 2592)),
    ((4608, 2592), 10, 14.4, (0, 0, 4608, 2592)),
)
V3_LIMITS = {
    "FrameDurationLimits": (17849, 10**8, None),
    "ExposureTime": (13, 10**8, None),
    "ExposureValue": (-8.0, 8.0, 0.0),
    "AeFlickerMode": (0, 1, 0),
    "AeFlickerPeriod": (100, 10**6, None),
    "NoiseReductionMode": (0, 4, 0),
    "AfMode": (0, 2, 0),
    "LensPosition": (0.0, 15.0, 1.0),
    "ScalerCrop": ((0, 0, 128, 128), (0, 0, 4608, 2592), (0, 0, 4608, 2592)),
}


@pytest.mark.parametrize(
    ("sensor", "settings", "fps", "size"),
    [
        (V1, {}, 43.2, (1296, 972)),
        (V1, {"size": (640, 480)}, 58.9, (640, 480)),
        (V2, {}, 41.9, (1640, 1232)),
        (V2, {"fps": 60}, 83.7, (1640, 1232)),
        (V2, {"zoom": 2}, 41.9, (1280, 962)),
        (V3, {}, 56.0, (1920, 1080)),
        (V3, {"size": (320, 180), "fps": 120}, 56.0, (320, 180)),
        (V3, {"zoom": 3, "fps": 10}, 14.4, (1536, 864)),
    ],
)
def test_the_cleanest_mode_with_the_whole_view_at_the_rate_is_chosen(sensor, settings, fps, size):
    mode = choose_mode(sensor, CameraSettings(**settings))
    assert (mode["fps"], output_size(mode["size"], CameraSettings(**settings))) == (fps, size)


def test_a_camera_with_no_raw_modes_or_controls_is_asked_for_none():
    assert choose_mode([{"format": "NV12"}], CameraSettings()) is None
    assert controls({}, (640, 480), CameraSettings(exposure_ms=5, zoom=2)) == {}


def test_default_controls_are_30_fps_no_flicker_a_fixed_focus_and_the_whole_view():
    assert controls(V3_LIMITS, (1280, 720), CameraSettings()) == {
        "FrameDurationLimits": (33333, 33333),
        "AeFlickerMode": 1,
        "AeFlickerPeriod": 10000,
        "NoiseReductionMode": 3,
        "AfMode": 0,
        "LensPosition": pytest.approx(1 / 0.6),
        "ScalerCrop": (0, 0, 4608, 2592),
    }


def test_a_long_exposure_slows_the_frames_and_zoom_keeps_pixels_square():
    settings = CameraSettings(exposure_ms=40, zoom=2, focus_m=0.05)
    chosen = controls(V3_LIMITS | {"ScalerCrops": None}, (640, 480), settings)
    assert (chosen["ExposureTime"], chosen["FrameDurationLimits"]) == (40000, (40000, 40000))
    assert [chosen["ScalerCrop"]] == chosen["ScalerCrops"] == [(1440, 648, 1728, 1296)]
    assert chosen["LensPosition"] == 15


@pytest.mark.parametrize(
    ("model", "settings", "degrees"),
    [
        ("imx219", {}, 62.2),
        ("imx708_wide_noir", {}, 102),
        ("imx708_wide", {"zoom": 2}, 63.4),
        ("imx708", {"size": (640, 480)}, 51.9),
        ("imx708", {"size": (480, 640)}, 40.1),
        ("imx219", {"size": (1280, 720)}, 62.2),
        ("imx477", {"zoom": 2}, 33.4),
    ],
)
def test_the_field_of_view_counts_the_lens_the_zoom_and_the_crop(model, settings, degrees):
    assert field_of_view_deg(model, CameraSettings(**settings)) == pytest.approx(degrees, abs=0.1)
