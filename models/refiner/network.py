"""The Mini U-Net. It learns together with the gaze network, which reads its features."""

from functools import partial

import torch
from torch import Tensor, nn

from edge.vision.follower import SEEN_LOGIT
from edge.vision.network import STEP
from edge.vision.refiner import (
    CELL_PX,
    CROP_WH,
    FEATURES,
    FLAGS,
    LANDMARKS,
    LOGIT_GAIN,
    OFFSET_GAIN_PX,
    cell_centres,
)
from models.gaze.network import GazeNet, front
from models.layers import Lift, Mean, conv

CELL_CENTRES = torch.from_numpy(cell_centres(5, 7, CELL_PX)).float()

_conv = partial(conv, capped=True)


class MiniUNet(nn.Module):
    """The decoder stops at an eighth of the crop's resolution, where offsets take over.

    Its widths are multiples of 16, which the Cortex-A72's int8 kernel takes in the fewest instructions.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(*front())
        self.bottleneck = nn.Sequential(_conv(48, 64, (3, 3), 2), _conv(64, 96))
        self.lift, self.up = Lift(96, 48), _conv(48, 48)
        self.maps = nn.Conv2d(48, 3 * LANDMARKS, 1)
        self.maps.weight.data *= 0.2
        # A mean over the cells hardly depends on where the eye lies in the crop.
        self.mean = nn.Sequential(_conv(48, 96, 1), Mean(), _conv(96, 96, 1))
        self.whole = _conv(96, 96, (2, 3))
        self.summary = nn.Sequential(_conv(96, 96, 1), nn.Conv2d(96, FLAGS + FEATURES, 1))

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        eighth = self.down(crop)
        bottom = self.bottleneck(eighth)
        up = self.up(eighth + self.lift(bottom))
        return self.maps(up), self.summary(self.mean(up) + self.whole(bottom))


class EyeNets(nn.Module):
    """Its input has a face's two crops and its strip, one above the other."""

    def __init__(self) -> None:
        super().__init__()
        self.refiner, self.gaze = MiniUNet(), GazeNet()

    def forward(self, faces: Tensor) -> tuple[Tensor, ...]:
        crops, strips = split(faces)
        maps, summary = self.refiner(crops)
        return maps, summary, *self.gaze(strips, features(summary))


def split(faces: Tensor) -> tuple[Tensor, Tensor]:
    width, height = CROP_WH
    return faces[:, :, : 2 * height].reshape(-1, 1, height, width), faces[:, :, 2 * height :]


def features(summary: Tensor) -> Tensor:
    """As the gaze network is given them: in int8's steps, and zeros for an eye that is not seen."""
    exact = summary[:, FLAGS:].float().clamp(-1, 1)
    rounded = exact + ((exact / STEP).round() * STEP - exact).detach()
    return (rounded * (summary[:, :1] * LOGIT_GAIN > SEEN_LOGIT)).reshape(-1, 2 * FEATURES, 1, 1)


def landmarks(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What `Refiner` makes of the maps; then each cell's log weight, and its vote. x and y precede cells."""
    maps = maps.flatten(2).clamp(-1, 1).contiguous()
    log_weights = (maps[:, :LANDMARKS] * LOGIT_GAIN).log_softmax(2)
    votes = maps[:, LANDMARKS:].reshape(len(maps), LANDMARKS, 2, -1) * OFFSET_GAIN_PX + CELL_CENTRES.T
    return (log_weights.exp()[:, :, None] * votes).sum(3), log_weights, votes
