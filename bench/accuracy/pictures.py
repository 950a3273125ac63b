"""The cumulative error plot, and the sheet of worst cases."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from bench.accuracy.labels import Labelled
from bench.accuracy.score import Pairs
from edge.sources.files import read_image

_SHEET_ROWS, _SHEET_COLUMNS = 6, 4


def plot_cumulative(errors: Mapping[str, NDArray[np.float64]], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    limits = np.linspace(0, 0.15, 301)
    for name, error in errors.items():
        axes.plot(limits, 100 * (error <= limits[:, None]).mean(axis=1), label=name)
    axes.set(title=title, xlabel="e_max", ylabel="% of images, misses counted", xlim=(0, 0.15), ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120)


def plot_worst(labels: Sequence[Labelled], found: Pairs, errors: NDArray[np.float64], path: Path) -> None:
    figure = Figure(figsize=(14, 12), layout="constrained")
    figure.suptitle("green: label; red: found")
    for place, index in enumerate(np.argsort(-errors)[: _SHEET_ROWS * _SHEET_COLUMNS], 1):
        axes = figure.add_subplot(_SHEET_ROWS, _SHEET_COLUMNS, place)
        truth = np.array(labels[index].pupils)
        middle, apart = truth.mean(), abs(truth[0] - truth[1])
        axes.imshow(read_image(labels[index].path), cmap="gray")
        axes.plot(truth.real, truth.imag, "+", color="lime")
        axes.plot(found[index].real, found[index].imag, "x", color="red")
        axes.set(
            xlim=(middle.real - apart, middle.real + apart),
            ylim=(middle.imag + apart / 2, middle.imag - apart / 2),
        )
        axes.set_title(f"{labels[index].path.name}: {errors[index]:.3f}", fontsize=9, parse_math=False)
        axes.axis("off")
    figure.savefig(path, dpi=100)
