"""The rendered person, the real daemon and the real overlay, with Chromium and Onboard under Openbox.

The simulated user is shown the overlay's own record of what it draws, in place of its pixels.
"""

import os
import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import ImageGrab

from bench.desktop import screen
from bench.desktop.errors import Errors
from bench.desktop.simulated import Try, target
from bench.desktop.user import User, Wish, holds, reading
from bench.rig.actor import Actor
from bench.rig.broker import Broker
from bench.rig.daemon import Daemon
from bench.rig.waiting import until
from edge.client import Client
from edge.client.bridges.steady import Point
from edge.desktop.buttons import Box

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from edge.desktop.overlay import Scene

SIZE = 1920, 1080
MOST_S = 120
PAGE = Path(__file__).with_name("page.html")
_KEYBOARD = 360, 700, 1200, 360
"""Onboard's place and size."""
_KEYS = {"h": (0.448, 0.5), "e": (0.252, 0.3), "l": (0.63, 0.5), "o": (0.616, 0.3)}
"""The middles of its keys, as shares of it."""
_FLAGS = "--kiosk", "--disable-gpu", "--disable-background-networking", "--disable-component-update"


class Session:
    def __init__(
        self, actor: Actor, scenes: Iterator["Scene"], client: Client, page: "Page", env: dict[str, str]
    ) -> None:
        self.client = client
        self._actor, self._scenes, self.page, self.env = actor, scenes, page, env
        self._gaze: Point | None = None
        self.user = User()

    def step(self, wish: Wish | None = None, *, pursuing: bool = True) -> "Scene":
        """One turn of the overlay's loop. The person follows any check that it shows."""
        scene = next(self._scenes)
        if scene.dot:
            self.user.gaze = scene.dot
        elif pursuing:
            self.user.pursue(wish, scene.view, time.monotonic())
        if self.user.gaze != self._gaze:
            self._gaze = self.user.gaze
            self._actor.look(*self._gaze)
        return scene

    def grant(self, wish: Wish | None, is_done: Callable[[], object]) -> bool:
        until_s = time.monotonic() + MOST_S
        while not is_done() and time.monotonic() < until_s:
            self.step(wish)
        return bool(is_done())

    def put_away(self) -> bool:
        """Close the dock, if it is open. Returns whether it was."""
        was_open = False
        while any(button.label != "Menu" for button in self.step(pursuing=was_open).view.buttons):
            was_open = True
        return was_open

    def presses(self) -> list[Point]:
        return [(x / SIZE[0], y / SIZE[1]) for x, y in self.page.evaluate("presses")]

    def box(self, selector: str) -> Box:
        """The page fills the screen."""
        box = self.page.locator(selector).bounding_box()
        assert box
        return Box(box["x"] / SIZE[0], box["y"] / SIZE[1], box["width"] / SIZE[0], box["height"] / SIZE[1])


@contextmanager
def session(folder: Path) -> Iterator[Session]:
    """Only one in a process, which Qt ties to one screen."""
    from playwright.sync_api import sync_playwright

    from edge.desktop import computer, loop

    with ExitStack() as stack:
        env = stack.enter_context(screen.desktop(SIZE, folder))
        broker, actor = stack.enter_context(Broker(folder / "broker")), Actor(folder / "script")
        stack.enter_context(Daemon(folder / "daemon", broker.url, "unused", program=actor.program))
        browser = stack.enter_context(sync_playwright()).chromium.launch_persistent_context(
            folder / "browser",
            executable_path=shutil.which("chromium"),
            headless=False,
            no_viewport=True,
            args=_FLAGS,
            env={**env},
        )
        stack.callback(browser.close)
        page = browser.pages[0]
        page.goto(PAGE.as_uri())
        page.wait_for_function(
            "size => window.presses && innerWidth + ',' + innerHeight == size", arg="{},{}".format(*SIZE)
        )
        client = stack.enter_context(Client(broker.url, "test"))
        _calibrate(client, actor)
        os.environ.clear()
        os.environ.update(env)
        scenes = stack.enter_context(closing(loop.run(client, computer.Monitor(None))))
        yield Session(actor, scenes, client, page, env)


def _calibrate(client: Client, actor: Actor) -> None:
    until(lambda: client.state and client.state.present, "a face")
    client.request("calibration/start", profile="anna")
    for x, y in product((0.1, 0.5, 0.9), repeat=2):
        actor.look(x, y)
        time.sleep(0.5)
        client.request("calibration/collect", x=x, y=y)
    client.request("calibration/finish")


def story(live: Session) -> Iterator[tuple[str, bool]]:
    """Each task, and whether it was done."""
    page, slider = live.page, live.box("#slider")

    def task(wish: Wish, script: str) -> bool:
        return live.grant(wish, lambda: page.evaluate(script))

    live.client.request("recentre/run")
    live.grant(None, lambda: live.client.state and live.client.state.notice)
    notice = live.client.state and live.client.state.notice
    yield "Pass a check on the overlay's dots", bool(notice and notice.code == "recentred")
    yield "Follow a small link", task(Wish("click", [live.box("#link")]), "location.hash == '#more'")
    yield (
        "Double-click a word",
        task(Wish("double_click", [live.box("#word")]), "getSelection() == 'evening'"),
    )
    thumb = slider._replace(width=14 / SIZE[0])
    ends = [thumb, thumb._replace(x=slider.x + 0.7 * slider.width)]
    yield "Drag a slider", task(Wish("drag", ends), "Math.abs(slider.value - 72) < 6")
    yield "Open a context menu", task(Wish("right_click", [live.box("#note")]), "menus == 'note'")
    # The first click outside the menu may only close it.
    task(Wish("click", [live.box("#text")]), "document.activeElement == text")
    yield 'Type "hello" on Onboard', _type(live, "hello")
    yield "Scroll", task(Wish("scroll", [Box(0.45, 0.45, 0.1, 0.1)]), "scrollY > 600")


def _type(live: Session, text: str) -> bool:
    x, y, width, height = _KEYBOARD
    command = "onboard", "-l", "Compact", "-x", x, "-y", y, "-s", f"{width}x{height}"
    settings = {"GSETTINGS_BACKEND": "keyfile", "NO_AT_BRIDGE": "1"}
    keyfile = Path(live.env["HOME"], ".config/glib-2.0/settings/keyfile")
    keyfile.parent.mkdir(parents=True, exist_ok=True)
    keyfile.write_text("[org/onboard/window]\nforce-to-top=true\n")  # Or a full screen covers it.
    with screen.program(live.env | settings, "dbus-run-session", *command):
        grab = partial(ImageGrab.grab, (x, y, x + width, y + height), xdisplay=live.env["DISPLAY"])
        until(lambda: len(grab().getcolors(width * height) or ()) > 100, "Onboard's keys")
        for count, letter in enumerate(text, 1):
            across, down = _KEYS[letter]
            key = Box(
                (x + across * width - 25) / SIZE[0],
                (y + down * height - 25) / SIZE[1],
                50 / SIZE[0],
                50 / SIZE[1],
            )
            typed = partial(live.page.evaluate, "count => text.value.length >= count", count)
            if not live.grant(Wish("click", [key], keep=True), typed):
                break
    return live.page.input_value("#text") == text


def clicks(live: Session, errors: Errors, count: int, rng: random.Random) -> list[Try]:
    """The person looks as far beside each thing as a real face's error, on top of the daemon's own."""
    tries = []
    for _ in range(count):
        box, before, began_s = target(rng), len(live.presses()), time.monotonic()
        style = "left: {:%}; top: {:%}; width: {:%}; height: {:%}".format(*box)
        live.page.evaluate("style => target.style = style", style)
        gaze, live.user = live.user.gaze, User(partial(errors.near, rng=rng))
        live.user.gaze = gaze
        outcome = "none"
        if live.grant(
            Wish("click", [box]), partial(live.page.evaluate, "count => presses.length > count", before)
        ):
            outcome = "hit" if holds(box, live.presses()[before]) else "elsewhere"
        tries.append(
            Try(outcome, live.user.looks["dock"], live.user.looks["place"], time.monotonic() - began_s)
        )
    return tries


def read(live: Session, seconds: float, rng: random.Random) -> tuple[int, int]:
    """How many clicks were made, and how often the dock opened. The reader closes it when it does."""
    live.put_away()
    before, until_s, openings = len(live.presses()), time.monotonic() + seconds, 0
    for point, fixation_s in reading(rng):
        if time.monotonic() > until_s:
            break
        live.user.look_at(point)
        next_s = time.monotonic() + fixation_s
        while time.monotonic() < next_s:
            live.step(pursuing=False)
        openings += live.put_away()
    return len(live.presses()) - before, openings
