"""The tuned numbers of the way from a sample to a point. The fit's priors are in `priors`.

A complex number here is a pair: sideways, and up and down. Angles are radians, unless named `_deg`.
"""

from dataclasses import dataclass
from typing import TypeAlias

PerAxis: TypeAlias = complex
Cues: TypeAlias = tuple[float, ...]
"""In the order of `priors.HEAD`."""


@dataclass(frozen=True, slots=True)
class Thresholds:
    # Which eyes to trust
    shut_probability: float = 0.8
    least_confidence: float = 0.6
    most_yaw_deg: float = 45.0
    most_pitch_deg: float = 38.0
    squint_mm: float = 2.0
    """The eyes disagree when one's pupil is this far from where the other's puts it."""
    weak_eye_errors: float = 2.0
    weak_eye_error: float = 0.15
    """An eye is unsure alone if its held-out error is this many times the best, and over this."""
    one_eye_gains: tuple[float, float] = (0.65, 0.4)
    """`auto` goes by one eye when that leaves this share of both eyes' error, or less.
    The second is for when that also means giving up the network."""
    fewest_targets: float = 0.7
    """Eyes that were usable for a smaller share of the targets than this come last."""
    droop_in_one_frame: float = 0.62
    droop: float = 0.8
    droop_over: float = 0.88
    """A lid droops below this share of the gap that the other lid gives it, until it is back to that."""
    droop_least_mm: float = 6.5
    """A narrower gap counts as this wide, since its share is mostly noise."""
    droop_cutoff_hz: float = 2.0
    drowsy: float = 0.82
    drowsy_cutoff_hz: float = 0.01
    """Both lids are sinking below this share of the gap that they have lately had for such a look."""
    lids_per_radian: float = 2.5
    """How fast the log of the gap falls in a look below the lowest target."""
    handover_samples: int = 8

    # The fit
    full_targets: int = 5
    """With fewer, neither the person's habits nor the error can be measured."""
    few_targets_error: PerAxis = 0.03 + 0.05j
    least_errors: tuple[PerAxis, PerAxis] = (0.055 + 0.11j, 0.04 + 0.08j)
    """In screens, with one target and with a few. However well those fit, the eyes' gain is a guess."""
    head_slack: Cues = (0.12, 0.12, 0.12, 0.12, 0.06, 0.09)
    """How far the head may move, beyond its spread in the calibration, and still be nearby."""
    habit_share: float = 0.45
    habit_gain: float = 1.5
    """Habits get this share if they only match the geometry, and more by this gain as they beat it."""
    bend_spreads: float = 3.0
    """The bends level off this many standard deviations of the targets from their middle."""
    network_errors: float = 1.5
    network_error: float = 0.015
    """The network is left out if it makes the error this many times larger, and that much more."""
    stray_misses: float = 4.0
    stray_span: float = 0.6
    """A look is stray when it misses by this many median misses, and this share of the targets' spread."""
    most_stray: float = 0.2
    sitting_offset: PerAxis = 0.03 + 0.07j
    """How far one sitting's directions lie from another's."""
    most_sittings: int = 4
    most_recentres: int = 4
    pooled_errors: float = 3.0
    """Earlier sittings are left out if they make the newest one's error this many times larger."""

    # Places and postures
    place_size: float = 1.35
    place_shift: float = 2.5
    place_return: float = 0.95
    """A face is in place within this factor of a sitting's size, and this many eye distances of its place.
    One that has left must come back to `place_return` of each, so that the state does not flap."""
    place_followed: float = 2.3
    place_jump: float = 0.5
    """A face that was in place, and has been followed with no jump of this size, may go that much farther."""
    posture: Cues = (0.3, 0.2, 0.7, 0.5, 0.18, 0.3)
    """A change of this much makes another posture, with a drift of its own."""
    posture_cutoff_hz: float = 0.5
    posture_every_s: float = 0.2

    # Drift
    drift: PerAxis = 0.04 + 0.075j
    """The usual size of the drift in a new posture."""
    largest_drift: PerAxis = 0.12 + 0.16j
    """And at most this much of a screen, however small or far that is."""
    drift_at_home: float = 0.6
    """And in a calibrated one, as a share of that."""
    drift_shared: float = 0.45
    """The share of its variance that all postures have in common."""
    drift_gain: float = 2.0
    """The usual change of gain, for a drift of one screen."""
    most_drift: float = 2.5
    """In usual sizes."""
    forget_s: float = 3600.0
    restart_s: float = 1200.0
    """What a break of unknown length counts as."""
    most_hits: int = 24
    aim_spread: float = 0.15
    aim_habit: float = 0.12
    """People look this share of a button from its middle: by chance, and by habit."""
    largest_button: float = 0.55
    """A button that is larger on an axis teaches nothing about that axis."""
    outlier_spreads: float = 3.0
    settled_share: float = 0.62
    """The point is settled once the drift is known to this share of its usual size."""
    most_doubt: tuple[float, float] = (4.0, 1.5)
    """In the fit's own errors: before the point has settled, and after."""
    hit_s: float = 0.6
    """A selection teaches the middle of the last look of this length."""

    # Recentring, in screens
    recentre_spreads: float = 3.0
    recentre_at_home: tuple[float, float] = (0.2, 0.3)
    """The least and the most that may be allowed with no change of posture."""
    recentre_per_posture: float = 0.08
    recentre_alone: float = 0.75
    recentre_zone_slack: float = 0.2
    """Of a recentre zone's size: how far outside it the point may be during the look."""

    # No calibration
    guess_error: PerAxis = 0.08 + 0.16j
    guess_network_share: PerAxis = 0.6 + 0.1j

    # Collecting a look
    reaction_s: float = 0.3
    """The eyes may still be on the last target for this long."""
    steady_s: float = 0.6
    glance_s: float = 0.22
    hole_s: float = 0.12
    stare_s: float = 2.5
    """A look of this length is taken even if it seems to be elsewhere."""
    moving_s: float = 6.0
    patience_s: float = 4.0
    longest_s: float = 15.0
    wander: PerAxis = 0.07 + 0.16j
    """How far a steady look strays from its middle."""
    same_look: PerAxis = 0.04 + 0.09j
    """Eyes that have moved by less than this since an earlier target may still be on it."""
    right_way: float = 0.8
    """The angle by which a move of the eyes may differ from the step between two targets."""
    off_target: PerAxis = 0.25 + 0.45j
    nearer_rival: float = 0.4
    """Another look is the likelier if it is nearer the target by this share of `off_target`."""
    look_samples: int = 12
    moving_samples: int = 36
    moving_group: int = 3

    # The verdict
    button_errors: float = 6.0
    """A button this many median errors across holds nine looks in ten, on that axis."""
    fewest_checks: int = 3
    most_buttons: int = 16
    worst_error: float = 0.25
    chance_share: float = 0.6
    least_movement: float = 0.025
    much_loss: float = 0.25
    few_pixels: float = 90.0
    oblique_deg: float = 25.0

    # Head pointing
    head_screens: PerAxis = 1.6 + 2.3j
    """How far a radian of the head's turn moves the point."""
    refining_share: float = 0.6
    neck_eye_distances: float = 1.5
    """From the eyes to what the head turns about."""
    angle_cutoff_hz: float = 0.25
    angle_noise: float = 0.05
    rest_s: float = 1.0
    odd_rest_s: float = 6.0
    usual_rest: PerAxis = 0.17 + 0.4j
    """A steady head is at ease after `rest_s` within this of facing the screen, or else `odd_rest_s`."""
    watching: float = 0.16
    """The eyes are on the screen's middle if they seem this near to it, sideways."""
    rest_wander: float = 0.04
    restless_s: float = 10.0
    absent_s: float = 10.0
    head_error: PerAxis = 0.008 + 0.012j
    jump_errors: float = 3.5
    least_jump: PerAxis = 0.06 + 0.09j
    jump_s: float = 0.1
    landing_s: float = 0.35
    least_shift: PerAxis = 0.03 + 0.045j
    shift_errors: float = 0.7
    shift_per_nudge: float = 0.4
    shift_s: float = 0.35

    # The filter
    rest_cutoff_hz: float = 0.4
    speed_cutoff_hz: float = 1.0
    hz_per_speed_squared: float = 12.0
    """The cutoff rises with the square of the speed, in screens a second, which parts noise from jumps."""
    smoothing_range: float = 36.0
    """The ratio of the cutoffs at `smoothing` 0 and 1."""


THRESHOLDS = Thresholds()
