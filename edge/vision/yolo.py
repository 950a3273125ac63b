"""What the detector's two output grids mean, for training and for inference.

Every output lies in [-1, 1], so that one int8 scale serves all channels. A slot starts with the
box's offset from its cell's centre, its log size and its logit. `default` has one slot per class;
`paper` has the stock three slots, each followed by nine class logits.
"""

import numpy as np

from edge.arrays import Floats

STRIDES = (16, 32)
LOGIT_GAIN = 8.0
SIZE_GAIN = 3.0
BOX_FIELDS = 5
LOGIT = 4


def encode_boxes(xyxy: Floats, cell_xy: Floats, stride: int) -> Floats:
    """The outputs with which the cells at `cell_xy` would describe the boxes."""
    centre = (xyxy[..., :2] + xyxy[..., 2:]) / 2
    size = xyxy[..., 2:] - xyxy[..., :2]
    offset = (centre + 0.5) / stride - 0.5 - cell_xy
    return np.concatenate([offset, np.log(size * (2 / stride)) / SIZE_GAIN], axis=-1)


def decode_boxes(outputs: Floats, cell_xy: Floats, stride: int | Floats) -> Floats:
    """The inverse of `encode_boxes`."""
    centre = (outputs[..., :2] + cell_xy + 0.5) * stride - 0.5
    half = np.exp(outputs[..., 2:4] * SIZE_GAIN) * (stride / 4)
    return np.concatenate([centre - half, centre + half], axis=-1)
