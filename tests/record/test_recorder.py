import csv
import errno
import gzip
import json
import tracemalloc
from contextlib import closing
from itertools import accumulate
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from bench import record as bench
from bench.bridge.device import READY
from bench.record import INFO
from edge.errors import ConfigError
from edge.protocol.events import Blink, Dwell, FixationEnd, Heartbeat, Mark
from edge.protocol.messages import Gaze
from edge.record.dataset import Dataset
from edge.record.recorder import Recorder
from edge.record.resampler import Frame, Resampler
from edge.record.tables import text_cell

START_MS = 123_456


def gaze(time_ms, x=0.5, calibrated=True):
    y = None if x is None else 0.25
    return Gaze(x, y, calibrated, x, y, x and 500, seq=0, time=1e9, uptime_ms=START_MS + time_ms)


def at(time_ms, event):
    return replace(event, uptime_ms=START_MS + time_ms)


def record(folder, *messages, info=INFO, **options):
    with closing(Recorder(Dataset(folder, **options))) as recorder:
        for message in (info, READY, *messages):
            recorder.hear(message)


def read(folder, ending, run=1):
    (path,) = folder.rglob(f"*run-{run:02}*_{ending}")
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def resample(frames):
    resampler = Resampler()
    return [sample for frame in frames for sample in resampler.add(Frame(*frame))]


def test_a_run_is_valid_and_holds_the_samples_the_geometry_and_the_events(tmp_path, validate):
    folder = tmp_path / "study"
    record(
        folder,
        *(gaze(0, 0.1), gaze(40, 0.5), at(45, Mark("trial 1")), gaze(70, None), gaze(100, 0.2, False)),
        *(gaze(120, 0.2, False), at(120, FixationEnd(0.3, 0.25, 40, 80)), at(120, Blink(50))),
        *(at(120, Dwell("Tea", 1)), replace(READY, mode="paused")),
        size_px=(1000, 800),
    )
    samples = read(folder, "physio.tsv.gz")
    assert [int(row[0]) for row in samples] == list(range(0, 121, 10))
    assert [row[1] for row in samples] == ["100.0", "200.0", "300.0", "400.0", "500.0"] + ["n/a"] * 5 + [
        "200.0"
    ] * 3
    assert (samples[0][2], samples[0][-1], samples[-1][-1]) == ("200.0", "1", "0")
    assert read(folder, "events.tsv")[1:] == [
        ["0.0", "0", "mode", "active"],
        ["0.0", "0", "calibration", "calibrated 0.030"],
        ["0.045", "0", "mark", "trial 1"],
        ["0.12", "0", "dwell", "Tea"],
        ["0.12", "0", "mode", "paused"],
    ]
    assert read(folder, "physioevents.tsv.gz") == [
        ["0", "0.04", "fixation", "300.0", "200.0"],
        ["70", "0.05", "blink", "n/a", "n/a"],
    ]
    physio, events = read(folder, "physio.json"), read(folder, "events.json")
    assert (physio["DataLoss"], physio["UncalibratedShare"]) == pytest.approx((5 / 13, 3 / 13), abs=1e-4)
    assert physio["AverageCalibrationError"] == pytest.approx(1.33)
    screen = events["StimulusPresentation"]
    assert (screen["ScreenSize"], screen["ScreenDistance"], events["Assumed"]) == ([0.477, 0.268], 0.5, [])
    assert validate(folder) == []


def test_an_empty_room_and_awkward_labels_are_valid_too_and_what_is_assumed_is_said(
    tmp_path, validate, caplog
):
    labels = {
        "=1+1": "'=1+1",
        " @SUM(A1)": "' @SUM(A1)",
        "n/a": "'n/a",
        "a\tb\r\nc": "a␉b␍␊c",
        '"hi"; 中文, C:\\x': '"hi"; 中文, C:\\x',
    }
    folder = tmp_path / "study"
    record(
        folder,
        *(at(0, Mark(label)) for label in labels),
        at(1000, Heartbeat()),
        info=replace(INFO, screen=None),
    )
    assert [row[3] for row in read(folder, "events.tsv")[3:]] == list(labels.values())
    assert read(folder, "events.json")["Assumed"] == ["ScreenSize", "ScreenResolution", "ScreenDistance"]
    assert read(folder, "physio.json")["DataLoss"] == 1 and "screen_width_mm" in caplog.text
    assert validate(folder) == []


@given(st.text(min_size=1))
def test_any_label_is_one_cell_and_no_formula(label):
    (line,) = text_cell(label).splitlines()
    ((cell,),) = csv.reader([line], delimiter="\t")
    assert "\t" not in line and cell != "n/a" and not cell.lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    ("intervals_ms", "joined"),
    [([33] * 5, True), ([33, 33, 67], True), ([33, 33, 100], False), ([200] * 3, True), ([300], False)],
)
def test_frames_are_joined_unless_some_were_lost(intervals_ms, joined):
    samples = resample((time_ms, (1.0,)) for time_ms in accumulate([0, *intervals_ms]))
    assert all(sample.values for sample in samples) == joined


@given(st.lists(st.tuples(st.integers(0, 2000), st.booleans()), min_size=1))
def test_samples_are_even_and_on_the_line_whatever_the_frames_times(frames):
    samples = resample((time_ms, (time_ms,) if seen else None) for time_ms, seen in frames)
    assert [it.time_ms for it in samples] == list(range(0, max(frames)[0] + 1, 10))
    assert all(it.values == pytest.approx((it.time_ms,)) for it in samples if it.values)


def test_heartbeats_break_no_line_and_fill_a_pause_with_gaps(tmp_path):
    record(tmp_path, gaze(0), at(30, Heartbeat()), gaze(30), at(2000, Heartbeat()), gaze(2000), gaze(2030))
    seen = [int(row[0]) for row in read(tmp_path, "physio.tsv.gz") if row[1] != "n/a"]
    assert seen == [0, 10, 20, 30, 2000, 2010, 2020, 2030]


@pytest.mark.parametrize(
    ("between", "time_ms"),
    [(replace(INFO, boot_id="new"), -5000), (replace(READY, profile="Ben"), 60), (INFO, 10**15)],
    ids=["a restart", "another person", "a long silence"],
)
def test_a_new_run_begins_after(tmp_path, between, time_ms):
    record(tmp_path, gaze(0), gaze(30), between, gaze(time_ms), gaze(time_ms + 20))
    assert [len(read(tmp_path, "physio.tsv.gz", run)) for run in (1, 2)] == [4, 3]


def test_nothing_that_is_there_is_overwritten_even_by_two_at_once(tmp_path):
    record(tmp_path, gaze(0))
    (tmp_path / "dataset_description.json").write_text("mine")
    next(tmp_path.rglob("*_events.tsv")).unlink()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with closing(Recorder(Dataset(tmp_path))) as other:
        other.hear(INFO)
        other.hear(gaze(0, 0.25))
        record(tmp_path, gaze(0, 0.75))
    assert {path: path.read_bytes() for path in before} == before
    assert [read(tmp_path, "physio.tsv.gz", run)[0][1] for run in (2, 3)] == ["480.0", "1440.0"]


def test_a_subject_is_no_path(tmp_path):
    with pytest.raises(ConfigError, match="subject"):
        Dataset(tmp_path, subject="../anna")


def test_memory_does_not_grow_with_the_recording(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)

    def peak(seconds):
        tracemalloc.start()
        bench.record((gaze(seq * 33, seq % 97 / 100) for seq in range(seconds * 30)), tmp_path)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20) + 100_000 > peak(200)  # The 18,000 more rows would take 1.5 MB.


def test_a_disk_that_is_full_from_the_start_leaves_the_data_set_as_it_was(tmp_path, monkeypatch):
    record(tmp_path, gaze(0))
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(OSError, match="No space"):
        record(tmp_path, gaze(0))
    assert set(tmp_path.rglob("*")) == before
