"""The whole daemon with the shipped models and a scripted face, and what a carer and that face do."""

import json
import re
import resource
import shutil
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import asdict
from playwright.sync_api import expect

from bench.rig.actor import Actor
from bench.rig.broker import Broker
from bench.rig.daemon import Daemon
from bench.rig.subscriber import Subscriber
from bench.rig.waiting import until
from edge.protocol.preferences import Preferences
from tests.rig.browser import follow, tab
from tests.web.relay import Relay

MARKUP = '<img src=x onerror="document.title=1"><b>Hi</b>'
LAPTOP, SMALL_PHONE = (960, 540), (320, 568)
QUIET = "streams.pupils.enabled = false\nstreams.gaze.max_hz = 2"
ANNA = asdict(Preferences(dwell_ms=500, learn_drift=False)) | {"labels": ["Yes", "No"]}
PROGRAMMERS_WORDS = re.compile(
    r"\b(held-out|bytes?|closures?|dwell\w*|recentr\w+|zones?|layers?|tokens?|pixels?|null|undefined|NaN|ms)\b"
    r"|\w[_=]\w"
)
AXE = Path(__file__).with_name("axe.min.js")


class Bedside(ExitStack):
    """`stored` is a state directory to start from. Browsers reach the page through `network`."""

    def __init__(self, folder, browser, stored=None):
        super().__init__()
        self.folder, self.browser = folder, browser
        if stored:
            shutil.copytree(stored, folder / "state")
        self.tabs = self.enter_context(ExitStack())
        self.actor = Actor(folder / "script")
        self.broker = self.enter_context(Broker(folder / "broker"))
        self.app = self.enter_context(Subscriber(self.broker.port))
        self.start()
        self.network = Relay(self.daemon.web_port)
        self.callback(self.network.close)
        self.url = f"http://127.0.0.1:{self.network.port}/"

    def start(self, prelude="", **options):
        """`prelude` is Python that the daemon runs first."""
        self.app.clear()
        python, _, module, script = self.actor.program
        program = (
            python,
            "-c",
            f"{prelude}\nimport runpy; runpy.run_module('{module}', None, '__main__')",
            script,
        )
        started = Daemon(self.folder, self.broker.url, "unused", config=QUIET, program=program, **options)
        self.daemon = self.enter_context(started)
        self.callback(lambda: print(started.log))
        self.app.wait("state", lambda state: state["camera"] == "ok")

    def sit_down(self, checked=True):
        """The device takes a face that has never moved for a picture."""
        until(self.is_seen_to_stir, "a living face")
        self.actor.look(0.5, 0.5)
        if checked and self.state["check_due"]:
            self.ask("recentre", x=0.5, y=0.5)

    def is_seen_to_stir(self):
        if self.state["present"] and self.state["blocked"] not in ("still_face", "asleep", "no_face"):
            return True
        self.stir()
        return False

    def stir(self):
        for pose in ({"x": 0.54}, {"closed": True}, {}):
            self.actor.pose(**pose)
            time.sleep(0.15)

    def tidy(self):
        """Leave the device as Anna had it, for the next test."""
        self.network.mend()
        self.fill_disk(False)
        self.tabs.close()
        self.actor.look(0.5, 0.5)
        for request in ("calibration/cancel", "call/clear"):
            self.ask(request)
        while layer := self.ask("zones/get")["layer"]:
            self.ask("zones/set", zones=[], layer=layer)
        self.ask("zones/set", zones=[])
        until(lambda: self.ask("mode/set", mode="active")["mode"] == "active")
        if candidate := self.state["candidate"]:
            self.ask("calibration/discard", candidate=candidate["id"])
        for name in set(self.state["profiles"]) - {"Anna"}:
            self.ask("profile/delete", profile=name)
        self.ask("profile/set", profile="Anna", **ANNA)
        self.ask("profile/select", profile="Anna")
        self.app.messages[:] = self.app.on("state")[-1:]

    def add(self, name, **settings):
        self.ask("profile/set", profile=name, create=True, **settings)
        self.ask("profile/select", profile=name)

    def restart(self, checked=True, prelude=""):
        self.daemon.stop()
        self.start(prelude, web_port=self.daemon.web_port)
        self.sit_down(checked)

    def fill_disk(self, full=True):
        limit = 0 if full else resource.RLIM_INFINITY
        resource.prlimit(self.daemon.process.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

    @property
    def state(self):
        return next(it.value for it in reversed(self.app.messages) if it.topic == self.app.base + "state")

    def ask(self, name, **body):
        response = self.app.request(name, **body)
        assert response["status"] == "ok", response
        return response["data"]

    def open(self, view, size_wh=LAPTOP, script=None):
        page = self.tabs.enter_context(tab(self.browser, f"{self.url}#{view}", size_wh, script))
        page.wait_for_function("() => !document.getElementById('settings').inert")  # The state has come.
        return page

    def follow_targets(self, page):
        """Until `gaze` is set to something else."""
        self.gaze = self.actor.look
        follow(page, "#target", lambda x, y: self.gaze(x, y))

    def hide_face(self):
        self.gaze = lambda x, y: None
        self.actor.pose(x=5)

    def show_face(self):
        self.gaze = self.actor.look
        run = self.state["run"] or {"x": 0.5, "y": 0.5}
        self.actor.look(run["x"], run["y"])

    def look_at(self, page, label):
        box, window = button(page, label).bounding_box(), page.viewport_size
        self.actor.look(
            (box["x"] + box["width"] / 2) / window["width"], (box["y"] + box["height"] / 2) / window["height"]
        )

    def choose(self, page, label, point=None):
        """From the bar, where the eyes rest between choices. `point` is looked at in place of the button."""
        box = page.locator("#bar").bounding_box()
        self.actor.look(0.5, (box["y"] + box["height"] / 2) / page.viewport_size["height"])
        page.wait_for_timeout(600)
        if point:
            self.actor.look(*point)
        else:
            self.look_at(page, label)

    def say(self, page, label, point=None):
        """A busy machine can make a selection late. The page then drops it, and the person looks again."""
        said = page.locator("#said")
        before = said.text_content()
        for _ in range(3):
            self.choose(page, label, point)
            with suppress(AssertionError):
                return expect(said).to_have_text(label, timeout=6000)
            assert said.text_content() == before, "another word was selected"
        expect(said).to_have_text(label)

    def blink(self):
        """Until the device says that it is long enough."""
        heard = len(self.events("switch_armed"))
        pose = json.loads(self.actor.script.read_text())
        self.actor.pose(**pose, closed=True)
        until(lambda: len(self.events("switch_armed")) > heard, "a long closure")
        self.actor.pose(**pose)

    def hold_eyes_shut(self, seconds):
        pose = json.loads(self.actor.script.read_text())
        self.actor.pose(**pose, closed=True)
        time.sleep(seconds)
        self.actor.pose(**pose)

    def events(self, event_type):
        return [event for event in self.app.values("event") if event["event_type"] == event_type]


def button(page, name):
    """On the stage, if one is open."""
    stages = page.locator("dialog[open]")
    return (stages.last if stages.count() else page).get_by_role("button", name=name, exact=True)


def go_to(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).press("Enter")
    expect(page).to_have_title(f"{view} · pupild")


def show_more(page):
    page.locator("section:visible details").evaluate("(more) => (more.open = true)")


def start_run(page, name, targets):
    show_more(page)
    page.get_by_label("Who is calibrating").fill(name)
    page.locator("#count").select_option(str(targets))
    page.get_by_label("Who is calibrating").press("Enter")
    expect(page.locator("#targets")).to_be_visible()


def is_uncovered(locator):
    """Whether the whole of it is in the window, with nothing over its middle."""
    expect(locator).to_be_in_viewport(ratio=0.99)
    return locator.evaluate("""(node) => {
        const { x, y, width, height } = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def wait(page, probe):
    """As `until`, but the face goes on following the page's targets."""
    return until(lambda: page.wait_for_timeout(20) or probe())


def assert_accessible(page):
    assert AXE.exists(), f"`make test` fetches {AXE.name}"
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    assert [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in found] == []
