"""`pupild watch` on a fleet of real daemons. FLEET_SIZE=20 runs a large one."""

import os
import subprocess
import time

import cv2
import numpy as np

from bench.rig.daemon import PUPILD
from bench.rig.waiting import until
from edge.demo.face import with_noise

SIZE = int(os.environ.get("FLEET_SIZE", 3))
WALL = np.tile(np.linspace(60, 160, 160, dtype=np.uint8), (120, 1))


def fill(folder, image):
    folder.mkdir(exist_ok=True)
    for number in range(2):
        cv2.imwrite(str(folder / ".new.pgm"), with_noise(image, number))
        (folder / ".new.pgm").replace(folder / f"{number}.pgm")
    return folder


def test_a_killed_device_and_a_covered_one_come_first(tmp_path, broker, start_daemon):
    def rows():
        """Of the last whole table."""
        tables = screen.read_text().split(broker.url)
        return [line.split()[:3] for line in tables[-2].splitlines() if "kiosk" in line] if tables[2:] else []

    names, screen = [f"kiosk{number:02}" for number in range(SIZE)], tmp_path / "screen"
    daemons = [
        start_daemon(
            broker.url,
            fill(tmp_path / f"{name}-view", WALL),
            folder=tmp_path / name,
            config=f"preset = '{'summary' if name == names[-1] else 'kiosk'}'\ncamera.fps = 5",
            env={"PUPILD_DEVICE_ID": name},
        )
        for name in names
    ]
    with (
        screen.open("w") as output,
        subprocess.Popen([*PUPILD, "watch"], env=daemons[0].env, stdout=output) as watch,
    ):
        try:
            until(lambda: rows() == [[name, "online", "ok"] for name in names], timeout_s=150)
            start_s = time.monotonic()
            daemons[-2].kill()
            fill(tmp_path / f"{names[-1]}-view", WALL * 0)
            until(lambda: rows()[:2] == [[names[-2], "offline", "-"], [names[-1], "online", "covered"]])
            print(f"Both were named after {time.monotonic() - start_s:.1f} s")
            assert rows()[2:] == [[name, "online", "ok"] for name in names[:-2]]
        finally:
            watch.terminate()
