import json
import subprocess
import sys

from edge.protocol import encode, messages
from edge.sample import Eye, Head, Sample


def test_pupils_are_rounded_and_an_unseen_eye_is_null():
    left = Eye(371.4249, 203.1751, 0.9712, "refined", "open", 0.9088)
    sample = Sample(9.0, 640, 480, "tracking", left, None, Head(3.24, -5.0, 1.06))
    message = messages.pupils(sample, seq=412, time=1798841420.8591, latency_ms=11.804, inference_ms=3.1)
    assert json.loads(encode(message)) == {
        "v": 1,
        "seq": 412,
        "time": 1798841420.859,
        "latency_ms": 11.8,
        "inference_ms": 3.1,
        "frame": {"width": 640, "height": 480},
        "status": "tracking",
        "left": {
            "x": 371.42,
            "y": 203.18,
            "confidence": 0.97,
            "state": "open",
            "openness": 0.91,
            "method": "refined",
        },
        "right": None,
        "head": {"yaw_deg": 3.2, "pitch_deg": -5.0, "roll_deg": 1.1},
    }


def test_unknown_gaze_is_null():
    message = messages.gaze(messages.Pointing(None, None, True), seq=1, time=2.0, uptime_ms=3)
    unknown = dict.fromkeys(("x", "y", "raw_x", "raw_y", "distance_mm"))
    assert json.loads(encode(message)) == {
        "seq": 1,
        "time": 2.0,
        "uptime_ms": 3,
        "calibrated": True,
        **unknown,
    }


def test_the_protocol_loads_no_numpy():
    script = "import sys, edge.protocol.schemas; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
