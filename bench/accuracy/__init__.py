"""Pupil accuracy on labelled images, by the papers' measure."""

import argparse
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from bench.accuracy.labels import read_labels
from bench.accuracy.methods import methods
from bench.accuracy.score import THRESHOLDS, e_max, summary
from bench.markdown import table
from bench.peer import add_peer_argument
from edge.arrays import Image
from edge.errors import PupildError

_PUBLISHED = (
    ("tinyYOLOv3 and fusion", "GI4E, found images only (96.84% of all)", "98.24 / 99.75 / 99.92 / –"),
    (
        "Mini U-Net",
        "500 GI4E eye crops from true corners, trained within GI4E",
        "98.40 / 99.40 / 99.60 / 99.80",
    ),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sets", type=Path, nargs="+", metavar="SET", help="a BioID folder, a GI4E folder or a CSV file"
    )
    parser.add_argument(
        "--paper-unet", type=Path, metavar="FILE", help="a trained paper-unet.tflite to score too"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("results"), help="the folder for the report and pictures"
    )
    add_peer_argument(parser)


def read_colour(path: Path) -> Image:
    """In colour, which MediaPipe makes use of."""
    image = cv2.imread(str(path)) if path.is_file() else None
    if image is None:
        raise PupildError(f"{path}: missing, or not an image")
    return np.asarray(image, np.uint8)


def run(args: argparse.Namespace) -> int:
    args.out.mkdir(parents=True, exist_ok=True)
    limits = " / ".join(map(str, THRESHOLDS))
    report = f"Percentages of images at e_max ≤ {limits}.\n"
    report += "".join(_measure(path, number, args) for number, path in enumerate(args.sets, 1))
    report += "\n## Published, not measured here\n\n" + table(("Method", "Protocol", "Published"), _PUBLISHED)
    (args.out / "accuracy.md").write_text(report, encoding="utf-8")
    print(report)
    return 0


def _measure(path: Path, number: int, args: argparse.Namespace) -> str:
    from bench.accuracy.pictures import plot_cumulative, plot_worst  # matplotlib is slow to import.

    labels = read_labels(path)
    truth = np.array([label.pupils for label in labels])
    with ExitStack() as stack:
        chosen = methods(
            stack, corners=bool(labels[0].corners), mediapipe=args.mediapipe, paper_unet=args.paper_unet
        )
        answers = []
        for label in labels:
            image = read_colour(label.path)
            answers.append([method(image, label) for method in chosen.values()])
    found = dict(zip(chosen, np.array(answers).swapaxes(0, 1), strict=True))
    errors = {name: e_max(pupils, truth, remove_offset=True) for name, pupils in found.items()}
    stem = f"accuracy-{number}-{path.resolve().stem}"
    curves = {name: error for name, error in errors.items() if "alone" not in name}
    plot_cumulative(curves, path.name, args.out / f"{stem}-cumulative.png")
    plot_worst(labels, found["default"], errors["default"], args.out / f"{stem}-worst.png")
    rows = [
        (
            name,
            f"{100 * np.isfinite(error).mean():.1f}",
            summary(error),
            summary(e_max(found[name], truth, remove_offset=False)),
            summary(error[np.isfinite(error)]),
        )
        for name, error in errors.items()
    ]
    header = "Method", "Both found", "Offset removed", "Raw", "Offset removed, found images only"
    return f"\n## {path}: {len(labels)} images\n\n" + table(header, rows)
