import json
import time
from contextlib import ExitStack, closing
from queue import SimpleQueue

import msgspec
import pytest

from edge.control.controller import Controller
from edge.gaze.settings import GazeSettings
from tests.gaze.stage import GRID, MIDDLE, Stage


class Desk(Stage):
    """A simulated person before a controller, and an app that sends it requests."""

    def __init__(self, controller):
        super().__init__(controller.step, fps=15)
        self.controller = controller

    @property
    def state(self):
        self.look(MIDDLE, 1 / self.fps)
        return self.last.state

    def send(self, name, body=None):
        replies = SimpleQueue()
        raw = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
        self.controller.submit(name, raw, lambda reply: replies.put(json.loads(msgspec.json.encode(reply))))
        return replies

    def ask(self, name, body=None):
        return self.send(name, body).get(timeout=60)

    def ok(self, name, **body):
        reply = self.ask(name, body)
        assert reply["status"] == "ok", reply
        return reply["data"]

    def ask_looking(self, name, target, meanwhile=None):
        """Frames go by until the answer comes."""
        replies = self.send(name, {"x": target[0], "y": target[1]})
        self.ok("zones/get")
        while replies.empty():
            meanwhile() if meanwhile else self.look(target, 0.25)
            time.sleep(0.001)
        return replies.get()

    def calibrate(self, targets=GRID, **body):
        self.ok("calibration/start", **body)
        for target in targets:
            assert self.ask_looking("calibration/collect", target)["status"] == "ok"
        return self.ok("calibration/finish")


@pytest.fixture
def start(tmp_path):
    """Starts a controller. Each one finds the state directory as the last one left it."""
    with ExitStack() as stack:

        def starting(camera="camera", folder=tmp_path):
            stack.close()
            desk = Desk(stack.enter_context(closing(Controller(GazeSettings(), folder, camera))))
            desk.look(MIDDLE, 1)
            return desk

        yield starting


@pytest.fixture
def desk(start):
    return start()
