import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge.desktop.changes import differs, moves

BOX, BLANK = (110 / 1000, 207 / 600), (0.55, 0.5)


def screen(scale, *, window=(80, 60), first_row=0, caret=False, clock="10:15"):
    """A window with a list, whose rows all have the same tick box."""
    image = Image.new("RGBA", (1000 * scale, 600 * scale), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13 * scale)

    def rectangle(*corners, **style):
        draw.rectangle([value * scale for value in corners], **style)

    draw.text((950 * scale, 0), clock, "black", font)
    if window:
        x, y = window
        rectangle(x, y, x + 700, y + 480, outline="grey", width=scale)
        for row in range(22):
            top = y + 20 * (row + 1)
            rectangle(x + 24, top, x + 36, top + 12, outline="black", width=scale)
            words = ("Bread", "Milk and eggs", "Tea", "Apples, pears", "Soap")[(row + first_row) % 5]
            draw.text(((x + 60) * scale, top * scale), words, "black", font)
    if caret:
        rectangle(120, 198, 121, 216, fill="black")
    return np.array(image)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    ("point", "change", "expected"),
    [
        (BOX, {}, False),
        (BOX, {"caret": True}, False),
        (BOX, {"clock": "10:16"}, False),
        (BLANK, {"clock": "10:16"}, False),
        (BOX, {"window": (83, 60)}, True),
        (BOX, {"window": None}, True),
        (BOX, {"first_row": 1}, True),
        (BLANK, {"window": (200, 60)}, True),
        (BLANK, {"window": None}, True),
    ],
)
def test_a_window_that_moved_closed_or_scrolled_differs_and_a_caret_does_not(point, change, expected, scale):
    assert differs(screen(scale), screen(scale, **change), point, scale) is expected


def test_a_caret_is_no_video():
    assert moves(screen(1), screen(1, first_row=1), BOX, 1) and not moves(
        screen(1), screen(1, caret=True), BOX, 1
    )
