"""Every number by which the device selects, with its evidence.

"Real" is the footage of `bench selection`, and "rendered" its rendered person.
"""

# Frames

FRAME_GAP_S = 0.4
"""A longer wait for a frame ends what was under way. One dropped frame at 6 FPS does not."""
LATE_PERIODS = 1.25
LATE_S = 0.07
"""A frame counts for at most this many usual periods, or this long: two frames at 30 FPS."""
SLOWEST_PERIOD_S = 0.6
"""Any slower, and two blinks in two frames would pass for a closure."""

# The lids. A gap is a share of the gap just before.

SEEN = 0.6
"""An eye's least `confidence`. The tracker gives under 0.5 behind glare, blur or a hand."""
TURNED_DEG = 45.0
"""Past this yaw, the nose begins to hide an eye."""
MEMORY_S = 3.0
EXPECTED_SHARE = 0.4
"""An eye is missed if it was seen for this share of about the last `MEMORY_S`. Rubbing it takes 1 to 2 s."""
USUAL_GAP_HZ = 0.5
"""The gap before is followed this fast, so that a look at the bottom row has a point within 0.2 s."""
DIP = 0.83
RECOVERED = 0.8
"""A dip that comes straight back is a blink. Most real blinks are never seen shut below 20 FPS."""
LOW = 0.65
"""Lower lids give no point. In a real wink the other eye keeps 0.75 or more."""
FALLEN = 0.5
MAYBE_SHUT = 0.05
"""A lid below `FALLEN` is down with this `closed_probability`. Real shut lids read 0.2 to 0.4."""
SURELY_SHUT = 0.8
"""A fallen lid is seen shut with this. Real closures read over 0.9, and a rendered squint 0.76."""
FLAT = 0.33
FLAT_SHUT = 0.15
"""A lid below `FLAT` needs only this, as behind real glasses. A rendered look far down keeps 0.37."""
SEALED_GAP = 0.1
"""Of the eye's width. A narrow eye cannot fall by half, so this gap will do: real shut lids read 0.085."""

# A closure

EDGE_S = 0.085
"""The lids moved halfway between two frames, but a closure gains at most half a 6 FPS frame at each end."""
DROPOUT_S = 0.11
"""It survives this long unseen: one frame at 10 FPS."""
REOPEN_S = 0.12
"""It has ended once the eyes stay open this long. Real closures in a row are 0.14 s or more apart."""
SHUT_SHARE = 0.75
"""The eyes are seen shut for this share of it. Real ones reach 0.89, and fluttering lids 0.6."""
FALL_S = 0.2
FALL_SHARE = 0.72
"""This share of the lids' fall takes `FALL_S`. Real ones reach 0.88, and lids that sink in 0.6 s 0.6."""
LEVEL_S = 0.15
LEVEL_SHARE = 0.04
"""The fall began where the lids last sank by less than this share in this long, as on the bottom row."""
HEAD_DEG = 6.0
"""The head moves less than this. Real closures reach 5°, and real looks far down start at 8°."""
DEG_PER_EYE_WIDTH = 15.0
"""A shift of the head counts as a turn: an eye is 26 mm wide, and 100 mm from the neck."""
RESTLESS_MEMORIES_S = 3.0, 15.0
RESTLESS_TIMES = 2.5
"""A head that is never still may move this many times its least move in a tenth of either time. The first
finds a tremor, and the second a sway. Lively real talkers earn under 5°."""
AWAKE_S = 2.0
"""After sleep, the eyes are open this long before anything selects. A sleeper's stir is shorter."""

# Gestures

SERIES_S = 0.6, 2.5
"""A closure of a call or a claim. Even of slow blinks, with a median of 0.4 s, only 9% are as long."""
HOLD_PAST_S = 0.5, 3.5
"""A hold is this much longer than the longest closure: 3 to 6 s, around a slow count of four."""
PAUSE_S = 2.0
"""Closures are in a row if the eyes are open for less than this between them."""
CALLING_S = 0.9
"""No dwell finishes once a row's closures add up to this, which 0.4% of those slow blinks reach alone."""
HOLDS = 3
CLAIM_CLOSURES = 3
CHECK_BLINKS = 3
CHECK_PAUSE_S = 0.7
"""Between the quick blinks that ask for a check. Real dots of Morse code are 0.3 s apart."""

# Showing how one closes one's eyes

SHOWN_LEAST_S = 0.35
"""A shorter closure cannot be told from a blink. The real short ones reach 0.3 s."""
SHOWN_LEAST_OPENNESS = 0.2
"""An eye with less is shut already, as under a drooping lid."""
SHOWN_DEPTH = 0.7
"""An eye that falls below this share of its `openness` may be closing. Noise moves it by a twentieth."""
SHOWN_SHORTEST = 0.75
SHOWN_LONGEST = 1.5
"""Later closures may be this much shorter or longer. One person's real ones vary by 1.5."""
SHOWN_HEAD = 2.0
"""And their head may move this much more. One person's real nods run from 6° to 11°."""

# The gaze. Distances are shares of the screen, and an error is `Aim.error`.

SETTLE_S = 0.1
"""The gaze has entered or left a zone after this long. Falling lids drag the point for less."""
GRACE_S = 0.7
"""A dwell survives a slow blink, or any other doubt, of this length."""
EXCURSION_S = 0.4
"""The gaze has left once it is seen elsewhere for this long. An involuntary jerk and back takes 0.3 s."""
MOST_AWAY = 0.6
"""A dwell starts again once its excursions add up to this share of its time, as in comparing two buttons."""
GLANCE_MEMORY_S = 4.0
"""With `cumulative_dwell`, glances add up while they are this close."""
LEAST_GLANCE_S = 0.3
SWING_S = 0.55
"""A glance lasts a fixation's time, in pieces no further apart than half the swing of a 1 Hz tremor."""
PROGRESS_STEPS = 10
BORDER_ERRORS = 0.5
BORDER_SHARE = 0.15
UNCHECKED_BORDER_SHARE = 0.3
"""A point is unsure this many errors from a border, up to these shares of the zone: its middle selects."""
COLUMN_ERRORS = 1.0
COLUMN_SHARE = 0.35
"""The same for a guess on columns. None of 660 real looks then takes the wrong one."""
SPOT_ERRORS = 1.5
SPOT = 0.025, 0.12
"""Half the size of a dwell in an `anywhere` zone, within these bounds. A button of the grid is 6 errors."""
LANDING_S = 0.25
"""How long the filtered point takes to show where a person was already looking."""
STARE_S = 3.0
"""Where the eyes happen to fall on arriving or waking takes no dwell for this long."""
LONG_DOUBT_S = 4.0
"""Eyes that were unsure for longer may be a sleeper's, half open."""

# Zones

INSETS = 0.005, 0.03, 0.06, 0.1
"""A point past the screen's edge is tried this far inside it, since buttons stop short of the edge."""
REACH_ERRORS = 2.0
REACH = 0.14, 0.25
"""It counts from this many errors past the edge, within these bounds. Many real looks land there."""
GUESS_REACH = 0.25 + 0.6j
"""The same for a guess, which on real faces is far worse up and down."""
NEAR_MISS = 0.3 + 0.3j
"""A point that is out of reach, but within this, may have drifted off the screen."""
MOST_COLUMNS = 3
LEAST_COLUMN = 0.2 + 0.6j
"""The zones that a guess can tell apart."""

# `state.blocked`

TELL_S = 0.45
"""A passing reason is told once it has lasted this long, which a blink does not."""
CLEAR_S = 0.15
LINGER_S = 2.0
"""Why a closure did not select is told for this long, since the eyes were shut at the time."""
