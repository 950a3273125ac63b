"""Takes requests from any thread, and frames from the daemon's loop."""

from pathlib import Path

from edge.control.requests import RequestError, SetMode, SetZones, read
from edge.control.responses import Reply, Response, refusal
from edge.gaze.output import Gaze, GazeState, Mode, Output
from edge.gaze.settings import GazeSettings
from edge.gaze.zones import Layout
from edge.sample import Sample


class Controller:
    """`camera_key` sums up the camera settings that a calibration depends on."""

    def __init__(self, settings: GazeSettings, state_dir: Path, camera_key: str) -> None:
        self._settings = settings
        self._mode: Mode = "active"
        self._layout = Layout()

    def submit(self, name: str, body: bytes, reply: Reply) -> None:
        """Never blocks. `reply` is called once, from any thread, and must not block either."""
        try:
            request = read(name, body)
        except RequestError as error:
            return reply(refusal(body, str(error)))
        if isinstance(request, SetMode):
            self._mode = request.mode
            return reply(Response("ok", {"mode": self._mode}, transaction=request.transaction))
        if isinstance(request, SetZones):
            self._layout = Layout(request.zones, self._layout.revision + 1)
            return reply(Response("ok", {"revision": self._layout.revision}, transaction=request.transaction))
        return reply(refusal(body, f"{name} is not built yet"))

    def step(self, sample: Sample | None, time_s: float) -> Output:
        """Advance to `time_s`. `sample` is None when no frame came."""
        present = sample is not None and sample.status == "tracking"
        state = GazeState(
            present, False, self._mode, None, "none", self._layout.revision, None, None, (), None
        )
        return Output(Gaze(None, None, False), [], [], state, self._settings.eye, None)

    def close(self) -> None:
        """Finish any write that has begun."""
