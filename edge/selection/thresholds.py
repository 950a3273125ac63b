"""The tuned constants of selecting. Distances are shares of the screen unless they say otherwise."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    # Frames
    frame_gap_s: float = 0.4
    """A longer wait for a frame ends what was under way. One dropped frame at 6 FPS does not."""
    late_periods: float = 1.25
    late_s: float = 0.07
    """A frame adds at most this many of the camera's usual periods to a selection, or this long if more."""
    slowest_period_s: float = 0.6

    # Eyes
    seen_confidence: float = 0.6
    memory_s: float = 3.0
    expected_share: float = 0.4
    """An eye is missed if it was seen for this share of about the last `memory_s`."""
    dip: float = 0.83
    deep_dip: float = 0.65
    dip_each: float = 0.92
    dip_cutoff_hz: float = 0.5
    """Lids may be in mid-blink below `dip` of their recent gap, and give no gaze below `deep_dip`.
    Each must be below `dip_each`."""
    recovered: float = 0.8
    """Lids that never shut have blinked if they come back to this share of their gap, unlike a look down."""
    fallen: float = 0.42
    maybe_shut: float = 0.05
    plain_confidence: float = 0.95
    """With every eye plainly seen, and its lid below `fallen` of its gap, `maybe_shut` in one closes both."""
    nearly_fallen: float = 0.48
    nearly_shut: float = 0.015
    """The same for a closure that selects nothing, but counts toward a call."""
    plainly_shut: float = 0.95
    """What it takes in poor light, which makes a narrow eye look shut."""
    least_gap: float = 0.1
    """Of the eye's width. A narrower gap is too noisy to measure a dip against."""

    # Closures
    edge_s: float = 0.085
    """The lids moved halfway between two frames, but a closure gains no more than this at either end."""
    dropout_s: float = 0.11
    """A closure survives this long unseen."""
    reopened: float = 0.55
    """Once shut, an eye that may still be so has opened only when it has this share of its gap back."""
    reopen_s: float = 0.12
    """Eyes have reopened when they stay open this long, so that a flutter does not end a closure."""
    steady_s: float = 0.25
    """An eye must have been open this long for its closure to select."""
    shut_share: float = 0.7
    """The eyes must be seen fully shut for this share of a closure."""
    fall_watch_s: float = 1.2
    fall_s: float = 0.2
    fall_share: float = 0.35
    """Of all that the lids fell since `fall_watch_s` before a closure, this share took only `fall_s`."""
    awake_s: float = 2.0
    stir_s: float = 1.0
    """After sleep the eyes must be open for `awake_s`, in spells of `stir_s` or more."""

    # The head, during a closure
    turn_deg: float = 9.0
    sink: float = 0.13
    sway: float = 0.3
    """A closure selects nothing if the head turns, sinks or otherwise shifts this far, in eye distances."""
    nod_deg: float = 15.0
    pitch_cutoff_hz: float = 0.15
    """Nor if it is pitched this far below where it has lately been."""
    trial_s: float = 1.2
    habit_cutoff_hz: float = 0.01
    restless_allowance: float = 2.0
    """All of those widen to this many times the head's usual move in `trial_s`."""

    # Gestures
    call_shortest_s: float = 0.4
    call_longest_s: float = 2.5
    call_slack_s: float = 0.05
    """Allowed on either, since frames measure a closure only roughly."""
    call_pause_s: float = 2.0
    call_selecting: int = 2
    """So many closures of a run may still select."""
    recentre_blinks: int = 3
    recentre_pause_s: float = 0.7
    recentre_wait_s: float = 3.0
    """After the gesture, the gaze has this long to come back to the screen."""

    # Gaze
    settle_s: float = 0.1
    """The gaze has entered or left a zone after this long."""
    fixation_s: float = 0.25
    fixation_radius: float = 0.06
    glance: float = 0.15
    """Fixations this far apart are a sign of life."""
    grace_s: float = 0.7
    """A dwell survives a blink, or any other doubt, of this length."""
    excursion_s: float = 0.4
    """The gaze has left a zone, for dwelling, once it is seen elsewhere for longer than this."""
    most_away: float = 0.6
    """A dwell starts again once its excursions add up to this share of its time."""
    glance_memory_s: float = 4.0
    glance_excursion_s: float = 1.0
    """`grace_s` and `excursion_s` when glances add up."""
    least_glance_s: float = 0.3
    swing_s: float = 0.55
    """A glance lasts at least `least_glance_s`, in pieces that are no more than `swing_s` apart."""
    progress_steps: int = 10
    border_doubts: float = 0.5
    border_share: float = 0.15
    unsettled_border_share: float = 0.3
    """A point is unsure this many of its expected errors from a border, up to these shares of the zone."""
    column_doubts: float = 1.0
    column_share: float = 0.35
    """The same for a guess on columns, which are told apart by x alone."""
    spot_doubts: float = 1.5
    least_spot: float = 0.04
    most_spot: float = 0.12
    """The radius of a dwell in an `anywhere` zone, in expected errors and within these bounds."""
    landing_s: float = 0.25
    """How long the point takes to show where a person was already looking."""
    stare_s: float = 3.0
    """Where the eyes happen to fall on arriving or waking takes no dwell for this long."""
    long_doubt_s: float = 4.0

    # `blocked`
    tell_s: float = 0.45
    """A passing reason is told once it has lasted this long, which a natural blink does not."""
    clear_s: float = 0.15
    linger_s: float = 2.0
    """Why a closure did not select is told for this long, since the eyes were shut at the time."""


DEFAULTS = Thresholds()
