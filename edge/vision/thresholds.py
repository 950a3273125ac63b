"""The tuned constants of finding and following faces. A "size" is the distance between a face's eyes."""

# What counts as a face.
LEAST_SIZE_PX = 16
HELD_SIZE_PX = 13.5
"""A face that is being followed may shrink to this."""
DARK_LEVEL = 20
SURE_CONFIDENCE = 0.9
"""What the detector must give each pupil in a second opinion, or with no refiner."""
PLAIN_EYE_LOGIT = 4.5
"""What one eye must reach when a finer or turned look found the face."""
WEAK_EYE_LOGIT = 1.5
WIDEST_EYE_SIZES = 0.47
"""Beside a weak eye, the other may be no wider than this."""
FACE_SIZES = 1.2
"""Eyes this near to the middle of a known face are that face's."""
REGION_MARGIN = 0.15

# The search. A step is about 4 million instructions: a part of the detector, or one sight of a face.
STEP_S = 1 / 30
MOST_STEPS = 5
"""A frame takes one step for each `STEP_S` since the last, up to this many."""
STEPS_PER_S = 14.0
QUIET_STEPS_PER_S = 1.2
"""Beside the user, while nobody is missing."""
RESERVE_STEPS = 14
"""Saved for a change in a part of the picture that had been still for `STILL_S`."""
STILL_S = 5.0
CHANGE_LEVELS = 12
LEAST_CHANGED_CELLS = 6
CUT_SHARE = 0.5
CUT_MATCH = 0.4
"""A frame is a new photograph if this share of it has changed, or it correlates less with the last."""
WATCH_EVERY_S = 0.06
UNCHANGED_EVERY_S = 20.0
"""The wait between looks at the whole frame while nothing changes. Rarer looks wait longer."""
DETECTOR_LEAST_PX = 14
TILE_OVERLAP_PX = 56
CLOSE_LOOK_SIZES = 3.0
LEADS_TRIED = 6
"""Leads of one look that may prove false before the rest are dropped."""

# Following.
MOST_FACES = 8
OTHERS_EVERY_S = 0.09
PICTURES_EVERY_S = 0.5
COAST_S = 0.4
"""A lost face keeps its track if it is back within this time."""
FORGET_S = 3.0
SHORT_GAP_S = 1.0
"""Nobody leaves and is replaced in less."""
IDENTIFY_S = 0.7
"""How long a face may take to prove that it is someone just lost, before it counts as new."""
WALKED_SIZES = 3.0
WALK_SIZES_PER_S = 6.0
RETURN_RATIO = 1.6
"""How much a face's size may change while it is lost."""

# Likeness, as correlations.
LIKENESS_EVERY_S = 0.35
LIKENESS_VIEWS = 24
NEW_VIEW = 0.9
SAME = 0.81
UNLIKE = 0.62, 0.35
LIKE_POSE_DEG = 5.0, 16.0
"""The bar for `UNLIKE` falls as the head turns from the nearest view. Further off, nothing is said."""
HALF_MARGIN = 0.11
"""Half of a face must match by this much more than the whole."""

# Signs of life.
MOVED_SIZES = 0.03
GLANCED_SIZES = 0.02
NOISE_PX = 0.9
"""No smaller move of the eyes or the pupils counts, however small the face."""
GLANCED_TANGENT = 0.1
"""Of the gaze network's direction, which sees a look up or down better than the pupils do."""
MOVED_FOR_S = 0.6
"""How long the least move must last, unlike a tremble of the camera. A larger one may be briefer."""
LID_LOGIT = 2.0
"""A lid has moved when its log odds of being shut go from below minus this to above it, or back."""
LIFELESS_S = 10.0
LIFELESS_AGAIN_S = 60.0
"""Open eyes that have kept still this long are a picture's after all."""

# Screens.
BEZEL_LEVELS = 25, 45, 70
"""A screen's frame is darker than one of these, and the picture in it or the wall behind is not."""
BEZEL_FILL = 0.92
BEZEL_SURROUND = 0.75
"""Less than this share of what lies just beyond it is dark, or it is a lit patch in a dark room."""
BEZEL_MOVED_SIZES = 0.12
LARGEST_ON_SCREEN = 0.15
"""Of the frame's shorter side."""
