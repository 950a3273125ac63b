import os
import socket
import subprocess
import sys

import pytest

from bench.bridge.device import StandIn
from bench.rig.daemon import PUPILD
from edge.cli import main

BLIND = ("--config", os.devnull)


@pytest.mark.parametrize(("kind", "name"), [("mouse", "pynput"), ("lsl", "pylsl")])
def test_a_missing_library_is_named(kind, name, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, name, None)
    assert main(["bridge", kind, *BLIND]) == 1
    assert capsys.readouterr().err == (
        f"pupild: this bridge needs {name}, from the extra pupild[{kind}]: pip install {name}\n"
    )


@pytest.mark.parametrize(
    "flags", [("opengaze", "--listen", "4242"), ("mouse", "--screen", "0x0"), ("usb", "--key", "ctrl")]
)
def test_a_bad_flag_is_refused(flags, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["bridge", *flags])
    assert repr(flags[2]) in capsys.readouterr().err


def test_a_port_that_is_taken_is_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as rival:
        address = f"127.0.0.1:{rival.getsockname()[1]}"
        assert main(["bridge", "opengaze", *BLIND, "--listen", address]) == 1
    assert f"cannot listen on {address}" in capsys.readouterr().err


def test_with_no_device_named_it_takes_the_only_one_and_never_guesses_between_two(broker):
    command = [*PUPILD, "bridge", "opengaze", *BLIND, "--broker", broker.url, "--listen", "127.0.0.1:0"]
    with StandIn(broker.url, "bedside", beat_s=0.2):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bridge:
            assert "bedside: working\n" in bridge.stderr
            bridge.terminate()
        with StandIn(broker.url, "kitchen"):
            done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "['bedside', 'kitchen']" in done.stderr
