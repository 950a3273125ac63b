"""Debian's Chromium, driven by Playwright, and kept off the network."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, expect, sync_playwright

from edge.errors import PupildError

DESKTOP, PHONE = (1920, 1080), (390, 844)
_PATIENCE_MS = 60_000
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    if program is None:
        raise PupildError("Chromium is not installed: sudo apt install chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*_FLAGS, "--disable-gpu"])


@contextmanager
def tab(
    browser: Browser, url: str, size_wh: tuple[int, int] = DESKTOP, script: str | None = None
) -> Iterator[Page]:
    """`script` runs before the page's own. Fails afterwards if one threw, or another host was asked."""
    faults: list[str] = []
    origin = "/".join(url.split("/")[:3])
    width, height = size_wh
    with browser.new_context(
        viewport={"width": width, "height": height}, screen={"width": width, "height": height}
    ) as context:
        page = context.new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request",
            lambda ask: None if ask.url.startswith((origin, "data:", "blob:")) else faults.append(ask.url),
        )
        if script:
            page.add_init_script(script)
        page.goto(url)
        yield page
    assert not faults, faults


def follow(page: Page, selector: str, look: Callable[[float, float], None]) -> None:
    """Tell `look` where on the screen the element is, whenever it moves."""
    page.expose_function("look", look)
    page.locator(selector).evaluate("""(node) => {
        let last;
        setInterval(() => {
            const { x, y, width, height } = node.getBoundingClientRect();
            const at = [(x + width / 2) / innerWidth, (y + height / 2) / innerHeight];
            if (width && last !== (last = String(at))) look(...at);
        }, 100);
    }""")
