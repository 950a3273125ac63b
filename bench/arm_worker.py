"""Print the pupils in a folder of saved frames, and the libraries that found them, as JSON."""

import json
import platform
import sys
from pathlib import Path

import cv2
import numpy as np

from edge.vision.network import Interpreter  # type: ignore[attr-defined]
from edge.vision.tracker import Tracker

_PAPER_FRAMES = 2

if __name__ == "__main__":
    frames = [np.load(path) for path in sorted(Path(sys.argv[1]).iterdir())]
    default, paper = Tracker(), Tracker("paper", threads=1)
    samples = {
        "default": [default.process(frame, seq / 30) for seq, frame in enumerate(frames)],
        "paper": [paper.process(frame, seq / 30) for seq, frame in enumerate(frames[:_PAPER_FRAMES])],
    }
    pupils = {
        model: [
            (eye.x, eye.y) if eye else (np.nan, np.nan)
            for sample in run
            for eye in (sample.left, sample.right)
        ]
        for model, run in samples.items()
    }
    runtime = Interpreter.__module__.partition(".")[0]
    stack = f"{platform.machine()}, {runtime}, NumPy {np.__version__}, OpenCV {cv2.__version__}"
    print(json.dumps({"stack": stack, "pupils": pupils}))
