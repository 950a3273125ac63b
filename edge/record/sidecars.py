"""What the data set's JSON files say, by the eye-tracking part of BIDS 1.11."""

import math
from dataclasses import dataclass
from typing import Any, Self

from edge import __version__
from edge.gaze.settings import ScreenSettings
from edge.protocol.messages import Info
from edge.protocol.state import State
from edge.record.resampler import STEP_MS

NOMINAL_WIDTH_PX = 1920
NOMINAL_DISTANCE_MM = 600

DESCRIPTION = {
    "Name": "Gaze recorded by pupild",
    "BIDSVersion": "1.11.0",
    "DatasetType": "raw",
    "GeneratedBy": [{"Name": "pupild", "Version": __version__}],
}
README = """Gaze on a screen, estimated from a camera by pupild and written by `pupild record`.

In each run, _physio.tsv.gz holds the samples, _physioevents.tsv.gz the fixations and blinks, and
_events.tsv the marks, selections and changes of the device. The JSON file beside each describes it.
"""


def _pixels(description: str) -> dict[str, str]:
    return {"Description": description, "Units": "pixel"}


_SAMPLE_COLUMNS = {
    "timestamp": {"Description": "Time on the device's clock", "Units": "ms", "Origin": "The first sample"},
    "x_coordinate": _pixels("Gaze from the screen's left edge, unfiltered"),
    "y_coordinate": _pixels("Gaze from the screen's top edge, unfiltered"),
    "x_filtered": _pixels("x_coordinate after the device's One Euro filter"),
    "y_filtered": _pixels("y_coordinate after the device's One Euro filter"),
    "calibrated": {
        "Description": "Whether the point is the person's own",
        "Levels": {"0": "A rough guess, made with no calibration", "1": "Calibrated"},
    },
}
_EYE_EVENT_COLUMNS = {
    "onset": {"Description": "When it began, as a timestamp", "Format": "number"},
    "duration": {"Description": "How long it lasted", "Units": "s"},
    "trial_type": {
        "Description": "What the device found",
        "Levels": {
            "fixation": "The gaze stayed in one place",
            "blink": "The eyes closed briefly; its onset may be 0.1 s late",
        },
    },
    "x_coordinate": _pixels("A fixation's mean, from the screen's left edge"),
    "y_coordinate": _pixels("A fixation's mean, from the screen's top edge"),
}
EYE_EVENTS = {
    "Columns": list(_EYE_EVENT_COLUMNS),
    "Description": "Fixations and blinks, as the device found them",
    "OnsetSource": "timestamp",
} | _EYE_EVENT_COLUMNS
_EVENT_COLUMNS = {
    "trial_type": {
        "Description": "What happened",
        "Levels": {
            "mark": "A program sent a mark; the label is its own",
            "dwell": "A zone was selected by dwell; the label is its name",
            "long_blink": "A long blink selected; the label is the name of its zone",
            "arrived": "A face came",
            "departed": "The face left",
            "mode": "From here on, the device is active, resting or paused",
            "calibration": "From here on, the calibration has the state and the error in the label",
        },
    },
    "label": {
        "Description": "Text. A ' is put before one that would be read as a formula or as missing, "
        "and control characters are shown by their Unicode symbols.",
        "Format": "string",
    },
}
EVENTS_HEADER = ("onset", "duration", *_EVENT_COLUMNS)


@dataclass(frozen=True)
class Screen:
    size_mm: tuple[float, float]
    size_px: tuple[int, int]
    assumed: tuple[str, ...]
    """BIDS requires a size and a resolution. These are the ones that nobody stated."""

    @classmethod
    def of(cls, info: Info, size_px: tuple[int, int] | None) -> Self:
        stated, usual = info.screen, ScreenSettings()
        width_mm = (stated and stated.width_mm) or usual.width_mm
        height_mm = (stated and stated.height_mm) or usual.height_mm
        known = {"ScreenSize": stated and stated.width_mm, "ScreenResolution": size_px}
        return cls(
            (width_mm, height_mm),
            size_px or (NOMINAL_WIDTH_PX, round(NOMINAL_WIDTH_PX * height_mm / width_mm)),
            tuple(name for name, value in known.items() if not value),
        )


@dataclass
class Totals:
    samples: int = 0
    missing: int = 0
    uncalibrated: int = 0
    distances: int = 0
    distances_mm: float = 0

    @property
    def distance_mm(self) -> float:
        return self.distances_mm / self.distances if self.distances else NOMINAL_DISTANCE_MM

    def share(self, count: int) -> float:
        return round(count / max(self.samples, 1), 4)


def samples(info: Info, state: State | None, screen: Screen, totals: Totals, unix_s: float) -> dict[str, Any]:
    """`state` is that of the calibration that was last in use, and `unix_s` the time of the first sample."""
    eye = state.preferences.eye if state else None
    fields: dict[str, Any] = {
        "PhysioType": "eyetrack",
        "SamplingFrequency": 1000 / STEP_MS,
        "StartTime": 0,
        "Columns": list(_SAMPLE_COLUMNS),
        "RecordedEye": eye if eye in ("left", "right") else "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "Manufacturer": "pupild",
        "SoftwareVersions": info.version,
        "DeviceSerialNumber": info.device_id,
        "EyeTrackingMethod": "Video, with no corneal reflection",
        "RawDataFilters": "Linear interpolation between neighbouring camera frames, and never across a gap",
        "FirstSampleUnixTime": unix_s,
        "DataLoss": totals.share(totals.missing),
        "UncalibratedShare": totals.share(totals.uncalibrated),
        "Pointer": state and state.preferences.pointer,
        "Networks": info.models,
    }
    if totals.distances:
        fields["EyeTrackerDistance"] = round(totals.distance_mm / 1000, 3)
    if info.screen:
        fields["CameraPosition"] = info.screen.camera_x, info.screen.camera_y
    if state and state.calibration_error is not None:
        # The device's error has the screen as the unit square, and is taken to be alike on both axes.
        error_mm = state.calibration_error * math.hypot(*screen.size_mm) / math.sqrt(2)
        fields["AverageCalibrationError"] = round(math.degrees(math.atan2(error_mm, totals.distance_mm)), 2)
    return fields | _SAMPLE_COLUMNS


def events(task: str, screen: Screen, totals: Totals) -> dict[str, Any]:
    return {
        "TaskName": task,
        "StimulusPresentation": {
            "ScreenDistance": round(totals.distance_mm / 1000, 3),
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": screen.size_px,
            "ScreenSize": [side / 1000 for side in screen.size_mm],
        },
        "Assumed": screen.assumed + ("ScreenDistance",) * (not totals.distances),
    } | _EVENT_COLUMNS
