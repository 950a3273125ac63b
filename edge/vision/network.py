"""The shipped int8 models, on LiteRT."""

import math
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.errors import PupildError

try:
    from ai_edge_litert.interpreter import Interpreter
except ModuleNotFoundError:
    from tflite_runtime.interpreter import Interpreter

WEIGHTS = Path(__file__).parent.parent / "weights"
STEP = 1 / 128
"""The value of one int8 step, in every model's input and outputs."""
_STDERR_LOCK = threading.Lock()

View: TypeAlias = Callable[[], NDArray[np.int8]]


def checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"


def read_model(name: str, folder: Path | None = None) -> bytes:
    """The model's bytes. A flipped bit would load well and give wrong pupils, hence the checksum."""
    path = (folder or WEIGHTS) / f"{name}.tflite"
    try:
        content, expected = path.read_bytes(), path.with_suffix(".crc32").read_bytes()
    except OSError as error:
        raise PupildError(f"cannot read the model file {error.filename}: {error.strerror}") from error
    if checksum(content).encode() != expected.strip():
        raise PupildError(f"the model file {path} is damaged: its checksum is wrong; install pupild again")
    return content


@cache
def measuring_identity() -> str:
    """Stands for the networks that measure eye points and gaze. Other weights measure a little apart."""
    return checksum(read_model("refiner") + read_model("gaze"))


@contextmanager
def _no_banner() -> Iterator[None]:
    """LiteRT announces XNNPACK on the process's standard error, and has no setting against it."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


class Model:
    """Fill each of `inputs`, then `run()`. Views of either end must be dropped before the next run."""

    def __init__(self, name: str, threads: int = 1, folder: Path | None = None) -> None:
        content = read_model(name, folder)
        self.name = name
        self.checksum = checksum(content)
        self._interpreter = Interpreter(model_content=content, num_threads=threads)
        with _no_banner():
            self._interpreter.allocate_tensors()
        self.inputs = self._views(self._interpreter.get_input_details())
        self.outputs = self._views(self._interpreter.get_output_details())
        for view in self.inputs.values():
            view().fill(0)  # LiteRT leaves in them whatever the memory held.

    def _views(self, tensors: list[dict[str, Any]]) -> dict[str, View]:
        named = sorted((tensor["name"], tensor["index"]) for tensor in tensors)
        return {name: self._interpreter.tensor(index) for name, index in named}

    def run(self) -> list[NDArray[np.int8]]:
        self._interpreter.invoke()
        return [output() for output in self.outputs.values()]


class Network(Model):
    """A model whose first input is grey pictures: fill `input()` for those.

    It takes them in square blocks of pixels, one to a channel: a Cortex-A72 would pad a single channel
    to eight. What a side has over a multiple of 8 is a border of zeros.
    """

    def __init__(self, name: str, threads: int = 1, folder: Path | None = None) -> None:
        super().__init__(name, threads, folder)
        self._blocks = next(iter(self.inputs.values()))
        count, rows, columns, channels = self._blocks().shape
        block = math.isqrt(channels)
        border = rows * block % 8 // 2
        self.size_wh: tuple[int, int] = columns * block - 2 * border, rows * block - 2 * border
        pixels = np.zeros((count, rows * block, columns * block), np.int8)
        inside = pixels[:, border : border + self.size_wh[1], border : border + self.size_wh[0]]
        self._images: list[NDArray[np.int8]] = list(inside)
        # Each row of a block moves as one wider integer, which is quicker than its bytes.
        self._rows = list(pixels.view(f"u{block}").reshape(count, rows, block, columns).transpose(2, 0, 1, 3))

    def input(self, index: int = 0) -> NDArray[np.int8]:
        """One image of the input batch, to write to."""
        return self._images[index]

    def run(self) -> list[NDArray[np.int8]]:
        blocks = self._blocks().view(self._rows[0].dtype)
        for index, row in enumerate(self._rows):
            blocks[..., index] = row
        del blocks
        return super().run()
