"""Train one model and export it as int8: `python -m models.train NAME --data DATA`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from edge.errors import PupildError
from models.gaze.network import StackedGazeNet
from models.loop import train
from models.material import MANIFEST, Material
from models.recipes import RECIPES
from models.refiner.network import EyeNets
from models.starts import from_int8


def build(name: str, material: Material, out: Path, *, from_scratch: bool, seed: int) -> None:
    """Run each stage of the recipe that has not ended yet, and write the int8 model in `out`."""
    torch.manual_seed(seed)
    recipe = RECIPES[name]
    network, task = recipe.network(), recipe.task(material)
    stages = list(recipe.later)
    if recipe.start and not from_scratch:
        images = torch.from_numpy(task.batch(np.random.default_rng(0))[0])
        from_int8(network, material.path("starts") / f"{recipe.start}.tflite", images)
    else:
        stages.insert(0, recipe.first)
    out.mkdir(parents=True, exist_ok=True)
    for index, (steps, rate, own_task) in enumerate(stages):
        task = own_task(material) if own_task else task
        train(network, task, out / f"{name}-{steps}.pt", steps=steps, rate=rate, seed=seed + index)

    from models import export  # Its libraries take a while to load.

    if isinstance(network, EyeNets):
        export.export_eye_nets(network, task, out)
    elif isinstance(network, StackedGazeNet):
        export.export_gaze(network, task, out)
    else:
        export.export(network, export.mosaics(task, recipe.input_nhw), out / f"{name}.tflite")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a model; run it again to resume.")
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the manifest's sets")
    parser.add_argument("--manifest", type=Path, default=MANIFEST, help="another list, to add your own faces")
    parser.add_argument("--from-scratch", action="store_true", help="run the first stage too")
    parser.add_argument("--out", type=Path, default=Path("runs"), help="for checkpoints and the int8 model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--alpha", type=float, default=3, help="the size of a detector's pupil box")
    parser.add_argument("--beta", type=float, default=1.8125, help="the enlargement of a detector's eye box")
    args = parser.parse_args()
    cv2.setNumThreads(0)
    try:
        material = Material(args.data, args.manifest, args.alpha, args.beta)
        build(args.name, material, args.out, from_scratch=args.from_scratch, seed=args.seed)
    except PupildError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
