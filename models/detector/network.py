"""tinyYOLOv3: thirteen convolutions and two output scales, at any width."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from edge.vision.yolo import LOGIT
from models.layers import conv, stem


class TinyYolo(nn.Module):
    """`trunk` and `neck` are the widths of its 7 and 4 hidden convolutions.

    With `strided`, the first two convolutions take over their poolings' stride, which saves the
    slowest work, that at full resolution.
    """

    def __init__(
        self, trunk: Sequence[int], neck: Sequence[int], slots: int, fields: int, *, strided: bool
    ) -> None:
        super().__init__()
        a, b, c, d, e, f, g = trunk
        squeezed, coarse, lateral, fine = neck
        pool = nn.MaxPool2d(2)
        first = [*stem(a), conv(a, b, 3, 2)] if strided else [conv(1, a), pool, conv(a, b), pool]
        self.early = nn.Sequential(*first, conv(b, c), pool, conv(c, d), pool, conv(d, e))
        self.late = nn.Sequential(
            pool, conv(e, f), nn.ZeroPad2d((0, 1, 0, 1)), nn.MaxPool2d(2, 1), conv(f, g), conv(g, squeezed, 1)
        )
        self.lateral = nn.Sequential(conv(squeezed, lateral, 1), nn.Upsample(scale_factor=2))
        self.fine = nn.Sequential(conv(lateral + e, fine), _head(fine, slots, fields))
        self.coarse = nn.Sequential(conv(squeezed, coarse), _head(coarse, slots, fields))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        early = self.early(image)
        late = self.late(early)
        return self.fine(torch.cat([self.lateral(late), early], 1)), self.coarse(late)


def _head(inputs: int, slots: int, fields: int) -> nn.Conv2d:
    head = nn.Conv2d(inputs, slots * fields, 1)
    assert head.bias is not None
    head.weight.data *= 0.1
    head.bias.data.zero_().view(slots, fields)[:, LOGIT] = -0.5
    return head
