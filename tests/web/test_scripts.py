"""The page's rules that need no device, run in Chromium."""

import json
import re
from contextlib import closing
from itertools import product
from typing import get_args

import pytest

from edge.policy.closures import Closure
from edge.policy.gestures import Call
from edge.protocol.preferences import Preferences
from edge.protocol.state import Blocked, CallReason, CameraState, Trouble
from edge.web.advice import Advice
from edge.web.page import Page
from edge.web.settings import WebSettings
from tests.rig.browser import tab
from tests.web.bedside import PROGRAMMERS_WORDS


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    with (
        closing(Page(WebSettings(port=0), tmp_path_factory.mktemp("scripts"), print)) as server,
        tab(browser, server.url) as opened,
    ):
        yield opened


def test_each_of_the_devices_words_has_a_carers_sentence(page):
    tables = page.evaluate("""async () => {
        const words = await import("./static/words.js");
        await words.loadWords();
        return { ...words };
    }""")
    kinds = {
        "BLOCKED": Blocked,
        "CALL": CallReason,
        "CAMERA": CameraState,
        "WAITING": Trouble,
        "ADVICE": Advice,
    }
    for table, kind in kinds.items():
        assert set(tables[table]) == set(get_args(kind)) - {"ok"}
        assert not PROGRAMMERS_WORDS.search(" ".join(tables[table].values()))


@pytest.mark.parametrize("longest_ms", [1000, 2500, 4500, 15_000])
def test_holds_of_the_length_that_the_page_asks_for_make_a_call(page, longest_ms):
    words = page.evaluate("async (ms) => (await import('./static/words.js')).callByHolds(ms)", longest_ms)
    times, seconds = map(int, re.findall(r"\d+", words))
    call, hold = Call(Preferences(long_blink_max_ms=longest_ms)), Closure(0, True, False, seconds, flaw=None)
    assert [call.add(hold) for _ in range(times)] == [False, False, True]


def beats(*times_s, late_ms=0):
    return [("heartbeat", 1000 * at, 1000 * at + late_ms, "a") for at in times_s]


STORIES = {
    "on time": ([*beats(0, 1), ("dwell", 1200, 1650, "a")], True),
    "late": ([*beats(0, 1), ("dwell", 1200, 1750, "a")], False),
    "no heartbeat yet": ([("dwell", 0, 0, "a")], False),
    "a backlog from the start": (
        [("heartbeat", 1000 * n, 9000 + n, "a") for n in range(4)] + [("dwell", 3100, 9005, "a")],
        False,
    ),
    "a lag that lasts": (
        [*beats(0, 1), *beats(*range(2, 60), late_ms=900), ("dwell", 59_100, 60_000, "a")],
        False,
    ),
    "recovered": ([*beats(0, 1), *beats(2, late_ms=900), *beats(3), ("dwell", 3100, 3100, "a")], True),
    "another boot": ([*beats(0, 1), ("dwell", 1200, 1200, "b")], False),
    "a day of drift": ([("heartbeat", 1000 * n, 1000.1 * n, "a") for n in range(86_400)], True),
}


def test_the_heartbeat_tells_what_is_late(page):
    judge = """async (stories) => {
        const { Heartbeat } = await import("./static/heartbeat.js");
        return JSON.parse(stories).map((story) => {
            const heartbeat = new Heartbeat();
            return story.map(([event_type, uptime_ms, now, boot_id]) =>
                heartbeat.isTimely({ event_type, uptime_ms, boot_id }, now)).at(-1);
        });
    }"""
    verdicts = page.evaluate(judge, json.dumps([story for story, _ in STORIES.values()]))
    assert dict(zip(STORIES, verdicts, strict=True)) == {
        name: timely for name, (_, timely) in STORIES.items()
    }


def test_every_word_gets_a_button_and_every_page_has_the_call_and_the_check(page):
    cases = list(product((0, 1, 2, 4, 12, 70, 500), (1, 2, 3, 6, 16), (1, 2, 3, 5, 9), (None, 2, 7, 12)))
    plan = """async (cases) => {
        const { layout } = await import("./static/layout.js");
        const size = { width: 1920, height: 1080 };
        return JSON.stringify(cases.map(([length, columns, rows, board_buttons]) => {
            const labels = Array.from({ length }, (_, number) => String(number));
            return layout(labels, { grid: { columns, rows }, preferences: { board_buttons } }, size);
        }));
    }"""
    for (count, columns, rows, most), board in zip(
        cases, json.loads(page.evaluate(plan, cases)), strict=True
    ):
        pages = [[cell and cell["label"] for cell in cells] for cells in board["pages"]]
        labels = [label for cells in pages for label in cells if label]
        room = board["columns"] * board["rows"]
        assert [label for label in labels if label.isdigit()] == [str(number) for number in range(count)]
        assert "Rest" in labels or (room, count) == (4, 2)
        for cells in pages:
            assert len(cells) == room and ("More…" in cells) == (len(pages) > 1)
            assert [cells.index(it) for it in ("Call for help", "Check")] == [
                pages[0].index(it) for it in ("Call for help", "Check")
            ]
        assert room <= max(most or room, 4)
        assert board["cramped"] == (board["columns"] > columns or board["rows"] > rows)
        assert not (board["cramped"] and columns * rows >= 4)
