"""The hour's and the day's totals, through midnights, stops and power cuts."""

import shutil
from contextlib import closing
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.protocol.messages import Summary, Today, Visit
from edge.visits.counts import Counts, SavedCounts
from edge.visits.file import CountsFile

HOUR = 3600
MORNING = int(datetime(2026, 3, 3, 9).timestamp()) // HOUR * HOUR


class Kiosk:
    def __init__(self, hourly=False):
        self.hourly, self.unix_s, self.news, self.writes = hourly, MORNING, [], []
        self.start()

    def start(self):
        """With no `stop` before it, this follows a power cut."""
        saved = msgspec.json.decode(self.writes[-1][1], type=SavedCounts) if self.writes else None
        self.counts = Counts(saved, self.save, hourly=self.hourly)
        return self.wait(1)

    def save(self, saved):
        self.writes.append((self.unix_s, msgspec.json.encode(saved)))

    def stop(self):
        self.news += self.counts.close()
        return self

    def wait(self, seconds, watching=True):
        for _ in range(seconds):
            self.unix_s += 1
            self.news += self.counts.step(self.unix_s, self.unix_s, watching)
        return self

    def jump(self, seconds):
        self.unix_s += seconds
        return self

    def visit(self, count=1, zone="left", cell=4):
        for _ in range(count):
            self.counts.add(Visit("id", 5000, 2000, {zone: 1500}), {cell: 2000})
            self.wait(5)
        return self

    def told(self, kind):
        return [one for one in self.news if isinstance(one, kind)]

    @property
    def today(self):
        return self.told(Today)[-1]


def test_the_summary_leaves_out_what_rests_on_fewer_than_five_visits():
    kiosk = Kiosk().visit(4).jump(HOUR).wait(1).visit(5).visit(1, "right", 7).stop()
    few, enough = kiosk.told(Summary)
    assert (few.start, few.visits, few.attended_ms, few.zones, few.heat_map) == (
        MORNING,
        None,
        None,
        {},
        None,
    )
    assert (enough.visits, enough.attended_visits, enough.zones) == (6, 6, {"left": 7500})
    assert enough.heat_map == ((None,) * 4, (10_000, None, None, None), (None,) * 4)


def test_time_with_a_blind_camera_or_no_frames_is_not_watched():
    (summary,) = Kiosk().wait(100).wait(500, watching=False).jump(500).wait(21).stop().told(Summary)
    assert summary.duration_s == 120


@pytest.mark.parametrize("off_s", [30, 5 * HOUR])
@pytest.mark.parametrize("hourly", [False, True])
def test_the_open_hour_outlasts_a_power_cut(hourly, off_s):
    kiosk = Kiosk(hourly).visit(6).wait(60).jump(off_s).start().jump(HOUR).wait(1)
    summary = kiosk.told(Summary)[0]
    assert (summary.start, summary.visits, summary.zones) == (MORNING, 6, {"left": 9000})
    assert 60 <= summary.duration_s <= 92
    assert kiosk.today.visits == 6


def test_a_summary_that_is_sent_again_after_a_power_cut_has_the_same_id():
    kiosk = Kiosk().jump(HOUR - 100).visit(13).wait(36).start()
    first, again = kiosk.told(Summary)
    assert (first.id, first.visits, kiosk.today.visits) == (again.id, 13, 13)


def test_an_empty_room_writes_nothing():
    kiosk = Kiosk().wait(2 * HOUR).jump(24 * HOUR).wait(70).stop()
    assert kiosk.writes == [] and len(kiosk.told(Summary)) == 4


def test_the_day_follows_each_visit_and_starts_again_at_midnight():
    kiosk = Kiosk().visit(3)
    assert kiosk.today == Today(MORNING + 1, 3, 3, 6000, last_visit=MORNING + 11)
    kiosk.jump(24 * HOUR).wait(1)
    assert kiosk.today == Today(kiosk.unix_s, last_visit=MORNING + 11)


def test_a_clock_that_starts_in_yesterday_does_not_bring_back_its_count():
    kiosk = Kiosk().visit(3).jump(HOUR).wait(70).jump(15 * HOUR).wait(70)
    since = kiosk.today.since
    assert kiosk.jump(-2 * HOUR).start().today == Today(since, last_visit=MORNING + 11)


def test_hourly_counts_tell_nothing_that_the_summaries_do_not():
    kiosk = Kiosk(hourly=True).visit(3).jump(HOUR).wait(1).visit(7)
    assert set(kiosk.told(Today)) == {Today(MORNING + 1)}
    assert kiosk.jump(HOUR).wait(1).today == Today(MORNING + 1, 7, 7, 14_000)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 2000), st.booleans()), max_size=8))
def test_writes_are_a_minute_apart_and_a_power_cut_loses_only_the_last_minute(spells):
    kiosk, least, most = Kiosk(), 0, 0
    for visits, quiet_s, cut in spells:
        kiosk.visit(visits).wait(60).jump(quiet_s).visit(visits)
        least, most = least + visits + (0 if cut else visits), most + 2 * visits
        if cut:
            kiosk.wait(1).jump(60).start()
    times_s = [time_s for time_s, _ in kiosk.writes]
    assert all(after - before >= 60 for before, after in pairwise(times_s))
    assert least <= kiosk.today.visits <= most


def test_the_first_format_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("counts_v1.json"), tmp_path / "counts.json")
    saved = CountsFile(tmp_path).load()
    assert (saved.day.visits, saved.hour.summary().zones) == (20, {"tea": 9000})


def test_a_damaged_file_is_kept_and_counting_starts_again(tmp_path, caplog):
    (tmp_path / "counts.json").write_text('{"version": 1, "da')
    with closing(CountsFile(tmp_path)) as file:
        assert file.load() is None and "starts again" in caplog.text
        file.save(saved := SavedCounts(1, Today(MORNING, 2)))
    assert CountsFile(tmp_path).load() == saved and (tmp_path / "counts.json.damaged").exists()
