"""`python -m bench NAME` runs the module of that name."""

import sys

from edge.cli import dispatch

COMMANDS = {
    "accuracy": "pupil accuracy on labelled images",
    "robustness": "fairness, false eyes, shut eyes, bad light, jitter and drift",
    "time": "detection time a frame, beside the paper's table",
    "arm": "the aarch64 wheels on an emulated Cortex-A72, against this machine",
    "gaze": "gaze error, blinks and selections",
    "detect": "pupild detect on one image, a large folder and a long video",
    "daemon": "the daemon's own CPU, memory, start time and latency",
    "soak": "a million frames with broker restarts, and a fleet on one broker",
    "page": "what the setup page costs the daemon, with no viewer and with five",
}

if __name__ == "__main__":
    sys.exit(dispatch("python -m bench", "bench", COMMANDS, None))
