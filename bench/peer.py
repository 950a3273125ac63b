"""MediaPipe in a process of its own, since it needs an environment of its own."""

import argparse
import pickle
import subprocess
import sys
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parent.parent


def add_peer_argument(parser: argparse.ArgumentParser) -> None:
    made = ROOT / ".venv-mediapipe/bin/python"
    parser.add_argument(
        "--mediapipe",
        type=Path,
        default=made if made.exists() else None,
        metavar="PYTHON",
        help="a Python that has MediaPipe, to compare with (default: the one from `make mediapipe`)",
    )


class Peer:
    """Face Mesh with iris refinement. `static` treats each image alone."""

    def __init__(self, python: Path, *, static: bool) -> None:
        self._process = subprocess.Popen(
            [python.absolute(), "-m", "bench.peer", str(int(static))],
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def points(self, image: NDArray[np.uint8]) -> NDArray[np.float64] | None:
        """The mesh of a grey or BGR image, as `models.mesh` gives it."""
        assert self._process.stdin and self._process.stdout
        rgb = np.dstack([image] * 3) if image.ndim == 2 else image[..., ::-1]
        # Plain Python values, because the two sides' NumPy versions differ.
        pickle.dump((rgb.shape, rgb.tobytes()), self._process.stdin)
        self._process.stdin.flush()
        points = pickle.load(self._process.stdout)
        return None if points is None else np.array(points)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._process.communicate()


def _serve(*, static: bool) -> None:
    from models.mesh import FaceMesh

    mesh = FaceMesh(static=static)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        shape, pixels = pickle.load(sys.stdin.buffer)
        points = mesh.points(np.frombuffer(pixels, np.uint8).reshape(shape))
        pickle.dump(None if points is None else points.tolist(), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve(static=sys.argv[1] == "1")
