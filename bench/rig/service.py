"""The daemon's loop on a thread of the test's own process, for scripted sources."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from bench.rig.subscriber import DEVICE_ID
from edge import config
from edge.daemon import serve
from edge.sources.frame import Source


class Service:
    """Starts at once. `settings` are by dotted key. `ended` is the future of `serve`."""

    def __init__(
        self, folder: Path, broker_url: str, source: Source, settings: dict[str, object] | None = None
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").touch()
        own = {
            "device_id": DEVICE_ID,
            "state_dir": folder / "state",
            "mqtt.broker": broker_url,
            "web.port": 0,
        }
        self.config = config.load(folder / "config.toml", own | (settings or {}))
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(1)
        self.ended = self._pool.submit(serve, self.config, source, self._stop)

    def stop(self) -> None:
        self._stop.set()
        self._pool.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Raises whatever ended the loop."""
        self.stop()
        self.ended.result()
