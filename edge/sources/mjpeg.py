"""A webcam's JPEG frames: padded ones are decoded quietly, and those with a hole are not."""

import math
import re

import numpy as np
import simplejpeg

from edge.arrays import Image

_PADDING = re.compile(r"data: (?:[0-9]|1[0-5]) extraneous bytes")
"""Logitech's cameras put a few bytes before each marker. A lost USB packet leaves more, or too few."""
_RESTART, _END = 0xD0, 0xD9
_SCAN, _RESTART_INTERVAL = b"\xff\xda", b"\xff\xdd\0\4"
_BLOCK_WH = {"420": (16, 16), "422": (16, 8), "440": (8, 16), "411": (32, 8)}


def decode(jpeg: bytes) -> Image | None:
    """The luma, or None for a frame that was damaged on the cable."""
    try:
        try:
            return _luma(jpeg, strict=True)
        except ValueError as error:
            # libjpeg names only the first flaw, so past padding a hole shows only in the markers.
            if _PADDING.search(str(error)) and _has_every_marker(jpeg):
                return _luma(jpeg, strict=False)
            raise
    except ValueError:
        return None


def _luma(jpeg: bytes, *, strict: bool) -> Image:
    return np.asarray(simplejpeg.decode_jpeg(jpeg, "GRAY", strict=strict)[..., 0], np.uint8)


def _has_every_marker(jpeg: bytes) -> bool:
    """Whether the scan has its end, and as many restart markers as the header calls for."""
    header, _, scan = jpeg.partition(_SCAN)
    height, width, _, subsampling = simplejpeg.decode_jpeg_header(jpeg, strict=False)
    across, down = _BLOCK_WH.get(subsampling, (8, 8))
    blocks = math.ceil(width / across) * math.ceil(height / down)
    interval = int.from_bytes(header.partition(_RESTART_INTERVAL)[2][:2]) or blocks
    data = np.frombuffer(scan, np.uint8)
    markers = data[1:][data[:-1] == 0xFF]
    return _END in markers and bool(np.sum(markers >> 3 == _RESTART >> 3) >= (blocks - 1) // interval)
