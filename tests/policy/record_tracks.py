"""Records the rendered person's acts again, as after a change of network.

python -m tests.policy.record_tracks DATA
"""

import sys
from pathlib import Path

from bench.selection.acts import ACTS
from bench.selection.rendered import track_of
from bench.selection.tracks import save

RECORDED = Path(__file__).parent / "tracks/acts.json.gz"
_HARD = (
    ("squint", "chin up"),
    ("closure", "low lids"),
    ("squint", "infrared"),
    ("look far down", "infrared"),
    ("lids sink in 0.6 s", "low lids"),
)

if __name__ == "__main__":
    data = Path(sys.argv[1])
    hard = {f"{act}, {setting}": track_of(data, act, setting) for act, setting in _HARD}
    save(RECORDED, {act: track_of(data, act) for act in ACTS} | hard)
