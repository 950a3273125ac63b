"""The page's rules that need no device, run in Chromium."""

import json
from itertools import product
from typing import get_args

import pytest

from edge.protocol.state import Blocked, CallReason, CameraState, Trouble
from edge.web.advice import Advice
from tests.web.bedside import Bedside


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    with Bedside(tmp_path_factory.mktemp("scripts"), browser) as bedside:
        yield bedside.open("profiles")


def test_each_of_the_devices_words_has_a_carers_sentence(page):
    tables = page.evaluate("async () => ({ ...await import('./static/words.js') })")
    kinds = {
        "BLOCKED": Blocked,
        "CALL": CallReason,
        "CAMERA": CameraState,
        "WAITING": Trouble,
        "ADVICE": Advice,
    }
    for table, kind in kinds.items():
        assert set(tables[table]) == set(get_args(kind)) - {"ok"}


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


def test_every_label_gets_a_button_that_the_person_can_hit(page):
    cases = list(product((0, 1, 3, 4, 11, 500), (1, 2, 3, 6, 16), (1, 2, 4, 9)))
    plan = """async (cases) => {
        const { layout } = await import("./static/layout.js");
        const labels = (length) => Array.from({ length }, (_, number) => String(number));
        const state = (columns, rows) => ({ profile: "a", grid: { columns, rows }, preferences: {} });
        const size = { width: 1920, height: 1080 };
        return JSON.stringify(cases.map(([count, ...grid]) => layout(labels(count), state(...grid), size)));
    }"""
    for (count, columns, rows), board in zip(cases, json.loads(page.evaluate(plan, cases)), strict=True):
        labels = [cell["label"] for cells in board["pages"] for cell in cells if cell]
        assert [label for label in labels if label.isdigit()] == [str(number) for number in range(count)]
        assert {"Call for help", "Recentre", "Undo recentre"} <= set(labels)
        for cells in board["pages"]:
            assert len(cells) == board["columns"] * board["rows"] and cells[-1]["label"] == "Rest"
        assert board["cramped"] == (columns * rows < 3)
        assert board["cramped"] or (board["columns"] <= columns and board["rows"] <= rows)
