"""Train one model and export it as int8: `python -m models.train NAME`."""

import argparse
from pathlib import Path

import cv2
import torch

from models.faces import FaceSet, load_backgrounds
from models.loop import train
from models.recipes import RECIPES, Material


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a model; run it again to resume.")
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--faces", type=Path, nargs="+", required=True, help="folders that hold a labels.npz")
    parser.add_argument("--backgrounds", type=Path, required=True, help="a folder of JPEGs with no faces")
    parser.add_argument(
        "--out", type=Path, default=Path("runs"), help="for the checkpoint and the int8 model"
    )
    parser.add_argument("--steps", type=int, help="instead of the recipe's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--alpha", type=float, default=3, help="the size of a detector's pupil box")
    parser.add_argument("--beta", type=float, default=1.8125, help="the enlargement of a detector's eye box")
    args = parser.parse_args()

    cv2.setNumThreads(0)
    torch.manual_seed(args.seed)
    recipe = RECIPES[args.name]
    task = recipe.task(
        Material(FaceSet(args.faces), load_backgrounds(args.backgrounds), args.alpha, args.beta)
    )
    network = recipe.network()
    args.out.mkdir(parents=True, exist_ok=True)
    train(
        network,
        task,
        args.out / f"{args.name}.pt",
        steps=args.steps or recipe.steps,
        rate=recipe.rate,
        seed=args.seed,
    )

    from models.export import export  # Its libraries take a while to load.

    export(network, task, recipe.input_nhw, args.out / f"{args.name}.tflite")


if __name__ == "__main__":
    main()
