import pytest

from edge.sources.sensor import choose_mode, controls, output_size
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
    "AfMode": (0, 2, 0),
    "LensPosition": (0.0, 15.0, 1.0),
    "ScalerCrop": ((0, 0, 128, 128), (0, 0, 4608, 2592), (0, 0, 4608, 2592)),
}


@pytest.mark.parametrize(
    ("sensor", "settings", "fps", "size"),
    [
        (V1, {}, 43.2, (1280, 960)),
        (V1, {"size": (640, 480)}, 58.9, (640, 480)),
        (V2, {}, 83.7, (1280, 962)),
        (V2, {"fps": 30}, 41.9, (1280, 962)),
        (V3, {}, 56.0, (1280, 720)),
        (V3, {"size": (320, 180), "fps": 120}, 56.0, (320, 180)),
        (V3, {"zoom": 3, "fps": 10}, 14.4, (1280, 720)),
    ],
)
def test_the_fastest_mode_with_the_whole_view_is_chosen(sensor, settings, fps, size):
    mode = choose_mode(sensor, CameraSettings(**settings))
    assert (mode["fps"], output_size(mode["size"], CameraSettings(**settings))) == (fps, size)


def test_a_camera_with_no_raw_modes_or_controls_is_asked_for_none():
    assert choose_mode([{"format": "NV12"}], CameraSettings()) is None
    assert controls({}, (640, 480), CameraSettings(exposure_ms=5, zoom=2)) == {}


def test_default_controls_are_the_best_rate_a_fixed_focus_and_the_whole_view():
    assert controls(V3_LIMITS, (1280, 720), CameraSettings()) == {
        "FrameDurationLimits": (17849, 17849),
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
