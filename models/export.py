"""Export a network as a LiteRT model that is int8 from input to output."""

import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer, recipe
from torch import Tensor, nn

from edge.arrays import Floats
from models.loop import Task

_CALIBRATION_IMAGES = 200


class _Clamped(nn.Module):
    """Holds the outputs to [-1, 1], which fixes their int8 scale."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.clamp(-1, 1) for output in self.network(image))


def _calibration_images(task: Task, size_hw: tuple[int, int]) -> list[Floats]:
    """Training inputs, tiled to the size of the model's input."""
    images: list[Floats] = []
    rng = np.random.default_rng(0)
    while len(images) < _CALIBRATION_IMAGES:
        for image in task.batch(rng)[0][:, 0]:
            images.append(np.tile(image, (4, 4))[None, : size_hw[0], : size_hw[1], None].copy())
    for image in images:
        # Every input spans the whole range, so that one int8 step is exactly 1/128.
        image[0, 0, :2, 0] = -1, 127 / 128
    return images[:_CALIBRATION_IMAGES]


def export(network: nn.Module, task: Task, size_hw: tuple[int, int], path: Path) -> None:
    """Write the int8 model to `path`."""
    network = _Clamped(network.to(memory_format=torch.contiguous_format)).eval()  # type: ignore[call-overload]
    outputs = range(len(network(torch.zeros(1, 1, *size_hw))))
    channels_last = litert_torch.to_channel_last_io(network, args=[0], outputs=list(outputs)).eval()
    with tempfile.TemporaryDirectory() as folder:
        floating = str(Path(folder, "float.tflite"))
        litert_torch.convert(channels_last, (torch.zeros(1, *size_hw, 1),)).export(floating)
        converter = quantizer.Quantizer(floating, recipe.static_wi8_ai8())
        images = [{"args_0": image} for image in _calibration_images(task, size_hw)]
        path.write_bytes(converter.quantize(converter.calibrate({"serving_default": images})).quantized_model)
    print(f"wrote {path}")
