"""A board and an app share the zones, through requests and restarts."""

import pytest

from tests.control.desk import MIDDLE, NO, YES

BOARD = {
    "layer": "board",
    "lease_s": 6,
    "zones": [{"name": "rest", "x": 0.65, "y": 0, "width": 0.35, "height": 1, "role": "rest"}],
}


@pytest.mark.parametrize("ending", ["closed", "lease", "restart"])
def test_when_a_board_ends_the_apps_zones_are_back_under_their_revision_and_awake(anna, ending):
    revision = anna.ok("zones/set", **BOARD)["revision"]
    anna.look(MIDDLE, 1)
    anna.look(NO, 2)
    assert [(it.zone, it.layer, it.zones_revision) for it in anna.take("dwell")] == [
        ("rest", "board", revision)
    ]
    assert (anna.state.mode, anna.state.layer) == ("resting", "board")
    if ending == "closed":
        anna.ok("zones/set", layer="board", zones=[])
    elif ending == "lease":
        anna.no_frames(4)
    else:
        anna.boot()
    assert (anna.state.mode, anna.state.layer, anna.state.zones_revision) == ("active", None, 1)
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
