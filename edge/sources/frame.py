"""What every source of frames provides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from edge.arrays import Image
from edge.errors import PupildError

CameraState: TypeAlias = Literal["ok", "missing", "busy", "hung"]


@dataclass(frozen=True, slots=True)
class Frame:
    """One picture. The source never writes to `image` again."""

    image: Image
    seq: int
    """Counts captured frames from 0, so a gap shows a dropped one."""
    time_s: float
    """When it was captured, on the monotonic clock; from `read_video`, its position in the file."""


class CameraBusyError(PupildError):
    """Another program holds the camera."""


class Source(Protocol):
    def frames(self) -> Iterator[Frame]:
        """Open the source and yield each frame as it is captured. Closing the generator releases it.

        After an error, or when the frames end, `Feed` calls this again.
        """
