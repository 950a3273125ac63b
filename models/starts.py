"""Begin training from an exported model."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.flat import OPERATORS, float_values, parse

_SETTLED_WEIGHT_RMS = 0.08


def _int8_layers(path: Path) -> Iterator[tuple[Tensor, Tensor]]:
    """Each convolution's kernel, shaped as PyTorch has it, and bias."""
    model = parse(path.read_bytes())
    graph = model.subgraphs[0]
    for operator in graph.operators:
        code = model.operatorCodes[operator.opcodeIndex].builtinCode
        if code in (OPERATORS.CONV_2D, OPERATORS.DEPTHWISE_CONV_2D, OPERATORS.TRANSPOSE_CONV):
            kernel, bias = (
                torch.from_numpy(float_values(model, graph.tensors[operator.inputs[at]])) for at in (1, -1)
            )
            kernel = kernel.permute(0, 3, 1, 2) if code == OPERATORS.CONV_2D else kernel.permute(3, 0, 1, 2)
            yield functional.pixel_unshuffle(kernel, 2) if kernel.shape[1:] == (1, 4, 4) else kernel, bias


@torch.no_grad()
def from_int8(network: nn.Module, path: Path, images: Tensor) -> None:
    """Take an exported model's weights. `images` set the batch norms, which the export had folded away.

    Layers are matched by shape, in order. One that has gained outputs keeps its own for those, and one that
    was exported with copies of its outputs takes the first.
    """
    stored, biases = list(_int8_layers(path)), {}
    modules = list(network.modules())
    for layer, after in zip(modules, [*modules[1:], None], strict=True):
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            alike = [
                index
                for index, (kernel, _) in enumerate(stored)
                if kernel.shape[1:] == layer.weight.shape[1:]
            ]
            kernel, bias = stored.pop(
                min(alike, key=lambda index: abs(len(stored[index][0]) - len(layer.weight)))
            )
            kernel, bias = kernel[: len(layer.weight)], bias[: len(layer.weight)]
            layer.weight[: len(kernel)] = kernel
            if layer.bias is not None:
                layer.bias[: len(bias)] = bias
            else:
                gain = _SETTLED_WEIGHT_RMS / kernel.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6)
                layer.weight *= gain[:, None, None, None]
                biases[after] = bias, gain

    def fit_norm(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        bias, gain = biases[norm]
        norm.running_var, norm.running_mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / gain)
        norm.bias.copy_(norm.running_mean / gain + bias)

    hooks = [norm.register_forward_pre_hook(fit_norm) for norm in modules if isinstance(norm, nn.BatchNorm2d)]
    network.eval()(images)
    for hook in hooks:
        hook.remove()
