import argparse
import subprocess

import pytest

from bench import fetch
from edge.errors import PupildError


def test_a_set_is_taken_at_its_commit_and_a_failure_leaves_nothing(tmp_path, monkeypatch):
    repository = tmp_path / "host/owner/sets"
    (repository / "clips").mkdir(parents=True)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    subprocess.run([*git, "init", "-q"], check=True)
    for text in ("pinned", "later"):
        (repository / "clips/a.txt").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", text], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD~"], text=True).strip()
    sources = {
        "there": fetch.Source("owner/sets", commit, "clips", "there"),
        "one": fetch.Source("owner/sets", commit, "clips", "one", ("a.txt",)),
        "gone": fetch.Source("owner/gone", commit, "clips", "gone"),
    }
    monkeypatch.setattr(fetch, "SOURCES", sources)
    with pytest.raises(PupildError, match="cannot fetch owner/gone"):
        fetch.run(argparse.Namespace(data=tmp_path / "data", only=sources, host=(tmp_path / "host").as_uri()))
    assert {path.name for path in (tmp_path / "data").iterdir()} == {"there", "one"}
    assert (
        (tmp_path / "data/there/a.txt").read_text() == "pinned" == (tmp_path / "data/one/a.txt").read_text()
    )
