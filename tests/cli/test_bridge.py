import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pylsl
import pytest

from bench.bridge.device import StandIn
from bench.rig.daemon import PUPILD, ROOT
from edge.cli import main

BLIND = ("--config", os.devnull)


@pytest.mark.parametrize(("kind", "name"), [("mouse", "pynput"), ("lsl", "pylsl")])
def test_a_missing_library_is_named(kind, name, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, name, None)
    assert main(["bridge", kind, *BLIND]) == 1
    assert capsys.readouterr().err == (
        f"pupild: {name} is not installed: in pupild's folder, run pip install '.[{kind}]'\n"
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


def test_a_missing_liblsl_is_said_plainly(tmp_path):
    """The real pylsl, as on a computer for which it has no library."""
    shutil.copytree(Path(pylsl.__file__).parent, tmp_path / "pylsl", ignore=shutil.ignore_patterns("*.so*"))
    env = os.environ | {"PYTHONPATH": os.pathsep.join((str(tmp_path), str(ROOT)))}
    done = subprocess.run([*PUPILD, "bridge", "lsl", *BLIND], env=env, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("pupild: liblsl is missing")


@pytest.mark.parametrize("command", [("desktop",), ("bridge", "mouse")])
def test_wayland_is_refused_with_what_to_use(command, monkeypatch, capsys):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    assert main([*command, *BLIND]) == 1
    assert re.search("cannot run on Wayland.*X11.*bridge usb", capsys.readouterr().err)
