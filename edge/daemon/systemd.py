"""Readiness, status, the watchdog and the journal. systemd-python is needed only under systemd."""

import logging
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec

log = logging.getLogger(__name__)

FEEDS_PER_PERIOD = 4


def start_logging(device_id: str) -> None:
    """To the journal, with fields, if that is where standard error leads; else to standard error."""
    stream = os.fstat(2)
    handler: logging.Handler
    if os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}" and find_spec("systemd"):
        from systemd.journal import JournalHandler

        handler = JournalHandler(SYSLOG_IDENTIFIER="pupild", DEVICE_ID=device_id)
        pattern = "%(message)s"
    else:
        handler = logging.StreamHandler(sys.stderr)
        pattern = "%(levelname)s %(message)s"
    logging.basicConfig(handlers=[handler], format=pattern)
    logging.getLogger("edge").setLevel(logging.INFO)


class Supervisor:
    """What the frame loop tells the log, and systemd if it is there."""

    def __init__(self) -> None:
        self.notify: Callable[[str], object] = lambda _message: None
        self._camera, self._broker = ("starting", ""), ""
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / FEEDS_PER_PERIOD
        self._due_s = 0.0
        if "NOTIFY_SOCKET" in os.environ:
            try:
                from systemd.daemon import notify
            except ImportError:
                log.error("cannot report to systemd without systemd-python: install python3-systemd")
            else:
                self.notify = notify

    def report(self, now_s: float, camera: str, detail: str, broker: str) -> None:
        """Only the frame loop calls this, so the watchdog starves when that loop stops."""
        if self._period_s and now_s >= self._due_s:
            self._due_s = now_s + self._period_s
            self.notify("WATCHDOG=1")
        if (camera, detail) != self._camera or broker != self._broker:
            words = f"camera {camera}: {detail}" if detail else f"camera {camera}"
            if (camera, detail) != self._camera:
                log.log(
                    logging.INFO if camera in ("starting", "ok") else logging.ERROR,
                    words,
                    extra={"CAMERA": camera},
                )
            self._camera, self._broker = (camera, detail), broker
            self.notify(" ".join(f"STATUS={words} | {broker}".split()))
