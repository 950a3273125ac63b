"""The building blocks of every network."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Int8Conv2d(nn.Conv2d):
    """Trains on its weights as int8 will round them, so that the export changes little."""

    def forward(self, features: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if self.training:
            with torch.no_grad():
                step = weight.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-9) / 127
                rounding = (weight / step).round() * step - weight
            weight = weight + rounding
        return functional.conv2d(features, weight, self.bias, self.stride, self.padding)


class Blocks(nn.Module):
    """A grey picture as square blocks of pixels. `Network` does this outside the exported model."""

    def __init__(self, side: int, border: int = 0) -> None:
        super().__init__()
        self.side, self.border = side, border

    def forward(self, image: Tensor) -> Tensor:
        image = functional.pad(image[:, 0], [self.border] * 4) if self.border else image[:, 0]
        blocks = image.unfold(1, self.side, self.side).unfold(2, self.side, self.side)
        return blocks.flatten(3).permute(0, 3, 1, 2)


class Lift(nn.ConvTranspose2d):
    """A 3×3 transposed convolution at a stride of 2. It trains as two products, which is far quicker."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, 2)

    def forward(self, features: Tensor, output_size: list[int] | None = None) -> Tensor:
        if not self.training:
            return super().forward(features)
        count, _, rows, columns = features.shape
        size, taps = (2 * rows + 1, 2 * columns + 1), 9 * rows * columns
        with torch.autocast("cpu", enabled=False):
            places = functional.fold(torch.eye(taps).view(taps, -1, 9).transpose(1, 2), size, 3, stride=2)
        spread = features.permute(0, 2, 3, 1) @ self.weight.permute(0, 2, 3, 1).flatten(1)
        lifted = places.flatten(1).T @ spread.view(count, taps, -1)
        assert self.bias is not None
        return (lifted + self.bias.to(lifted.dtype)).view(count, *size, -1).permute(0, 3, 1, 2)


class Mean(nn.Module):
    """Over all the cells. It exports as convolutions, as a pooling would keep its input's coarse steps."""

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            return features.mean((2, 3), keepdim=True)
        _, channels, rows, columns = features.shape
        for shape in ((rows, 1), (1, columns)):
            weight = torch.full((channels, 1, *shape), 1 / max(shape))
            features = functional.conv2d(features, weight, groups=channels)
        return features


def conv(
    inputs: int, outputs: int, kernel: int | tuple[int, int] = 3, stride: int = 1, *, capped: bool = False
) -> nn.Sequential:
    """Convolution, batch norm and ReLU, which export as one int8 operator. Only `kernel=3` is padded.

    A cap keeps rare large values from coarsening int8's steps.
    """
    return nn.Sequential(
        Int8Conv2d(inputs, outputs, kernel, stride, int(kernel == 3), bias=False),
        nn.BatchNorm2d(outputs),
        (nn.ReLU6 if capped else nn.ReLU)(inplace=True),
    )


def stem(outputs: int) -> tuple[nn.Module, nn.Module]:
    """A 4×4 convolution of a grey picture at a stride of 2, as a 2×2 one of its blocks."""
    return Blocks(2, border=1), conv(4, outputs, 2)
