"""Needs PyTorch, which `make lint` installs."""

import numpy as np
import pytest

from edge.demo.face import LEFT_PUPIL, RIGHT_PUPIL, photograph
from edge.sources.files import read_image

torch = pytest.importorskip("torch")

import cv2  # noqa: E402

from models.faces import FaceSet  # noqa: E402
from models.loop import train  # noqa: E402
from models.recipes import RECIPES, Material  # noqa: E402


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    cv2.imwrite(str(folder / "face.png"), photograph())
    pupils, around = np.array([RIGHT_PUPIL, LEFT_PUPIL]), np.linspace(0, 2 * np.pi, 16, endpoint=False)
    lids = pupils[:, None] + np.stack([np.cos(around), np.sin(around)], axis=1) * np.array(
        [[[-18, -6]], [[18, -6]]]
    )
    labels = {"pupils": pupils, "lids": lids, "iris_radius": [8, 8], "midline": np.zeros((6, 2))}
    labels |= {"head_deg": np.zeros(3), "disagreement": np.zeros(2)}
    np.savez(
        folder / "labels.npz",
        image=["face.png", "val/held-out.png"],
        **{k: [v, v] for k, v in labels.items()},
    )
    return Material(FaceSet([folder]), [read_image(folder / "face.png")], alpha=3, beta=1.8125)


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_gives_seeded_batches_and_a_finite_loss(name, material):
    task = RECIPES[name].task(material)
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
