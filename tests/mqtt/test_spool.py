import shutil
from pathlib import Path
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from edge.mqtt import spool as spool_module
from edge.mqtt.spool import FILE_NAME, Entry, Spool

VERSION_1 = Path(__file__).with_name("spool_v1.jsonl")


def test_the_first_format_opens_whole(tmp_path):
    shutil.copy(VERSION_1, tmp_path / FILE_NAME)
    assert list(Spool(tmp_path).waiting) == [Entry("visit", '{"id":"a"}'), Entry("summary", '{"id":"b"}')]


def test_a_topic_that_was_switched_off_is_not_sent_after_all(tmp_path):
    shutil.copy(VERSION_1, tmp_path / FILE_NAME)
    assert [entry.topic for entry in Spool(tmp_path, ["summary"]).waiting] == ["summary"]


def test_a_line_torn_by_a_power_cut_costs_no_other(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(VERSION_1.read_bytes()[:-20] + b"\xff\0")
    spool = Spool(tmp_path)
    spool.waiting.append(Entry("visit", "later"))
    spool.save()
    assert [entry.payload for entry in Spool(tmp_path).waiting] == ['{"id":"a"}', "later"]


def test_a_refused_write_is_logged_once_and_made_later(tmp_path, caplog):
    (folder := tmp_path / "state").touch()
    spool = Spool(folder)
    spool.waiting.append(Entry("visit", "kept"))
    spool.save()
    spool.save()
    assert len(caplog.records) == 1
    folder.unlink()
    spool.save()
    assert Spool(folder).waiting == spool.waiting


@given(st.lists(st.sampled_from(["add", "add", "add", "save", "restart", "deliver all"]), min_size=30))
def test_the_file_is_bounded_and_gives_back_the_newest(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("spool")
    with patch.object(spool_module, "MAX_ENTRIES", 3), patch("os.fsync"):
        spool = Spool(folder)
        for number, step in enumerate(steps):
            if step == "add":
                spool.waiting.append(Entry("visit", str(number)))
                continue
            if step == "deliver all":
                spool.waiting.clear()
            spool.save()
            assert Spool(folder).waiting == spool.waiting
            assert sum(len(file.read_bytes().split()) for file in folder.iterdir()) <= 9
            spool = Spool(folder) if step == "restart" else spool
