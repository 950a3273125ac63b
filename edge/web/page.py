"""The daemon's side of the setup page. Every call returns at once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from edge.sample import Sample
from edge.vision.settings import Rotation
from edge.web.settings import WebSettings


class Page:
    def __init__(
        self,
        settings: WebSettings,
        state_dir: Path,
        submit: Callable[[str, bytes, Callable[[Any], None]], None],
        rotation: Rotation,
        mirrored: bool,
    ) -> None:
        """Binds its ports; one that is in use is logged, never raised. Off if not `settings.enabled`."""
        self.url: str | None = None
        """Where the page listens, without any token; None if it does not."""
        self.watched = False
        """Whether a browser is connected."""

    def publish(self, topic: str, payload: bytes) -> None:
        """Pass on a message. `topic` is below the device's root, such as "state".

        Call it for `info`, `state` and `stats` always, and for `gaze` and `event` at least while
        `watched`, whatever MQTT's switches, caps and connection. The page does not use `pupils`.
        """

    def show(self, frame: Any, sample: Sample) -> None:
        """Offer the newest frame, as the source gave it, and what the tracker made of it."""

    def close(self) -> None:
        """Drop the browsers and free the ports."""
