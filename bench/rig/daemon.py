"""`pupild run` as a process of its own, kept apart from any installed daemon."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from bench.rig.broker import free_port
from bench.rig.subscriber import DEVICE_ID
from bench.rig.waiting import until

PUPILD = (sys.executable, "-m", "edge")
ROOT = Path(__file__).parents[2]


class Daemon:
    """Starts at once, with its config and state in `folder`, and its page on `web_port`.

    `config` is TOML. `program` stands in for `pupild`.
    """

    def __init__(
        self,
        folder: Path,
        broker_url: str,
        source: Path | str,
        *flags: str,
        config: str = "",
        env: Mapping[str, str] | None = None,
        program: Sequence[str] = PUPILD,
        web_port: int | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.state_dir = folder / "state"
        self.config = folder / "config.toml"
        self.config.write_text(config)
        self.web_port = web_port or free_port()
        self.env = {
            **os.environ,
            "PUPILD_CONFIG": str(self.config),
            "PUPILD_STATE_DIR": str(self.state_dir),
            "PUPILD_DEVICE_ID": DEVICE_ID,
            "PUPILD_BROKER": broker_url,
            "PUPILD_SOURCE": str(source),
            "PUPILD_WEB": f"127.0.0.1:{self.web_port}",
            **(env or {}),
        }
        self._log = folder / "daemon.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*program, "run", *flags], env=self.env, cwd=ROOT, stdout=log, stderr=log
            )

    @property
    def log(self) -> str:
        return self._log.read_text()

    def wait_log(self, text: str) -> None:
        until(lambda: text in self.log or self.process.poll() is not None, f"{text!r} in the log")
        assert text in self.log, self.log

    def stop(self) -> int:
        """Send SIGTERM, and return the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
