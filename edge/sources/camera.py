"""What a source offers beside its frames."""

from edge.protocol.messages import Exposure
from edge.sources.pace import Pace

USUAL_FOV_DEG = 62.0


class Camera:
    """The base of the shipped sources. As it stands, it describes any other."""

    fov_deg = USUAL_FOV_DEG
    """The field of view along the frame's longer side."""
    mode = ""
    """What the camera was set to, in a few words, once it is open."""
    exposure_ev = 0.0
    """Stops to add to the automatic exposure. A camera that can do so reads it at each frame."""
    exposure: Exposure | None = None
    """Of the last frame, if the camera says."""
    pace = Pace()
    """A feed puts its own here. The source yields only the frames that it wants."""
    frozen_after_s = 0.5
    """A sensor's noise makes every picture new, so one that stays for this long is a fault."""
    reopens_when_frozen = False
