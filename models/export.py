"""Export a network as a LiteRT model that is int8 from input to output."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from ai_edge_quantizer import quantizer, recipe
from torch import Tensor, nn

from edge.vision.detector import part_names
from edge.vision.network import STEP, checksum
from models.flat import parts
from models.gaze.network import GazeNet, StackedGazeNet, unstack
from models.layers import Blocks
from models.loop import Task
from models.refiner.network import EyeNets, features, split

_CALIBRATION_INPUTS = 100
_EYES_UNCLIPPED = 0.97
"""Their last layers have few values, and the largest say that the eyes look far to one side."""


class _Clamped(nn.Module):
    """Holds the outputs to [-1, 1], the range that int8 will give them."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.clamp(-1, 1) for output in self.network(*inputs))


def mosaics(task: Task, shape_nhw: tuple[int, int, int]) -> list[tuple[Tensor, ...]]:
    """Mosaics of training images, in the shape of the model's input."""
    count, height, width = shape_nhw
    rng = np.random.default_rng(0)
    inputs = []
    for _ in range(_CALIBRATION_INPUTS):
        images = task.batch(rng)[0][:, 0]
        grid = count, -(-height // images.shape[1]), -(-width // images.shape[2])
        tiles = images[rng.integers(len(images), size=grid)].transpose(0, 1, 3, 2, 4)
        inputs.append(tiles.reshape(count, 1, grid[1] * images.shape[1], -1)[..., :height, :width].copy())
    return [(torch.from_numpy(images),) for images in inputs]


def _take_out_blocks(network: nn.Module) -> nn.Module:
    for name, layer in network.named_modules():
        if isinstance(layer, Blocks):
            network.set_submodule(name, nn.Identity())
            return layer
    return nn.Identity()


def export(
    network: nn.Module, examples: Sequence[tuple[Tensor, ...]], path: Path, unclipped: float = 0.5
) -> None:
    """Write the int8 model to `path`, and its checksum beside it.

    Each layer's range holds all its values for the `unclipped` share of the example inputs.
    """
    network = copy.deepcopy(network)
    blocks = _take_out_blocks(network)
    network = _Clamped(network.to(memory_format=torch.contiguous_format)).eval()  # type: ignore[call-overload]
    examples = [(blocks(images), *rest) for images, *rest in examples]
    args, outputs = (list(range(len(ends))) for ends in (examples[0], network(*examples[0])))
    examples = [tuple(it.permute(0, 2, 3, 1).contiguous() for it in example) for example in examples]
    channels_last = litert_torch.to_channel_last_io(network, args=args, outputs=outputs).eval()
    with tempfile.TemporaryDirectory() as folder:
        floating = str(Path(folder, "float.tflite"))
        litert_torch.convert(channels_last, examples[0]).export(floating)
        converter = quantizer.Quantizer(floating, recipe.static_wi8_ai8())
        inputs = [{f"args_{at}": example[at].numpy() for at in args} for example in examples]
        seen = [converter.calibrate({"serving_default": [it]}, num_threads=1) for it in inputs]
        ranges = {
            name: {
                end: np.quantile([it[name][end] for it in seen], share, axis=0).astype(np.float32)
                for end, share in (("min", 1 - unclipped), ("max", unclipped))
            }
            for name, ends in seen[0].items()
            if ends
        }
        model = Interpreter(floating)
        for end in model.get_input_details() + model.get_output_details():
            ranges[end["name"]] = {
                "min": np.full((1,) * 4, -128 * STEP),
                "max": np.full((1,) * 4, 127 * STEP),
            }
        content = bytes(converter.quantize(ranges).quantized_model)
    names = part_names(path.stem)
    for name, part in zip(names, parts(content, len(names)), strict=True):
        path.with_stem(name).write_bytes(part)
        path.with_name(f"{name}.crc32").write_text(checksum(part) + "\n")
        print(f"wrote {path.with_stem(name)}")


@torch.no_grad()
def export_eye_nets(network: EyeNets, task: Task, folder: Path) -> None:
    """The refiner and the gaze network, each in its own file."""
    faces, refiner = list(map(split, _faces(task))), network.refiner.eval()
    export(refiner, [(crops,) for crops, _ in faces], folder / "refiner.tflite", _EYES_UNCLIPPED)
    _export_gaze(network.gaze, [(strip, features(refiner(crops)[1])) for crops, strip in faces], folder)


def export_gaze(network: StackedGazeNet, task: Task, folder: Path) -> None:
    _export_gaze(network.gaze, list(map(unstack, _faces(task))), folder)


def _export_gaze(network: GazeNet, examples: Sequence[tuple[Tensor, ...]], folder: Path) -> None:
    network = copy.deepcopy(network)
    network.stagger()
    export(network, examples, folder / "gaze.tflite", _EYES_UNCLIPPED)


def _faces(task: Task) -> list[Tensor]:
    return [torch.from_numpy(face[None]) for face in task.batch(np.random.default_rng(0))[0]]
