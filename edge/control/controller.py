"""Takes requests from any thread and frames from the daemon's loop, and keeps slow work off both."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from edge.control.calibrating import Calibrating
from edge.control.live import Live
from edge.control.people import People
from edge.control.requests import Request, RequestError, SetMode, SetZones, Target, check, read
from edge.control.responses import Data, Reply, Response, refusal
from edge.control.storage import Storage
from edge.control.throttle import BYTES_PER_REQUEST, Throttle
from edge.gaze.output import Output
from edge.gaze.settings import GazeSettings
from edge.gaze.zones import Layout
from edge.sample import Sample

log = logging.getLogger(__name__)

_MOST_WAITING = 128
_CLOSE_WAIT_S = 3.0


class Controller:
    """`camera_key` sums up the camera settings that a calibration depends on."""

    def __init__(self, settings: GazeSettings, state_dir: Path, camera_key: str) -> None:
        self._live = live = Live(settings, camera_key)
        self._storage = Storage(state_dir)
        self._people = people = People(live, self._storage, settings)
        calibrating = Calibrating(live, people)
        self._looks = {"calibration/collect": calibrating.collect, "recentre": calibrating.recentre}
        self._handlers: dict[str, Callable[[Any], Data]] = {
            "calibration/start": calibrating.start,
            "calibration/finish": calibrating.finish,
            "calibration/cancel": calibrating.cancel,
            "zones/set": self._set_zones,
            "zones/get": self._get_zones,
            "mode/set": lambda request: {"mode": request.mode, "saved": people.save_state()},
            "profile/list": people.list,
            "profile/select": people.select,
            "profile/delete": people.delete,
            "profile/set": people.set,
        }
        people.restore()
        self._throttle = Throttle()
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="requests", daemon=True)
        self._thread.start()

    def submit(self, name: str, body: bytes, reply: Reply) -> None:
        """Never blocks. `reply` is called once, from any thread, and must not block either."""
        try:
            request = self._admit(name, body)
        except RequestError as error:
            reply(refusal(body, str(error)))
            return

        def later(job: Callable[[], Data | None]) -> None:
            self._jobs.put(partial(_answer, job, request, reply))

        if isinstance(request, Target):
            later(partial(self._looks[name], request, later))
        else:
            later(partial(self._handlers[name], request))

    def step(self, sample: Sample | None, time_s: float) -> Output:
        """Advance to `time_s`. `sample` is None when no frame came."""
        live = self._live
        with live.lock:
            mode = live.engine.mode
            output = live.step(sample, time_s, self._storage.problem)
        if output.state.mode != mode:
            self._jobs.put(self._people.save_state)
        return output

    def close(self) -> None:
        """Finish what has been asked for, unless the disk hangs."""
        self._jobs.put(None)
        self._thread.join(_CLOSE_WAIT_S)

    def _admit(self, name: str, body: bytes) -> Request:
        live = self._live
        check(name, body)
        self._throttle.charge(name, len(body) // BYTES_PER_REQUEST, live.time_s)
        request = read(name, body)
        # The off switch gets past every limit, and a change of mode waits for no fit and no disk.
        if not (isinstance(request, SetMode) and request.mode == "paused" != live.engine.mode):
            self._throttle.charge(name, 1, live.time_s)
            if self._jobs.qsize() >= _MOST_WAITING:
                raise RequestError("too many requests are waiting")
        if isinstance(request, SetMode):
            with live.lock:
                live.engine.set_mode(request.mode)
        return request

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception:
                log.exception("a request could not be answered")

    def _set_zones(self, request: SetZones) -> Data:
        engine = self._live.engine
        layout = Layout(request.zones, engine.layout.revision + 1)
        with self._live.lock:
            engine.set_layout(layout)
        return {"revision": layout.revision, "saved": self._people.save_state()}

    def _get_zones(self, _: Request) -> Data:
        layout = self._live.engine.layout
        return {"revision": layout.revision, "zones": layout.zones}


def _answer(job: Callable[[], Data | None], request: Request, reply: Reply) -> None:
    """A job that returns None has arranged to be answered later."""
    try:
        data = job()
    except Exception as error:
        if not isinstance(error, RequestError):
            log.exception("a request failed")
        reply(Response("error", error=str(error), transaction=request.transaction))
    else:
        if data is not None:
            reply(Response("ok", data, transaction=request.transaction))
