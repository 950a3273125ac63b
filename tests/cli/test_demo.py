import math
import os
import re
import signal
import subprocess
import urllib.request

import pytest

from bench.rig.daemon import PUPILD, ROOT
from bench.rig.waiting import until
from edge import Tracker
from edge.cli import main
from edge.demo.face import pose_at, render


def test_the_demo_shows_pupils_gaze_events_and_the_page_and_stops_cleanly(tmp_path):
    log = tmp_path / "log"
    env = os.environ | {"PUPILD_CONFIG": str(tmp_path / "never read.toml")}
    with log.open("wb") as file:
        demo = subprocess.Popen([*PUPILD, "demo"], stdout=file, stderr=file, cwd=ROOT, env=env)
    try:
        for line in (r"^pupils +left \( *\d", r"^gaze +\(", "^event +blink", "^event +zone_enter +zone="):
            until(lambda line=line: re.search(line, log.read_text(), re.MULTILINE), line)
        with urllib.request.urlopen(re.search(r"http://127\S+", log.read_text())[0]) as page:
            assert b"pupild" in page.read()
        demo.send_signal(signal.SIGTERM)
        assert demo.wait(60) == 0
    finally:
        demo.kill()
    assert "Traceback" not in log.read_text()


def test_an_unreadable_source_is_one_line(tmp_path, capsys):
    assert main(["demo", "--source", str(tmp_path / "a.mp4")]) == 1
    assert capsys.readouterr().err == f"pupild: {tmp_path}/a.mp4: No such file or directory\n"


@pytest.mark.parametrize("time_s", [1, 2.5, 5.5, 7, 9.5, 11])
def test_the_tracker_sees_the_face_do_what_its_script_says(time_s):
    picture = render(pose := pose_at(time_s))
    sample = Tracker().process(picture.image, time_s)
    for eye, truth in ((sample.left, picture.left), (sample.right, picture.right)):
        assert eye.state == ("closed" if pose.closed else "open")
        assert math.dist((eye.x, eye.y), truth) < (10 if pose.closed else 3)
