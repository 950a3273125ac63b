"""Needs PyTorch and the exporter, which `make lint` installs."""

import numpy as np
import pytest

from edge.demo.face import LEFT_PUPIL, RIGHT_PUPIL, photograph
from edge.errors import PupildError
from edge.vision.gaze import GAINS, PER_STEP, GazeReader
from edge.vision.network import STEP, WEIGHTS, Network
from edge.vision.refiner import Refiner, eye_window

torch = pytest.importorskip("torch")
pytest.importorskip("litert_torch")

import cv2  # noqa: E402

from models.export import export_eye_nets  # noqa: E402
from models.gaze.network import unstack  # noqa: E402
from models.layers import Lift  # noqa: E402
from models.loop import train  # noqa: E402
from models.material import Material  # noqa: E402
from models.recipes import RECIPES  # noqa: E402
from models.refiner.network import EyeNets, landmarks  # noqa: E402
from models.render.strips import STRIP_WH, VIEW, VIEWS_EACH  # noqa: E402
from models.starts import from_int8  # noqa: E402

MANIFEST = """
faces = {path = ".", count = 1}
backgrounds = {path = ".", count = 1}
strips = {path = "strips.npy", count = 2}
shots = {path = "shots", count = 60}
sharp-shots = {path = "sharp-shots", count = 20}
teachers = {path = "teachers"}
"""


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    """One photograph stands in for every set."""
    folder = tmp_path_factory.mktemp("data")
    torch.manual_seed(0)
    cv2.imwrite(str(folder / "face.jpg"), photograph())
    pupils, around = np.array([RIGHT_PUPIL, LEFT_PUPIL]), np.linspace(0, 2 * np.pi, 16, endpoint=False)
    lids = pupils[:, None] + np.stack([np.cos(around), np.sin(around)], axis=1) * np.array(
        [[[-18, -6]], [[18, -6]]]
    )
    labels = {"pupils": pupils, "lids": lids, "midline": np.zeros((6, 2))}
    labels |= {"head_deg": np.zeros(3), "disagreement": np.zeros(2)}
    np.savez(
        folder / "labels.npz",
        image=["face.jpg", "val/held-out.jpg"],
        **{k: [v, v] for k, v in labels.items()},
    )
    strips, corner = np.zeros((2, VIEWS_EACH), VIEW), np.rint(pupils.mean(axis=0) - (100, 50)).astype(int)
    strips["image"] = photograph()[corner[1] :, corner[0] :][: STRIP_WH[1], : STRIP_WH[0]]
    strips["points"] = np.concatenate([pupils[:, None], lids[:, [0, 8, 4, 12]]], axis=1) - corner
    strips["opening_mm"][:, 1:], strips["closure"][:, 0] = 5, 1
    np.save(folder / "strips.npy", strips)
    (folder / "teachers").symlink_to(WEIGHTS)
    (folder / "manifest.toml").write_text(MANIFEST)
    return Material(folder, folder / "manifest.toml")


def test_data_that_is_not_what_the_manifest_lists_is_refused(material, tmp_path):
    (tmp_path / "manifest.toml").write_text(MANIFEST.replace("count = 1", "count = 7"))
    with pytest.raises(PupildError, match=r"lists 7 in faces, but .* has 1"):
        RECIPES["default"].task(Material(material.folder, tmp_path / "manifest.toml"))


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_gives_seeded_batches_and_a_finite_loss(name, material):
    recipe = RECIPES[name]
    task = ((recipe.later and recipe.later[-1].task) or recipe.task)(material)
    batch, again = (task.batch(np.random.default_rng(1)) for _ in range(2))
    assert all(map(np.array_equal, batch, again))
    images, *targets = map(torch.from_numpy, batch)
    with torch.no_grad():
        terms = task.loss(RECIPES[name].network()(images), targets)
    assert 0 < sum(terms.values()) < np.inf


def test_a_resumed_run_ends_with_the_same_weights(material, tmp_path, monkeypatch):
    class PowerCut:
        def __init__(self, task):
            self.loss, self.batches = task.loss, [task.batch] * 2

        def batch(self, rng):
            return self.batches.pop()(rng)

    def run(task, name):
        torch.manual_seed(0)
        network = RECIPES["head"].network()
        train(network, task, tmp_path / name, steps=4, rate=1e-2, seed=0)
        return network.state_dict()

    monkeypatch.setattr("models.loop._CHECKPOINT_EVERY_S", 0)
    task = RECIPES["head"].task(material)
    with pytest.raises(IndexError):
        run(PowerCut(task), "resumed.pt")
    torch.testing.assert_close(run(task, "resumed.pt"), run(task, "whole.pt"), rtol=0, atol=0)


def test_the_quick_form_of_a_transposed_convolution_is_the_same_as_the_exported_one():
    lift, features = Lift(8, 4), torch.randn(3, 8, 2, 3)
    torch.testing.assert_close(lift(features), lift.eval()(features))


def test_the_gaze_network_is_read_back_from_its_int8_file(material):
    network, shipped = RECIPES["gaze"].network(), GazeReader()
    faces = torch.from_numpy(RECIPES["gaze"].task(material).batch(np.random.default_rng(0))[0])
    from_int8(network, WEIGHTS / "gaze.tflite", faces)
    strip, features = (np.rint(it[0].numpy() / STEP) for it in unstack(faces))
    shipped.network.input()[:] = strip[0]
    list(shipped.network.inputs.values())[1]()[:] = features.ravel()
    floating = network(faces[:1])[0].detach().ravel().numpy()
    assert PER_STEP @ shipped.network.run()[0].ravel() / GAINS == pytest.approx(floating, abs=3 * STEP)


def test_a_start_is_read_back_from_its_int8_file(material):
    network, shipped = RECIPES["head"].network(), Network("head")
    images = torch.from_numpy(RECIPES["head"].task(material).batch(np.random.default_rng(0))[0])
    from_int8(network, WEIGHTS / "head.tflite", images)
    shipped.input()[:] = np.rint(images[0, 0].numpy() / STEP)
    floating = network(images[:1])[0].detach().clamp(-1, 1).ravel().numpy()
    assert shipped.run()[0].ravel() * STEP == pytest.approx(floating, abs=5 * STEP)


def test_the_tracker_reads_the_exported_networks_as_training_does(material, tmp_path, monkeypatch):
    torch.manual_seed(0)
    network, task = EyeNets(), RECIPES["refiner"].task(material)
    train(network, task, tmp_path / "refiner.pt", steps=25, rate=1e-2, seed=0)
    export_eye_nets(network.eval(), task, tmp_path)
    monkeypatch.setattr("edge.vision.network.WEIGHTS", tmp_path)
    image, eyes = photograph(), (complex(*RIGHT_PUPIL), complex(*LEFT_PUPIL))
    refiner, gaze = Refiner(), GazeReader()
    readings = refiner.read(image, eyes)

    # So brief a training leaves it to chance whether an eye counts as seen, so each case is forced.
    for seen_logit, given in ((-np.inf, readings), (np.inf, (None, None))):
        monkeypatch.setattr("models.refiner.network.SEEN_LOGIT", seen_logit)
        pose = gaze.read(image, eyes, given)
        face = np.vstack([refiner.network.input(0), refiner.network.input(1), gaze.network.input()])
        with torch.no_grad():
            maps, _, answers = network(torch.from_numpy(face * np.float32(STEP))[None, None])
        read = [*pose.gaze, pose.yaw_deg, pose.pitch_deg] / GAINS
        assert read == pytest.approx(answers.ravel(), abs=STEP)
    for index, points in enumerate(landmarks(maps)[0].tolist()):
        wanted = [eye_window(eyes, index).to_frame(complex(*point)) for point in points]
        assert list(readings[index][:5]) == pytest.approx(wanted, abs=0.5)
