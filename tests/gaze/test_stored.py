import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from bench.gaze.simulator import Person
from edge import Calibration, Sample
from edge.gaze.settings import GazeSettings
from tests.gaze.stage import MIDDLE, YES, drifted, measurements

VERSION_1 = json.loads(Path(__file__).with_name("profile_v1.json").read_text())
"""A profile of the first release, and its points for some `samples`, with its recentre and without."""


SHORT = pytest.mark.xfail(strict=True, reason="with no gaze network, a nod now moves the point otherwise")


def first_release(folder, **changes):
    (path := folder / "anna.json").write_text(json.dumps(VERSION_1["profile"] | changes))
    return Calibration.load(path)


def test_a_profile_of_the_first_release_opens_whole_and_needs_a_check(tmp_path):
    loaded = first_release(tmp_path)
    looks, (recentre,) = loaded.sittings
    assert (len(looks), loaded.needs_check) == (len(VERSION_1["profile"]["targets"]), True)
    assert loaded.seen_at(recentre) == pytest.approx(complex(recentre.x, recentre.y), abs=0.02)


@pytest.mark.parametrize("bar", [0.1, pytest.param(0.01, marks=SHORT)])
def test_it_points_where_it_did_as_the_head_moves(tmp_path, bar):
    loaded = first_release(tmp_path, recentre=None)
    samples = msgspec.convert([it | {"gaze": (0.3, -0.2)} for it in VERSION_1["samples"]], list[Sample])
    assert np.array(list(map(loaded.point, samples))) == pytest.approx(np.array(VERSION_1["points"]), abs=bar)


def test_a_saved_calibration_loads_with_its_eye_screen_and_recentre(tmp_path):
    person, settings = Person(), GazeSettings(screen_width_mm=300, camera_y=1.1)
    samples, targets = measurements(person)
    fitted = Calibration.fit([None, *samples], np.array([YES, *targets]), eye="left", settings=settings)
    fitted = fitted.recentred(measurements(drifted(person, 3), targets=[MIDDLE])[0], np.array(MIDDLE))
    fitted.save(path := tmp_path / "Zoë.json")
    assert list(map(Calibration.load(str(path)).point, samples)) == list(map(fitted.point, samples))


def test_a_file_that_an_editor_saved_with_a_byte_order_mark_loads(tmp_path):
    (path := tmp_path / "anna.json").write_text(json.dumps(VERSION_1["profile"], indent=1), "utf-8-sig")
    assert Calibration.load(path).error < 0.1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "truncated"),
        (b"\xff\xfe", "utf-8"),
        (b'{"version": 2, "preferences": {}}', "version"),
        (b'{"version": 1, "preferences": {}}', "needs a target"),
    ],
)
def test_a_file_with_no_calibration_is_named_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "anna.json").write_bytes(text)
    with pytest.raises(ValueError, match=f"anna.json holds no usable calibration: .*{cause}"):
        Calibration.load(path)
