import shutil

import pytest

from bench.time.graph import float_tensors, macs
from edge import Tracker
from edge.demo.face import photograph
from edge.errors import PupildError
from edge.vision import network
from edge.vision.crop import shrink
from edge.vision.detector import Detector, part_names


@pytest.mark.parametrize("name", ["default", "glimpse", "paper", "refiner", "head", "gaze"])
def test_a_shipped_model_is_int8_throughout_at_the_scale_that_the_code_assumes(name):
    taken, given = {}, {}
    for part in part_names(name):
        interpreter = network.Interpreter(model_content=network.read_model(part))
        taken |= {end["name"]: end["quantization"] for end in interpreter.get_input_details()}
        given |= {end["name"]: end["quantization"] for end in interpreter.get_output_details()}
        assert float_tensors(part) == []
    assert all(taken[joint] == given[joint] for joint in taken.keys() & given)
    assert {(taken | given)[end] for end in taken.keys() ^ given} == {(network.STEP, 0)}


def test_a_run_in_parts_gives_the_same_boxes_after_one_that_was_abandoned():
    detector, picture = Detector("default", 1), shrink(photograph(), (200, 250))
    boxes = detector.boxes(picture)
    next(detector.run(picture[::-1]))
    assert detector.boxes(picture) == boxes != []


def test_a_new_model_s_inputs_hold_nothing_from_an_earlier_one():
    for _ in range(5):
        for view in network.Model("gaze").inputs.values():
            assert not view().any()
            view().fill(1)


def test_the_networks_cost_what_they_should():
    parts = [macs(part) for part in part_names("default")]
    assert sum(parts) <= 100e6 and max(parts) <= 25e6
    assert macs("refiner") <= 23e6 / 3 and macs("gaze") <= 12e6 / 3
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
