"""The manual's links lead somewhere, and it names every request and topic."""

import re

import pytest

from bench.rig.daemon import ROOT
from edge.protocol.messages import TOPICS
from edge.protocol.requests import REQUESTS
from edge.protocol.state import State

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "models/README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert PAGES
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    "names", [REQUESTS, TOPICS, State.__struct_fields__], ids=["requests", "topics", "state"]
)
def test_the_reference_names_them_all(names):
    text = "".join(page.read_text() for page in ROOT.glob("docs/reference/*.md"))
    assert [name for name in names if f"`{name}`" not in text] == []
