import logging
import os

import pytest
from systemd import journal

from edge.daemon.systemd import Supervisor, start_logging


@pytest.fixture
def entries(monkeypatch):
    """What would reach the journal."""
    sent = []
    monkeypatch.setattr(journal, "sendv", lambda *fields: sent.append(fields))
    yield sent
    logging.getLogger("edge").setLevel(logging.NOTSET)


def log_a_fault(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(logging.root, "handlers", [])
        start_logging("bedside")
        logging.getLogger("edge.daemon").error("camera busy", extra={"CAMERA": "busy"})


def test_the_journal_gets_fields(entries, monkeypatch):
    stream = os.fstat(2)
    monkeypatch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
    log_a_fault(monkeypatch)
    (fields,) = entries
    wanted = {
        "MESSAGE=camera busy",
        "PRIORITY=3",
        "SYSLOG_IDENTIFIER=pupild",
        "DEVICE_ID=bedside",
        "CAMERA=busy",
    }
    assert wanted <= set(fields)


def test_a_terminal_that_inherited_the_variable_still_gets_the_log(entries, monkeypatch, capsys):
    monkeypatch.setenv("JOURNAL_STREAM", "0:0")
    log_a_fault(monkeypatch)
    assert (entries, capsys.readouterr().err) == ([], "ERROR camera busy\n")


def test_the_watchdog_is_fed_four_times_a_period_and_status_only_on_change(monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "10000000")
    supervisor, told = Supervisor(), []
    supervisor.notify = told.append
    for frame in range(600):
        supervisor.report(frame / 30, "ok", "", "two\nlines")
    assert sorted(told) == ["STATUS=camera ok | two lines", *["WATCHDOG=1"] * 8]
