"""The Mini U-Net: three encoder blocks, a bottleneck and a decoder with skips."""

import copy

import torch
from torch import Tensor, nn

from edge.vision.refiner import CELLS, CROP_WH, FLAGS, LANDMARKS, LOGIT_GAIN, OFFSET_GAIN_PX
from models.layers import conv, stem

CELL_CENTRES = torch.from_numpy(CELLS).float()


class MiniUNet(nn.Module):
    """The decoder stops at a quarter of the crop's resolution, where offsets take over."""

    def __init__(
        self, widths: tuple[int, int, int, int] = (16, 32, 48, 64), landmarks: int = LANDMARKS
    ) -> None:
        super().__init__()
        a, b, c, d = widths
        self.down_quarter = nn.Sequential(*stem(a), conv(a, a), conv(a, b, 3, 2), conv(b, b))
        self.down_eighth = nn.Sequential(conv(b, c, 3, 2), conv(c, c))
        self.bottleneck = nn.Sequential(conv(c, d, 3, 2), conv(d, d))
        self.lift_eighth, self.up_eighth = nn.ConvTranspose2d(d, c, 2, 2), conv(c, c)
        self.lift_quarter, self.up_quarter = nn.ConvTranspose2d(c, b, 2, 2), conv(b, b)
        self.maps = nn.Conv2d(b, 3 * landmarks, 1)
        self.flags = nn.Sequential(
            conv(d, d),
            nn.Conv2d(d, d, (CROP_WH[1] // 16, CROP_WH[0] // 16)),
            nn.ReLU(),
            nn.Conv2d(d, FLAGS, 1),
        )
        self.maps.weight.data *= 0.2
        self._branched = False

    def branch_flags(self) -> nn.Module:
        """Give the flags a bottleneck of their own, and return all that is then theirs alone."""
        self.flags, self._branched = nn.Sequential(copy.deepcopy(self.bottleneck), self.flags), True
        return self.flags

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        quarter = self.down_quarter(crop)
        eighth = self.down_eighth(quarter)
        bottom = self.bottleneck(eighth)
        lifted = self.up_eighth(eighth + self.lift_eighth(bottom))
        maps = self.maps(self.up_quarter(quarter + self.lift_quarter(lifted)))
        return maps, self.flags(eighth if self._branched else bottom)


def landmarks(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What `Refiner` makes of the maps; then each cell's log weight, and its vote."""
    maps = maps.flatten(2).clamp(-1, 1)
    log_weights = (maps[:, :LANDMARKS] * LOGIT_GAIN).log_softmax(2)
    offsets = maps[:, LANDMARKS:].reshape(len(maps), LANDMARKS, 2, -1).transpose(2, 3)
    votes = offsets * OFFSET_GAIN_PX + CELL_CENTRES
    return (log_weights.exp()[..., None] * votes).sum(2), log_weights, votes
