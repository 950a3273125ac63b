"""Debian's Firefox and WebKit, each behind its own maker's driver, as the same three actions."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

from marionette_driver.marionette import Marionette

from bench.rig.broker import free_port, listening
from bench.rig.waiting import until

_FIREFOX_PREFERENCES = {
    # Anything but loopback goes to a proxy that is not there.
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_remote_dns": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "full-screen-api.transition-duration.enter": "0 0",
    "full-screen-api.transition-duration.leave": "0 0",
}


@contextmanager
def _running(command, port, folder):
    assert shutil.which(command[0]), f"{command[0]} is not installed: `make packages`"
    env = {**os.environ, "HOME": str(folder)}
    with subprocess.Popen(command, env=env, start_new_session=True) as process:
        try:
            until(lambda: listening(port), command[0], 120)
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


class Firefox:
    @classmethod
    @contextmanager
    def launched(cls, folder):
        port = free_port()
        preferences = _FIREFOX_PREFERENCES | {
            "marionette.port": port,
            "network.proxy.socks_port": free_port(),
        }
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        (folder / "user.js").write_text("".join(lines))
        with _running(["firefox-esr", "--headless", "--marionette", "--profile", folder], port, folder):
            yield cls(port)

    def __init__(self, port):
        self._driver = Marionette("127.0.0.1", port)
        self._driver.start_session()
        self.go = self._driver.navigate

    def run(self, script):
        return self._driver.execute_script(script, sandbox=None)

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()


class WebKit:
    @classmethod
    @contextmanager
    def launched(cls, folder):
        port = free_port()
        display = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1024x768x24"]
        with _running([*display, "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"], port, folder):
            yield cls(port)

    def __init__(self, port):
        self._driver, self._path = HTTPConnection("127.0.0.1", port, timeout=120), "/session"
        self._path += "/" + self._post("", capabilities={})["sessionId"]

    def go(self, url):
        self._post("/url", url=url)

    def run(self, script):
        return self._post("/execute/sync", script=script, args=[])

    def click(self, selector):
        (found,) = self._post("/element", using="css selector", value=selector).values()
        self._post(f"/element/{found}/click")

    def _post(self, path, **body):
        self._driver.request("POST", self._path + path, json.dumps(body))
        response = self._driver.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value
