"""A stretch of real running, as the figures of the `stats` topic."""

from contextlib import closing, suppress
from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import asdict

from edge import Tracker
from edge.client import Client
from edge.config import Config
from edge.daemon import stats
from edge.doctor import checks, machine
from edge.errors import PupildError
from edge.protocol.messages import FrameSize, Info, Stats
from edge.sources.feed import Feed

_WAIT_S = 0.25


@dataclass
class Trial:
    subject: str
    """What was measured."""
    info: Info | None = None
    """Of the daemon, if that is what was measured."""
    camera_mode: str | None = None
    frame: FrameSize | None = None
    periods: list[Stats] = field(default_factory=list)
    with_face: int = 0
    """How many of the periods ended with someone in view."""


def run(config: Config, duration_s: float) -> Trial:
    """Listens to a daemon that is online, and otherwise runs the camera and the tracker here."""
    with suppress(PupildError), Client(config.mqtt, config.device_id) as client:
        if client.wait_online(checks.LISTEN_S) or client.online:
            return _listen(client, duration_s)
    if machine.unit().get("ActiveState") == "active":
        return Trial("nothing: the service holds the camera, and is not heard on the broker")
    trial = Trial("the camera and the tracker, with no daemon")
    with suppress(PupildError):  # The checks name the cause.
        _track(config, duration_s, trial)
    return trial


def _listen(client: Client, duration_s: float) -> Trial:
    trial, inbox, start_s = Trial("the running daemon"), client.messages("stats"), monotonic()
    paused = False
    while monotonic() - start_s < (duration_s if trial.periods else min(duration_s, 3 * stats.PERIOD_S)):
        if period := inbox.get(_WAIT_S):
            trial.periods.append(period)
            trial.with_face += bool((state := client.state) and state.present)
            paused |= bool(state and state.mode == "paused")
    if paused:
        trial.subject, trial.periods = "nothing: the running daemon is paused, and tracks no frame", []
    elif not trial.periods:
        trial.subject = "nothing: the running daemon sends no stats; see [streams.stats]"
    if info := client.info:
        trial.info, trial.camera_mode, trial.frame = info, info.camera_mode, info.frame
    return trial


def _track(config: Config, duration_s: float, trial: Trial) -> None:
    tracker, meter, face = Tracker(**asdict(config.tracker)), None, False
    with closing(Feed(config.camera, rotation=config.tracker.rotation)) as feed:
        end_s = monotonic() + duration_s
        while monotonic() < end_s and feed.state not in ("missing", "busy", "hung"):
            if frame := feed.next(_WAIT_S):
                taken_s = monotonic()
                if meter is None:  # The time that the camera took to start is no part of its rate.
                    meter, end_s = stats.Meter(taken_s), taken_s + duration_s + _WAIT_S
                sample = tracker.process(frame.image, frame.time_s)
                tracked_s = monotonic()
                feed.expose_for(frame, sample)
                meter.add(frame.seq, (frame.time_s, taken_s, tracked_s, tracked_s, tracked_s))
                trial.frame, face = FrameSize(sample.width, sample.height), sample.status == "tracking"
            if meter and (period := meter.report(monotonic(), 0, feed.exposure)):
                trial.periods.append(period)
                trial.with_face += face
        trial.camera_mode = feed.mode
