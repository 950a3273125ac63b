"""A camera's JPEG frames. An untidy one is decoded, and one with a damaged picture is not."""

import math
import re
import time

import numpy as np
import simplejpeg

from edge.arrays import Image
from edge.errors import PupildError
from edge.sources.video import check_size

START, END = b"\xff\xd8", b"\xff\xd9"
GIVE_UP_S = 2.0
"""With nothing but damaged frames for this long, the camera's state says so."""
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_PROGRESSIVE, _SCAN, _RESTART_INTERVAL, _FIRST_NOTE, _ADOBE = 0xC2, 0xDA, 0xDD, 0xE0, 0xEE
_WHOLE_SPECTRUM = b"\0\x3f\0"
_SPARE = re.compile(r"(\d+) extraneous bytes before marker 0x(..)")
_FEW_BYTES = 16
"""Logitech's cameras put fewer than this before each marker. A lost or doubled USB packet is far larger."""
_MEMORY_FRAMES = 300
_BLOCK_WH = {"420": (16, 16), "422": (16, 8), "440": (8, 16), "411": (32, 8)}


def read_header(jpeg: bytes | bytearray, start: int = 0) -> tuple[list[bytes], int]:
    """The segments that decoding needs, and where the picture's data starts: 0 if the header is cut short."""
    segments, end = [], start
    while (found := _SEGMENT.search(jpeg, end)) and (end := found.start(2) + _size(found)) <= len(jpeg):
        kind = found[1][0]
        if kind < _FIRST_NOTE or kind == _ADOBE:
            segments.append(bytes(jpeg[found.start() : end]))
        if kind == _SCAN:
            return segments, end
    return segments, 0


def _size(segment: re.Match[bytes]) -> int:
    return max(2, int.from_bytes(segment[2]))


class Decoder:
    """One camera's. libjpeg names only a frame's first flaw, so a header's harmless ones are mended first.

    Spare bytes in the picture's data may be padding, or what is left after damage made the picture end early.
    They are padding if they are few, or zeros, or if this camera sends them in most frames.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._padded = 0
        """Of the latest frames, how many more had spare bytes than had none."""
        self._failing_since_s = math.inf

    def decode(self, jpeg: bytes) -> Image | None:
        """The luma, or None for a frame that was damaged on the way."""
        try:
            image = self._decode(jpeg)
        except ValueError as error:
            self._failing_since_s = min(self._failing_since_s, now_s := time.monotonic())
            if now_s - self._failing_since_s < GIVE_UP_S:
                return None
            self._failing_since_s = math.inf
            raise PupildError(f"{self._name}: every picture is damaged ({error}); check the cable") from None
        self._failing_since_s = math.inf
        return image

    def _decode(self, jpeg: bytes) -> Image:
        segments, data_start = read_header(jpeg)
        if not (data_start and jpeg.startswith(START)):
            raise ValueError("not a whole JPEG")
        kinds = {segment[1]: segment for segment in segments}
        if _PROGRESSIVE not in kinds:
            segments[-1] = segments[-1][: -len(_WHOLE_SPECTRUM)] + _WHOLE_SPECTRUM
        data = jpeg[data_start:]
        tidy = b"".join([START, *segments, data])
        height, width, _, subsampling = simplejpeg.decode_jpeg_header(tidy)
        check_size(width, height, self._name)
        image = np.empty((height, width), np.uint8)
        try:
            simplejpeg.decode_jpeg(tidy, "GRAY", buffer=image, strict=True)
            self._padded = max(self._padded - 1, -_MEMORY_FRAMES)
        except ValueError as error:
            if not (spare := _SPARE.search(str(error))):
                raise
            self._padded = min(self._padded + 1, _MEMORY_FRAMES)
            count, at_end = int(spare[1]), spare[2] == END[1:].hex()
            if not (count < _FEW_BYTES or self._padded > 0 or (at_end and bytes(count) + END in data)):
                raise
            if not at_end:  # The decoder stopped partway, and what follows is unchecked.
                across, down = _BLOCK_WH.get(subsampling, (8, 8))
                blocks = math.ceil(width / across) * math.ceil(height / down)
                interval = int.from_bytes(kinds.get(_RESTART_INTERVAL, b"")[4:]) or blocks
                if END not in data or _count_restarts(data) != (blocks - 1) // interval:
                    raise ValueError("part of its data is missing") from None
                simplejpeg.decode_jpeg(tidy, "GRAY", buffer=image, strict=False)
        return image


def _count_restarts(data: bytes) -> int:
    """The markers 0xD0 to 0xD7, which divide a picture into strips."""
    array = np.frombuffer(data, np.uint8, data.index(END))
    return int(np.count_nonzero(array[1:][array[:-1] == 0xFF] >> 3 == 0xD0 >> 3))
