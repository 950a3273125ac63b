import os

import pytest

from edge import __version__
from edge.cli import main


def test_alone_it_lists_the_commands_and_prints_the_pages_link(tmp_path, monkeypatch, capsys):
    (tmp_path / "web-token").write_text("a-token-that-is-long-enough\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("PUPILD_CONFIG", os.devnull)
    assert main([]) == 0
    shown = capsys.readouterr().out
    assert "bridge" in shown and shown.endswith(":8480/?token=a-token-that-is-long-enough\n")


def test_it_tells_its_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"pupild {__version__}\n"
