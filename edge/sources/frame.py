"""What every source of frames provides."""

import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from edge.arrays import Image
from edge.errors import PupildError
from edge.protocol.state import CameraState

NO_PICTURE: Image = np.zeros((0, 0), np.uint8)
"""Stands in for that of a frame which is not wanted, inside a source."""
_MAX_AGE_S = 10.0


class Frame(NamedTuple):
    """One picture. The source never writes to `image` again."""

    image: Image
    seq: int
    """Counts captured frames from 0, so a gap shows a dropped one."""
    time_s: float
    """When it was captured, on the monotonic clock; from `read_video`, its position in the file."""
    may_repeat: bool = False
    """The source shows one picture on purpose, as a still does. From any other, a repeat is a fault."""
    lossy: bool = False
    """It came through a video encoder, after which a repeat is no longer exact."""
    repeated: bool = False
    """From a feed: a file shows its last picture again, which says nothing of the time that has passed."""

    def at(self, seq: int, time_s: float) -> "Frame":
        """The same picture, under another number and time."""
        return Frame(self.image, seq, time_s, self.may_repeat, self.lossy)


def capture_time_s(driver_s: float) -> float:
    """The driver's timestamp, or the present if the driver gives none or keeps another clock."""
    now_s = time.monotonic()
    return driver_s if 0 <= now_s - driver_s < _MAX_AGE_S else now_s


def keep_freed_memory() -> None:
    """glibc hands each large frame back to the kernel, and takes a quarter of the time to fault in the next.

    It keeps blocks up to the largest that it has seen freed, to a limit of 32 MiB. This one is never touched.
    """
    np.empty(31 * 2**20, np.uint8)


class CameraError(PupildError):
    """A failure that is more than a missing camera, which any other exception stands for."""

    def __init__(self, state: CameraState, detail: str) -> None:
        super().__init__(detail)
        self.state = state


class Source(Protocol):
    def frames(self) -> Iterator[Frame]:
        """Open the source and yield each frame as it is captured. Closing the generator releases it.

        After an error, or when the frames end, `Feed` calls this again.
        """
