"""The tracker's tuned constants. A "size" is the distance between a face's eyes."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    # What counts as a face.
    least_size_px: float = 16
    held_size_px: float = 13.5
    """A face that is being followed may shrink to this."""
    too_far_for_s: float = 3.0
    dark_level: float = 20
    sure_confidence: float = 0.9
    """What the detector must give each pupil in a second opinion, or with no refiner."""
    plain_eye_logit: float = 4.5
    """What one eye must reach when a finer or turned look found the face."""
    weak_eye_logit: float = 1.5
    widest_eye_sizes: float = 0.47
    """Beside a weak eye, the other may be no wider than this."""
    region_margin: float = 0.15

    # The search. Its budget is counted in runs of the detector.
    detector_least_px: float = 14
    tile_overlap_px: int = 56
    close_look_sizes: float = 3.0
    walk_look_sizes: float = 6.0
    leads_tried: int = 6
    """Leads of one view that may prove false before the rest are dropped."""
    lead_cost: float = 0.4
    idle_looks_per_s: float = 10.0
    tracking_looks_per_s: float = 1.1
    tracking_thrift: int = 2
    """With the user in view, rarity is raised to this power."""
    saved_looks: float = 8.0
    usual_view_every_s: tuple[float, float] = (0.13, 0.4)
    usual_view_tracking_s: float = 1.2
    still_view_every_s: float = 10.0
    """The wait between looks at the whole frame while nothing changes. Rarer looks wait a multiple of it."""
    watch_every_s: float = 0.06
    tracking_watch_every_s: float = 0.2
    change_levels: float = 12
    step_s: float = 1 / 30
    most_steps: int = 4
    """Each frame does one step of the search for each `step_s` since the last, up to `most_steps`."""

    # Following people.
    most_faces: int = 8
    others_turn_s: float = 0.11
    """The others share one turn in this time, and never two frames running, however many they are."""
    others_every_s: float = 0.12
    coast_s: float = 0.4
    """A lost face is tried where it was on every frame for this long, and keeps its track if it is there."""
    retry_every_s: float = 0.15
    forget_s: float = 3.0
    same_place_sizes: float = 2.0
    same_place_ratio: float = 1.3
    walk_sizes_per_s: float = 6.0
    return_ratio: float = 1.6
    """How much a face's size may change while it is lost."""
    short_gap_s: float = 1.0
    """Nobody leaves and is replaced in less."""
    identify_s: float = 0.7
    """How long a face may take to prove that it is someone just lost, before it counts as new."""

    # Likeness, as correlations.
    likeness_every_s: float = 0.35
    others_likeness_every_s: float = 2.0
    likeness_views: int = 24
    new_view: float = 0.9
    same: float = 0.81
    same_half: float = 0.9
    unlike: float = 0.62
    unlike_half: float = 0.75
    steady_least_px: float = 40
    """In a smaller face, a slip of the eye points can look like a change of person."""
    unlike_turned: float = 0.35
    same_pose_deg: float = 5.0
    like_pose_deg: float = 16.0

    # Signs of life.
    life_every_s: float = 0.09
    """Once there has been a sign. Until then every frame is watched, so as to miss no blink."""
    longest_watch_s: float = 2.0
    """A longer gap between two sights, as over a pause, shows no more stillness than this."""
    moved_sizes: float = 0.03
    moved_px: float = 1.0
    glanced_sizes: float = 0.02
    glanced_px: float = 0.8
    glanced_tangent: float = 0.1
    """Of the gaze network's direction, which sees a look up or down better than the pupils do."""
    uncovering_s: float = 0.4
    moved_for_s: float = 0.6
    """How long the least move must last, unlike a tremble of the camera. A larger one may be briefer."""
    placed_logit: float = 0.0
    shut_logit: float = 2.0
    open_logit: float = -2.0
    fallen: float = 0.45
    fallen_logit: float = -2.5
    """Enough for a closure once the lid is below `fallen` of its gap, as it is for a selection."""
    lifeless_s: float = 10.0
    lifeless_again_s: float = 60.0
    """Open eyes that have kept still this long are a picture's after all."""
    stepped_sizes: float = 1.5
    """A move this long is a sign of life even if the eyes are too poorly seen to measure a smaller."""
    walked_sizes: float = 3.0
    bezel_levels: tuple[int, ...] = (25, 45, 70)
    """A screen's frame is darker than one of these, and the picture in it or the wall behind is not."""
    bezel_fill: float = 0.92
    bezel_surround: float = 0.75
    """Less than this share of what lies just beyond it is dark, or it is a lit patch in a dark room."""
    bezel_moved_sizes: float = 0.12
    bezel_every_s: float = 1.0
    largest_on_screen: float = 0.15
    """Of the frame's shorter side, as are `distant` and `working`."""

    # Who is the user.
    distant: float = 0.075
    working: float = 0.11
    behind: float = 0.65
    nearer: float = 1.25
    much_nearer: float = 1.5
    seat_follows_s: float = 3.0
    rival_stays_s: float = 1.0
    nearer_rival_stays_s: float = 4.0
    """How long a face must show no life to lose to a nearer one, who may be a carer leaning in."""
    vacant_s: float = 1.8
    """How long the user must be gone before the next person has their place."""
    vacant_for_others_s: float = 4.0
    """The same for someone who stays beside or behind that place."""
    vacant_for_carer_s: float = 15.0
    """The same for someone who leans in over the user, and may be hiding them."""
    named_unsure_s: float = 3.0
    named_different_s: float = 4.0
    named_unlike_s: float = 30.0
    """How long a face that is not recognised waits for a named person's device."""
    stand_in_s: float = 60.0
    """How long someone at the user's place can take it back from a successor who is elsewhere."""
    claim_closures: int = 3
    claim_closure_s: tuple[float, float] = (0.4, 2.5)
    claim_gap_s: float = 2.0
