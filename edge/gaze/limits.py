"""The thresholds that decide events and keep selecting safe. Distances are shares of the screen."""

FRAME_GAP_S = 0.4
"""A longer wait for a frame resets every timer. One dropped frame at 6 FPS does not."""

ARRIVE_S = 0.3
DEPART_S = 2.0
ATTEND_S = 0.3
LOOK_AWAY_S = 0.7
EDGE_REACH = 0.1 + 0.1j
"""How far beyond the screen's sides, and its top and bottom, a point still counts as on it."""
COARSE_EDGE_REACH = 0.25 + 0.6j
"""The same without a calibration."""

SETTLE_S = 0.1
"""The gaze has entered or left a zone after this long."""
FIXATION_S = 0.25
FIXATION_RADIUS = 0.06

GRACE_S = 0.7
"""A dwell survives a blink, or any other doubt, of this length."""
EXCURSION_S = 0.4
"""The gaze has left a zone, for dwelling, once it is seen elsewhere for longer than this."""
MOST_AWAY = 0.6
"""A dwell starts again once its excursions add up to this share of its time."""
PROGRESS_STEPS = 10
BORDER_ERRORS = 0.5
BORDER_SHARE = 0.15
"""A point is unsure this many held-out errors from its zone's border, up to this share of the zone."""
ANCHOR_S = 0.25
MOVED = 0.1
MOVED_S = 0.2
"""After a reset the gaze is noted for `ANCHOR_S`, and must then stay `MOVED` from there for `MOVED_S`."""

REOPEN_S = 0.12
"""Eyes have reopened when they stay open this long, so that a flutter does not end a closure."""
STEADY_S = 0.25
"""An eye must have been open this long for its closure to select."""
AWAKE_S = 2.0
"""And the eyes this long, after a closure that was too long to select."""
SHUT_SHARE = 0.7
"""The eyes must be fully shut for this share of a closure for it to select."""
DIP = 0.8
DEEP_DIP = 0.65
DIP_EACH = 0.9
DIP_CUTOFF_HZ = 0.5
"""Lids may be in mid-blink below `DIP` of their recent gap, and give no gaze below `DEEP_DIP`.
Each must be below `DIP_EACH`."""
RECOVERED = 0.8
"""Lids that never shut have blinked if they come back to this share of their gap, unlike a look down."""
FALLEN = 0.5
MAYBE_SHUT = 0.25
"""With every lid below `FALLEN` of its gap, both eyes are closed if one is this likely to be."""
LEAST_GAP = 0.1
"""Of the eye's width. A narrower gap is too noisy to measure a dip against."""

NOD_DEG = 15.0
SINK = 0.13
SWAY = 0.3
"""A closure selects nothing if the head turns, sinks or otherwise shifts this far, in eye distances."""
POSE_CUTOFF_HZ = 0.15
HABIT_CUTOFF_HZ = 0.01
RESTLESS_ALLOWANCE = 3.0
"""Or this many times its usual sway, if that is more."""

MOST_YAW_DEG = 45.0
MOST_PITCH_DEG = 38.0
LEAST_CONFIDENCE = 0.6
"""Past any of these three, an eye is not seen well enough to select with."""
SQUINT_MM = 2.0
"""The eyes disagree when one's pupil is this far from where the other's puts it."""
WEAK_EYE_ERRORS = 2.0
WEAK_EYE_ERROR = 0.15
"""An eye cannot dwell alone if its held-out error is this many times the best, and over this."""

PLACE_SIZE = 1.35
PLACE_SHIFT = 2.5
PLACE_RETURN = 0.95
"""A face selects only within this factor of the calibrated size, and this many eye distances of its place.
One that has left must come back to `PLACE_RETURN` of each, so that the state does not flap."""
