"""A board and an app share the zones, through requests and restarts."""

import pytest

from tests.control.desk import MIDDLE, NO, YES

PLACE = {"x": 0.65, "y": 0, "width": 0.35, "height": 1}
BOARD = {
    "layer": "board",
    "lease_s": 6,
    "zones": [PLACE | {"name": it, "role": it} for it in ("rest", "wake")],
}


def pause_over_a_restart(desk):
    desk.ok("mode/set", mode="paused")
    assert desk.boot().ok("mode/set", mode="active")["mode"] == "resting"


ENDINGS = {
    "closed": lambda desk: desk.ok("zones/set", layer="board", zones=[]),
    "lease": lambda desk: desk.no_frames(8),
    "restart": lambda desk: desk.boot(),
    "pause and restart": pause_over_a_restart,
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("by_closure", [False, True])
def test_a_rest_outlasts_its_board_and_the_person_can_still_wake(anna, ending, by_closure):
    revision = anna.ok("zones/set", **BOARD)["revision"]
    anna.look(MIDDLE, 1)
    anna.look(NO, 2)
    assert [(it.zone, it.layer, it.zones_revision) for it in anna.take("dwell")] == [
        ("rest", "board", revision)
    ]
    ENDINGS[ending](anna)
    assert not anna.dwells()
    assert (anna.state.mode, anna.state.layer, anna.state.zones_revision) == ("resting", None, 1)
    if by_closure:
        anna.blink()
    anna.look(MIDDLE if by_closure else NO, 2)
    assert anna.state.mode == "active"
    assert anna.dwells()


def test_renewing_a_layer_or_the_zones_below_disturbs_no_dwell_and_writes_nothing(anna, tmp_path):
    base, written = anna.ok("zones/get")["zones"], (tmp_path / "state.json").stat().st_ino
    layer = BOARD | {"zones": [base[0] | {"name": "tea"}]}
    anna.ok("zones/set", **layer)
    anna.look(MIDDLE, 1)
    for _ in range(8):
        anna.ok("zones/set", **layer)
        anna.ok("zones/set", zones=base)
        anna.look(YES, 0.2)
    assert anna.selected() == [("dwell", "tea")]
    assert (tmp_path / "state.json").stat().st_ino == written
