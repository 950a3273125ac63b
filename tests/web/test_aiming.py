"""The Aim view, in Chromium."""

from playwright.sync_api import expect

from tests.web.bedside import assert_accessible, button


def test_the_advice_is_true_of_the_picture(bedside):
    page = bedside.open("aim")
    for pose, advice in [
        ({"scale": 1.0, "y": 0.28}, "Tilt the camera up"),
        ({"closed": True}, "Both eyes are shut"),
        ({"x": 5}, "No face found"),
        ({"x": 0}, "Part of the face is out of the picture"),
        ({"scale": 1.0, "y": 0.45, "roll_deg": 180}, "upside down"),
        ({"scale": 0.8, "y": 0.58}, "Well aimed"),
    ]:
        bedside.actor.pose(**pose)
        expect(page.locator("#advice")).to_contain_text(advice)
    expect(page.locator("#closer")).to_contain_text("More pixels on the eyes")
    assert_accessible(page)
    bedside.actor.look(0.5, 0.5)
    expect(page.locator("#closer")).to_be_hidden()
    expect(page.locator("#left-state")).to_contain_text("open")

    button(page, "Pause").click()
    expect(page.locator("#no-picture")).to_have_text("Paused")
    expect(page.locator("#advice")).to_be_empty()
