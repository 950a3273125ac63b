"""`python -m bench NAME` runs the module of that name."""

import sys

from edge.cli import dispatch

COMMANDS = {
    "accuracy": "pupil accuracy on labelled images",
    "robustness": "fairness, false eyes, shut eyes, bad light, jitter and drift",
    "time": "detection time a frame, beside the paper's table",
    "arm": "instructions a frame on an emulated Cortex-A72, and the estimate for a Pi",
    "gaze": "gaze error",
    "selection": "selections made, missed and not meant",
    "faces": "who is the user, visits, and the search for small and turned faces",
    "detect": "pupild detect on one image, a large folder and a long video",
    "daemon": "the daemon's own CPU, memory, start time and latency",
    "soak": "a million frames with broker restarts, and a fleet on one broker",
    "page": "what the setup page costs the daemon, with no viewer and with five",
    "bridge": "the delay and CPU that each bridge adds",
    "record": "the looks that pymovements and the device find, and what recording costs",
    "desktop": "clicks on small targets through pupild desktop, with real faces' errors",
    "fetch": "fetch the public measuring sets and the renderer's mesh",
}

if __name__ == "__main__":
    sys.exit(dispatch("python -m bench", "bench", COMMANDS, sys.argv[1:]))
