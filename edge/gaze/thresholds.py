"""The tuned numbers of the way from a sample to a point.

A complex number here is a pair: sideways, and up and down. It is in screens unless it says radians.
"Measured" means on the real faces of `bench gaze`.
"""

from dataclasses import dataclass
from typing import TypeAlias

PerAxis: TypeAlias = complex
Cues: TypeAlias = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Thresholds:
    # Which eyes to trust
    shut_probability: float = 0.8
    least_confidence: float = 0.6
    most_turn_deg: PerAxis = 45 + 38j
    squint_mm: float = 2.0
    """The eyes disagree when one pupil is this far from where the other puts it."""
    one_eye_gain: float = 0.4
    """`auto` goes by one eye when that leaves this share of both eyes' error, or less."""
    droop: float = 0.8
    """A lid droops, or both sink, below this share of the gap that is usual for such a look."""
    least_gap_mm: float = 6.5
    """A narrower gap counts as this wide, since its share is mostly noise."""
    lids_per_radian: float = 2.5
    """How fast the log of the gap falls in a look below the lowest target."""
    tiring_hz: float = 0.01
    """Lids that stay low become the usual ones at this rate."""
    unlike_mm: float = 1.5
    unlike_light: float = 2.0
    """Eyes are unlike the calibrated ones when their outline is this far, or their light this many times,
    beyond all that the sittings saw."""

    # The fit. Its priors are in `priors`.
    full_targets: int = 5
    """With fewer, neither the person's habits nor the error can be measured."""
    one_target_error: PerAxis = 0.06 + 0.18j
    """It falls with the root of their number."""
    habit_reach: float = 0.25
    """Habits hold for this share of a posture beyond the calibration's own head movement."""
    stray_misses: float = 4.0
    """A look is stray when it misses by this many median misses, and by over half the targets' spread."""
    most_sittings: int = 4
    """Of calibrations, and again of checks."""

    # Places and postures
    place_size: float = 1.35
    place_shift: float = 2.5
    """A face is in place within this factor of a sitting's size, and this many eye distances of its place."""
    place_followed: float = 2.3
    """One that was followed all the way may go this many times as far."""
    posture: Cues = (0.3, 0.2, 0.7, 0.5, 0.18, 0.3)
    """One posture's worth of each of `posture.head_cues`. Real sittings lie about one apart."""
    new_posture: float = 2.0
    """This far from the last check, another is due, and each keeps its own correction."""
    lasting_s: float = 3.0
    """A new posture, or unlike eyes, must last this long."""

    # The check
    sitting_offset: PerAxis = 0.05 + 0.1j
    sitting_gain: PerAxis = 0.06 + 0.14j
    """How far one sitting's points lie from another's. Measured."""
    step_gains: tuple[PerAxis, PerAxis] = (0.5 + 0.4j, 2 + 2j)
    """The least and the most of the step between two targets that the point may make. Measured."""
    step_slack: PerAxis = 0.29 + 0.38j
    """How far a third look may lie from its place between those two, as a share of their step."""
    least_correlation: float = 0.65
    """The eyes move along an axis if the held-out points go with the targets this closely."""
    one_look_reach: float = 1 / 3
    """In a known posture, one look moves the point no farther than this. A check may."""

    # Drift
    drift_share: float = 0.6
    """Within a sitting, as a share of `sitting_offset` and `sitting_gain`."""
    forget_s: float = 3600.0
    restart_s: float = 1200.0
    """What a break of unknown length counts as."""
    most_hits: int = 24
    aim_spread: float = 0.13
    """People look this share of a button from its middle by chance, and as much again by habit."""
    hit_s: float = 0.6
    """A selection teaches the middle of the last look of this length."""

    # No calibration
    guess_error: PerAxis = 0.08 + 0.16j
    """In radians."""
    guess_network_share: PerAxis = 0.6 + 0.1j

    # Collecting a look
    reaction_s: float = 0.3
    steady_s: float = 0.6
    glance_s: float = 0.22
    stare_s: float = 2.5
    """A look of this length is taken even if it seems to be elsewhere."""
    moving_s: float = 6.0
    patience_s: float = 4.0
    same_look: PerAxis = 0.04 + 0.09j
    """In radians. Two looks that are closer may be at one place."""

    # The verdict
    later_error: PerAxis = 0.038 + 0.054j
    """What another day adds to the median error, after a check. Measured."""
    button_errors: float = 6.0
    """A button this many median errors across holds 19 looks in 20, on that axis."""
    worst_error: float = 0.2

    # Head pointing
    head_screens: PerAxis = 1.6 + 2.3j
    """How far a radian of the head's turn moves the point."""
    head_error: PerAxis = 0.008 + 0.012j
    neck_eye_distances: float = 1.5
    """From the eyes to what the head turns about."""
    angle_cutoff_hz: float = 0.25
    angle_noise: float = 0.04
    """In radians. A head that stays within it is still."""
    least_jump: PerAxis = 0.06 + 0.09j
    """With `gaze+head`, a longer move of the eyes takes the point along at once."""
    landing_s: float = 0.35

    # The filter
    rest_cutoff_hz: float = 0.4
    speed_cutoff_hz: float = 1.0
    hz_per_speed_squared: float = 12.0
    """The cutoff rises with the square of the speed, in screens a second, which parts noise from jumps."""
    smoothing_range: float = 36.0
    """The ratio of the cutoffs at `smoothing` 0 and 1."""


THRESHOLDS = Thresholds()
