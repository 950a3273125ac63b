"""The whole daemon, with the demo's face as its camera, looking where a test tells it to."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path

from edge import config
from edge.arrays import Image
from edge.daemon import serve
from edge.daemon.systemd import start_logging
from edge.demo.face import Pose, facing, render, with_noise
from edge.sources.frame import Frame
from edge.sources.playback import in_real_time

_FPS = 20


@dataclass(frozen=True)
class Actor:
    """Give `program` to `Daemon`. The two processes share the script as a file."""

    script: Path

    @property
    def program(self) -> tuple[str, ...]:
        self.look(0.5, 0.5)
        return sys.executable, "-m", "bench.rig.actor", str(self.script)

    def look(self, x: float, y: float) -> None:
        self.pose(look=facing((x, y)))

    def pose(self, **fields: object) -> None:
        """Takes the fields of `Pose`."""
        draft = self.script.with_suffix(".new")
        draft.write_text(json.dumps({"scale": 1.5, "y": 0.62} | fields))
        draft.replace(self.script)

    def frames(self) -> Iterator[Frame]:
        return in_real_time(
            Frame(with_noise(_image(self.script.read_text()), seq), seq, seq / _FPS) for seq in count()
        )


@lru_cache(maxsize=1)
def _image(script: str) -> Image:
    fields = json.loads(script)
    return render(Pose(**fields | {"look": tuple(fields.get("look", (0, 0)))})).image


if __name__ == "__main__":
    settings = config.load()
    start_logging(settings.device_id)
    serve(settings, Actor(Path(sys.argv[1])))
