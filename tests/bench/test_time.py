import json
import subprocess
import sys

from bench.peer import ROOT


def test_every_row_runs_and_finds_the_face_where_there_is_one(tmp_path):
    command = [sys.executable, "-m", "bench", "time", "--frames", "2", "--rounds", "1", "--out", tmp_path]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    rows = json.loads((tmp_path / "time.json").read_bytes())["rows"]
    assert {row["row"]["engine"] for row in rows} >= {"default", "paper", "opencv"}
    assert all(row["found_percent"] == 100 * (row["row"]["clip"] in ("face", "large")) for row in rows)
    assert "158.95" in report
    assert (tmp_path / "time.svg").read_text().count("<rect") == len(rows) + 1
