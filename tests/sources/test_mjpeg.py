import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.demo.face import Pose, render
from edge.errors import PupildError
from edge.sources import mjpeg
from tests.sources.jpegs import DAMAGE, HARMLESS, encoded

FACE = render(Pose(), (320, 240)).image
WHOLE = encoded(FACE)


@pytest.mark.parametrize("restart_interval", [0, 20])
@pytest.mark.parametrize("flaw", HARMLESS)
def test_a_harmless_flaw_gives_opencvs_pixels_quietly(capfd, flaw, restart_interval):
    whole = encoded(FACE, restart_interval)
    assert flaw == "none" or HARMLESS[flaw](whole) != whole
    image = mjpeg.Decoder("camera").decode(HARMLESS[flaw](whole))
    assert np.array_equal(image, cv2.imdecode(np.frombuffer(whole, np.uint8), cv2.IMREAD_GRAYSCALE))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("restart_interval", [0, 20])
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("flaw", ["none", "608 spare bytes in the header", "odd scan parameters", "JFIF 2"])
def test_a_harmless_flaw_does_not_hide_damage(flaw, damage, restart_interval):
    sent, decoder = HARMLESS[flaw](encoded(FACE, restart_interval)), mjpeg.Decoder("camera")
    for at in range(1500, len(sent) - 3500, 499):
        assert decoder.decode(sent) is not None and decoder.decode(sent) is not None
        assert decoder.decode(DAMAGE[damage](sent, at)) is None


def test_a_progressive_snapshot_is_decoded():
    jpeg = cv2.imencode(".jpg", FACE, (cv2.IMWRITE_JPEG_PROGRESSIVE, 1))[1].tobytes()
    assert np.abs(mjpeg.Decoder("camera").decode(jpeg).astype(int) - FACE).mean() < 2


def test_nothing_but_damage_is_a_fault_with_a_cause(monkeypatch):
    monkeypatch.setattr(mjpeg, "GIVE_UP_S", 0)
    with pytest.raises(PupildError, match=r"camera: every picture is damaged .*[Pp]remature end"):
        mjpeg.Decoder("camera").decode(WHOLE[:2000])


def test_a_picture_past_the_limit_is_refused_before_it_is_decoded():
    huge = WHOLE.replace(b"\x08\0\xf0\x01\x40", b"\x08\xf0\0\xf0\0", 1)
    with pytest.raises(PupildError, match="larger than the limit"):
        mjpeg.Decoder("camera").decode(huge)


@given(st.integers(0, 700), st.integers(0, 30), st.binary(max_size=30))
def test_any_header_gives_a_picture_or_none(at, lost, added):
    try:
        image = mjpeg.Decoder("camera").decode(WHOLE[:at] + added + WHOLE[at + lost :])
    except PupildError as error:
        assert "larger than the limit" in str(error)
    else:
        assert image is None or image.ndim == 2
