"""The one rule from errors to buttons."""

from edge.gaze.axes import clipped, pair, together
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.protocol.state import Grid

_MOST_BUTTONS = 16
_MOST_SHARED = 0.08 + 0.08j
"""An axis on which the eyes cannot move says nothing of the other."""


def look_errors(held_out: PerAxis) -> PerAxis:
    """The median errors of one look. A few targets measure each axis poorly, so the two share evidence."""
    shared = max(0.4 * abs(clipped(held_out, _MOST_SHARED)), 0.01)
    return together(held_out / 2, complex(shared, shared))


def later_errors(held_out: PerAxis) -> PerAxis:
    """The same on a later day, after a check."""
    return together(look_errors(held_out), THRESHOLDS.later_error)


def grid_for(errors: PerAxis) -> Grid:
    """The most buttons that median errors of this size support."""
    return Grid(
        *(max(int(1 / max(THRESHOLDS.button_errors * it, 1 / _MOST_BUTTONS)), 1) for it in pair(errors))
    )
