"""What a live camera offers beside its frames."""

from edge.protocol.messages import Exposure

USUAL_FOV_DEG = 62.0


class Camera:
    """The base of the live sources. As it stands, it describes a source that is no camera."""

    fov_deg = USUAL_FOV_DEG
    """The field of view along the frame's longer side."""
    mode = ""
    """What the camera was set to, in a few words, once it is open."""
    exposure_ev = 0.0
    """Stops to add to the automatic exposure. A camera that can do so reads it at each frame."""
    exposure: Exposure | None = None
    """Of the last frame, if the camera says."""
    frozen_after_s = 0.5
    """A sensor's noise makes every picture new, so one that stays for this long is a fault."""
    reopens_when_frozen = False
