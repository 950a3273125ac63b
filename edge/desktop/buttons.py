"""The buttons of each view, and their zones. Every length is a share of the screen."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from edge.protocol.state import Grid, State
from edge.protocol.zones import Role, Zone

Action: TypeAlias = Literal["click", "double_click", "right_click", "drag", "scroll"]

LABELS = {
    "click": "Click",
    "double_click": "Double click",
    "right_click": "Right click",
    "drag": "Drag",
    "drop": "Drop",
    "scroll": "Scroll",
    "again": "Again",
    "keep": "Keep on",
    "magnify": "Zoom",
    "rest": "Rest",
    "check": "Check",
    "close": "Close",
    "more": "More",
    "call": "Call",
    "menu": "Menu",
    "wake": "Wake",
    "up": "Up",
    "down": "Down",
    "back": "Back",
    "cancel": "Cancel",
}
_ROLES: dict[str, Role] = {"rest": "rest", "wake": "wake", "call": "call"}
_COARSE = Grid(3, 2)
"""For a person with no calibration."""
_MOST_COLUMNS = 8
_TAB_WIDTH, _TAB_HEIGHT = 0.046, 0.16
_OVERSHOOT = 0.4
"""How far above or below the screen the worst real looks at its edge land."""
_SIDE = 0.12
"""The width of the buttons beside a magnified picture."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Button(NamedTuple):
    name: str
    label: str
    box: Box
    """Where it is drawn."""
    zone: Zone | None
    on: bool = False


PICTURE = Box(0.19, 0, 0.62, 1)
"""It stops well short of the button that clicks, so that a look at one is never taken for the other."""
NOWHERE = Zone("nowhere", -9, -9, 1, 1)
"""It holds the layer until there is a state to size the buttons by."""


def _zone(name: str, box: Box, role: Role | None = None) -> Zone:
    """For a selection that can do no harm. It takes in looks that land well above or below the screen."""
    top = box.y - _OVERSHOOT * (box.y == 0)
    bottom = box.y + box.height + _OVERSHOOT * math.isclose(box.y + box.height, 1)
    return Zone(name, box.x, top, box.width, bottom - top, role)


PICTURE_ZONE = _zone("picture", PICTURE, "anywhere")


def screen_zone(*, zooms: bool) -> Zone:
    return _zone("screen", Box(0, 0, 1, 1), "anywhere") if zooms else Zone("screen", 0, 0, 1, 1, "anywhere")


def _button(name: str, box: Box, on: bool = False) -> Button:
    """With no name, a blank."""
    zone = Zone(name, *box, _ROLES.get(name)) if name in (*_ROLES, "again") else _zone(name, box)
    return Button(name, LABELS.get(name, ""), box, zone if name else None, on)


def _tab(
    name: str, state: State, side: Literal["left", "right"], top: float = 0, height: float = 1
) -> Button:
    """A small button at the screen's side, whose zone is a tall strip that lies partly off the screen.

    Gaze is least exact up and down, and a steady error there must not keep anyone from the dock.
    """
    x = 0 if side == "left" else 1 - _TAB_WIDTH
    box = Box(x, top + (height - _TAB_HEIGHT) / 2, _TAB_WIDTH, _TAB_HEIGHT)
    width = min(max(0.75 / (state.grid or _COARSE).columns, 0.08), 0.25)
    # Reading passes through it, and a person at rest looks about freely.
    dwell_ms = min(round(state.preferences.dwell_ms * (2 if state.mode == "resting" else 1.5)), 30_000)
    place = box.middle[0] - width / 2, top, width, height
    zone = Zone(name, *place, _ROLES.get(name), dwell_ms, repeat=name in ("up", "down"))
    return Button(name, LABELS[name], box, zone)


def menu_tab(state: State) -> Button:
    return _tab("menu", state, "right")


def scroll_tabs(state: State) -> list[Button]:
    return [_tab("up", state, "left", 0, 0.5), _tab("down", state, "left", 0.5, 0.5), menu_tab(state)]


def rest_tabs(state: State) -> list[Button]:
    return [_tab("call", state, "left"), _tab("wake", state, "right")]


def beside_picture(action: str) -> list[Button]:
    """Gaze is most exact from left to right, so the one button that clicks has a side to itself."""
    left = (
        Button(
            name,
            LABELS[name],
            Box(0, y, _SIDE, 0.5),
            _zone(name, Box(_SIDE - PICTURE.x, y, 2 * PICTURE.x - _SIDE, 0.5)),
        )
        for name, y in (("back", 0), ("cancel", 0.5))
    )
    right = Box(1 - _SIDE, 0, _SIDE, 1)
    return [*left, Button("confirm", LABELS[action], right, Zone("confirm", *right))]


def dock(names: Sequence[str], on: set[str], state: State, page: int) -> list[Button]:
    """One page of buttons, no smaller than the grid's unless that is under 3 × 2. Each page has the call.

    Only Close and More lie where the menu's tab was, so the look that opened the dock can do no harm.
    """
    grid = state.grid or _COARSE
    columns, rows = min(max(grid.columns, _COARSE.columns), _MOST_COLUMNS), max(grid.rows, _COARSE.rows)
    room, edge = min((columns - 1) * rows - 1, len(names)), ["close"]
    if room < len(names):
        start = page % math.ceil(len(names) / room) * room
        names, edge = names[start : start + room], ["close", "more"]
    # As few rows as will do, and so as tall.
    rows = math.ceil((room + 1) / (columns - 1))
    across, width = math.ceil((room + 1) / rows), 1 / columns
    cells = [*names, *[""] * (across * rows - len(names) - 1), "call"]
    boxes = [
        Box(1 - (x + 1) * width, y / rows, width, 1 / rows) for x in range(across, 0, -1) for y in range(rows)
    ]
    boxes += [Box(1 - width, y / len(edge), width, 1 / len(edge)) for y in range(len(edge))]
    return [_button(name, box, name in on) for name, box in zip([*cells, *edge], boxes, strict=True)]
