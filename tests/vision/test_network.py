import shutil

import pytest

from bench.time.graph import float_tensors, macs
from edge import Tracker
from edge.errors import PupildError
from edge.vision import network


@pytest.mark.parametrize("name", ["default", "default-rest", "glimpse", "paper", "refiner", "head", "gaze"])
def test_a_shipped_model_is_int8_throughout_at_the_scale_that_the_code_assumes(name):
    interpreter = network.Interpreter(model_content=network.read_model(name))
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    ends = {"default": inputs, "default-rest": outputs}.get(name, inputs + outputs)
    assert {end["quantization"] for end in ends} == {(network.STEP, 0)}
    assert float_tensors(name) == []


def test_the_detector_s_halves_meet_at_one_scale_and_share_the_work():
    first, second = (
        network.Interpreter(model_content=network.read_model(name)) for name in ("default", "default-rest")
    )
    assert first.get_output_details()[0]["quantization"] == second.get_input_details()[0]["quantization"]
    assert macs("default", padded=True) == pytest.approx(macs("default-rest", padded=True), rel=0.25)


def test_the_detectors_cost_what_they_should():
    assert macs("default") + macs("default-rest") <= 100e6
    assert macs("paper") == pytest.approx(2.7e9, rel=0.03)


def flip_one_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "harm", [flip_one_bit, lambda path: path.unlink(), lambda path: path.write_bytes(b"")]
)
def test_a_missing_or_damaged_model_is_named(harm, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "WEIGHTS", shutil.copytree(network.WEIGHTS, tmp_path / "weights"))
    harm(network.WEIGHTS / "refiner.tflite")
    with pytest.raises(PupildError, match=r"^[^\n]*refiner\.tflite[^\n]*$"):
        Tracker()


@pytest.mark.parametrize(("name", "measures"), [("refiner", True), ("gaze", True), ("head", False)])
def test_only_the_measuring_networks_make_their_identity(name, measures, tmp_path, monkeypatch):
    before = network.measuring_identity()
    monkeypatch.setattr(network, "WEIGHTS", shutil.copytree(network.WEIGHTS, tmp_path / "weights"))
    (network.WEIGHTS / f"{name}.tflite").write_bytes(b"retrained")
    (network.WEIGHTS / f"{name}.crc32").write_text(network.checksum(b"retrained"))
    assert (network.measuring_identity.__wrapped__() != before) == measures
