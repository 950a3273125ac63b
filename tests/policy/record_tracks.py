"""Records the rendered person's acts again, as after a change of network.

python -m tests.policy.record_tracks DATA
"""

import sys
from pathlib import Path

from bench.selection.acts import ACTS
from bench.selection.rendered import track_of
from bench.selection.tracks import save

RECORDED = Path(__file__).parent / "tracks/acts.json.gz"

if __name__ == "__main__":
    save(RECORDED, {act: track_of(Path(sys.argv[1]), act) for act in ACTS})
