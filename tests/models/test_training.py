"""Needs PyTorch and the exporter, which `make lint` installs."""

import numpy as np
import pytest

from edge.demo.face import LEFT_PUPIL, RIGHT_PUPIL, photograph
from edge.errors import PupildError
from edge.vision.gaze import COPIES
from edge.vision.network import STEP, WEIGHTS, Network

torch = pytest.importorskip("torch")
pytest.importorskip("litert_torch")

import cv2  # noqa: E402

from models.export import export  # noqa: E402
from models.gaze.network import GazeNet  # noqa: E402
from models.gaze.trial import WIDTHS  # noqa: E402
from models.loop import train  # noqa: E402
from models.material import Material  # noqa: E402
from models.recipes import RECIPES  # noqa: E402
from models.render.strips import STRIP_WH, VIEW, VIEWS_EACH  # noqa: E402
from models.starts import from_int8  # noqa: E402

MANIFEST = """
faces = {path = ".", count = 1}
backgrounds = {path = ".", count = 1}
strips = {path = "strips.npy", count = 2}
gaze-trial = {path = "."}
starts = {path = "starts"}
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
    for name, widths in WIDTHS.items():
        layers = GazeNet(widths).layers.state_dict()
        outputs = {"out.weight": torch.randn(52, widths[-1]) / 50, "out.bias": torch.randn(52) / 5}
        torch.save(layers | outputs, folder / f"{name}.pt")
    (folder / "starts").symlink_to(WEIGHTS)
    (folder / "manifest.toml").write_text(MANIFEST)
    return Material(folder, folder / "manifest.toml")


def test_data_that_is_not_what_the_manifest_lists_is_refused(material, tmp_path):
    (tmp_path / "manifest.toml").write_text(MANIFEST.replace("count = 1", "count = 7"))
    with pytest.raises(PupildError, match=r"lists 7 in faces, but .* has 1"):
        RECIPES["default"].task(Material(material.folder, tmp_path / "manifest.toml"))


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_gives_seeded_batches_and_a_finite_loss(name, material):
    task = RECIPES[name].task(material)
    batch, again = (task.batch(np.random.default_rng(1)) for _ in range(2))
    assert all(map(np.array_equal, batch, again))
    images, *targets = map(torch.from_numpy, batch)
    with torch.no_grad():
        terms = task.loss(RECIPES[name].network(material)(images), targets)
    assert 0 < sum(terms.values()) < np.inf


def test_a_resumed_run_ends_with_the_same_weights(material, tmp_path, monkeypatch):
    class PowerCut:
        def __init__(self, task):
            self.loss, self.batches = task.loss, [task.batch] * 2

        def batch(self, rng):
            return self.batches.pop()(rng)

    def run(task, name):
        torch.manual_seed(0)
        network = RECIPES["head"].network(material)
        train(network, task, tmp_path / name, steps=4, rate=1e-2, seed=0)
        return network.state_dict()

    monkeypatch.setattr("models.loop._CHECKPOINT_EVERY_S", 0)
    task = RECIPES["head"].task(material)
    with pytest.raises(IndexError):
        run(PowerCut(task), "resumed.pt")
    torch.testing.assert_close(run(task, "resumed.pt"), run(task, "whole.pt"), rtol=0, atol=0)


def test_the_refiner_s_last_stage_changes_the_eye_s_state_and_not_its_landmarks(material, tmp_path):
    recipe = RECIPES["refiner"]
    network, stage = recipe.network(material).eval(), recipe.later[-1]
    task = stage.task(material)
    images = torch.from_numpy(task.batch(np.random.default_rng(0))[0])
    maps, flags = network(images)
    train(network, task, tmp_path / "refiner.pt", steps=2, rate=0.1, seed=0, part=stage.part(network))
    after = network.eval()(images)
    torch.testing.assert_close(after[0], maps)
    assert (after[1] - flags).abs().mean() > 1e-3


def run_int8(network, images, at_once):
    results = []
    for group in images.split(at_once):
        for index, image in enumerate(group):
            network.input(index)[:] = np.rint(image[0].numpy() / STEP)
        results.append([output * STEP for output in network.run()])
    return list(map(np.concatenate, zip(*results, strict=True)))


def test_the_shipped_refiner_survives_being_read_back_and_exported(material, tmp_path):
    recipe = RECIPES["refiner"]
    network, task = recipe.network(material), recipe.task(material)
    images = torch.from_numpy(task.batch(np.random.default_rng(0))[0])
    network.branch_flags()
    from_int8(network, WEIGHTS / "refiner.tflite", images)
    export(network, task, recipe.input_nhw, tmp_path / "refiner.tflite")
    shipped, again = (run_int8(Network("refiner", folder=at), images[:60], 2) for at in (WEIGHTS, tmp_path))
    for before, after, floating in zip(shipped, again, network(images[:60]), strict=True):
        assert np.abs(after - before).mean() < 3 * STEP
        assert np.abs(after - floating.detach().clamp(-1, 1).permute(0, 2, 3, 1).numpy()).mean() < 3 * STEP


def test_the_exported_gaze_network_has_finer_steps_than_int8(material, tmp_path):
    torch.manual_seed(0)
    recipe = RECIPES["gaze"]
    network, task = recipe.network(material), recipe.task(material)
    torch.optim.swa_utils.update_bn([torch.from_numpy(task.batch(np.random.default_rng(0))[0])], network)
    network.answers.weight.data *= 1e-4
    export(network.eval(), task, recipe.input_nhw, tmp_path / "gaze.tflite")
    (copies,) = run_int8(Network("gaze", folder=tmp_path), torch.zeros(1, 1, 80, 128), 1)
    wanted = network.answers.bias.detach().numpy()
    assert copies.reshape(COPIES, -1).mean(axis=0) == pytest.approx(wanted, abs=0.7 * STEP / COPIES)
