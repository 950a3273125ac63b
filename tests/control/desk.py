"""A simulated person before a device, an app that sends it requests, and its worker. No thread, no sleep."""

import base64
import json
from collections import deque
from dataclasses import replace

from bench.gaze.simulator import Person, Posture
from edge.control.device import Device
from edge.control.settings import DeviceSettings
from edge.gaze.settings import GazeSettings
from edge.protocol import encode
from edge.protocol.events import Event
from edge.protocol.state import Call, State
from edge.storage import Storage

GRID = [(x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9)]
YES, NO, MIDDLE = (0.17, 0.5), (0.83, 0.5), (0.5, 0.5)
ZONES = [
    {"name": "yes", "x": 0, "y": 0, "width": 0.35, "height": 1},
    {"name": "no", "x": 0.65, "y": 0, "width": 0.35, "height": 1},
]
SHUT, HIDDEN = (0.0, 0.0), (None, None)


class Desk:
    def __init__(self, folder, camera="camera", fps=15, **settings):
        self.folder, self.fps = folder, fps
        self.person, self.posture, self.who = Person(), Posture(), {"track_id": 1, "person": 1}
        self.time_s, self._owed, self._boots = 100.0, 0.0, 0
        self.messages, self.events = [], []
        self.boot(camera, **settings)

    def boot(self, camera="camera", gaze=None, **settings):
        """As after a power cut."""
        self._boots += 1
        self.storage, self.jobs, self.hung = Storage(self.folder), deque(), False
        stored = self.storage.load()
        self.device = Device(
            gaze or GazeSettings(), DeviceSettings(**settings), camera, stored, f"boot{self._boots}"
        )
        self.no_frames(0.25, "starting")
        return self

    def restart(self, camera="camera", **settings):
        self.take_in(self.device.close())
        self.boot(camera, **settings).look(MIDDLE, 1)
        return self

    def take_in(self, output):
        for message in output.messages:
            self.messages.append(message)
            if isinstance(message, State):
                self.state = message
            elif isinstance(message, Call):
                self.call = message
            elif isinstance(message, Event):
                self.events.append(message)
        for replies, response in output.answers:
            replies.append(json.loads(encode(response)))
        self.jobs += output.jobs
        self.work()
        return output

    def work(self):
        while self.jobs and not self.hung:
            self.take_in(self.device.complete(self.jobs.popleft().run(self.storage)))

    def step(self, sample, camera="ok"):
        return self.take_in(self.device.step(sample, self.time_s, 1.8e9 + self.time_s, camera, ""))

    def look(self, target, seconds, *, lids=(1.0, 1.0), **changes):
        """`changes` are to each sample. Returns the last frame's point."""
        self._owed += seconds * self.fps
        while self._owed >= 0.5:
            self._owed -= 1
            self.time_s += 1 / self.fps
            sample = self.person.sample(target, self.posture, time_s=self.time_s, lids=lids)
            self.last = self.step(replace(sample, **(self.who if sample.track_id else {}) | changes))
        return self.last.point

    def turn(self, yaw_deg, seconds=0.4, target=MIDDLE, **how):
        start_deg, frames = self.posture.yaw_deg, round(seconds * self.fps)
        for frame in range(1, frames + 1):
            self.posture = replace(self.posture, yaw_deg=start_deg + (yaw_deg - start_deg) * frame / frames)
            self.look(target, 1 / self.fps, **how)

    def blink(self, seconds=1, target=MIDDLE):
        self.look(target, seconds, lids=SHUT)
        self.look(target, 0.5)

    def leave(self, seconds, *, for_good=False):
        self.look(MIDDLE, seconds, lids=HIDDEN)
        self.who = {"track_id": self.who["track_id"] + 1, "person": self.who["person"] + for_good}

    def no_frames(self, seconds, camera="missing"):
        for _ in range(round(seconds * 4)):
            self.time_s += 0.25
            self.last = self.step(None, camera)

    def take(self, *kinds):
        """The events of these kinds since the last call."""
        events, self.events = self.events, []
        return [event for event in events if event.event_type in kinds]

    def selected(self):
        return [(event.event_type, event.zone) for event in self.take("dwell", "long_blink")]

    def dwells(self):
        self.look(MIDDLE, 1)
        self.take()
        self.look(YES, 2)
        return self.selected() == [("dwell", "yes")]

    def send(self, name, body=None):
        """The list in which the answer will appear."""
        replies = []
        raw = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
        self.take_in(self.device.handle(name, raw, replies))
        return replies

    def ask(self, name, body=None):
        [reply] = self.send(name, body)
        return reply

    def ok(self, name, **body):
        reply = self.ask(name, body)
        assert reply["status"] == "ok", reply
        return reply["data"]

    def ask_looking(self, name, target, meanwhile=None):
        """Frames go by until the answer comes."""
        replies = self.send(name, {"x": target[0], "y": target[1]})
        while not replies:
            meanwhile() if meanwhile else self.look(target, 0.25)
        return replies[0]

    def collect(self, targets=GRID):
        for target in targets:
            assert self.ask_looking("calibration/collect", target)["status"] == "ok"

    def calibrate(self, targets=GRID, **body):
        self.ok("calibration/start", **body)
        self.collect(targets)
        return self.ok("calibration/finish")

    def follow(self, until=lambda run: False, gaze=lambda run: (run.x, run.y)):
        """Be the page, and the person who watches it, until the run ends or `until` holds."""
        while (run := self.state.run) and not until(run):
            self.ok("calibration/shown", step=run.step)
            self.look(gaze(run), 0.4)

    def run(self, **body):
        self.ok("calibration/run", **body)
        self.follow()
        return self.state.candidate

    def trace(self):
        part = self.ok("trace/get")
        data = base64.b64decode(part["data"])
        while len(data) < part["size"]:
            data += base64.b64decode(self.ok("trace/get", id=part["id"], offset=len(data))["data"])
        return data
