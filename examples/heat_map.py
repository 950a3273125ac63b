"""From a recording to fixations and a heat map, with pymovements (pip install pymovements).

python examples/heat_map.py FOLDER [PICTURE]

It reads the newest run that `pupild record` wrote in FOLDER, and prints the fixations as CSV.
"""

import argparse
import json
from pathlib import Path

import pymovements as pm


def load(samples: Path) -> pm.Gaze:
    """A run's _physio.tsv.gz, with the geometry from the JSON files beside it."""
    run = samples.name.partition("_recording-")[0]
    physio = json.loads(samples.with_name(samples.name.replace(".tsv.gz", ".json")).read_bytes())
    screen = json.loads(samples.with_name(f"{run}_events.json").read_bytes())["StimulusPresentation"]
    experiment = pm.Experiment(
        *screen["ScreenResolution"],
        *(metres * 100 for metres in screen["ScreenSize"]),
        distance_cm=screen["ScreenDistance"] * 100,
        origin="upper left",
        sampling_rate=physio["SamplingFrequency"],
    )
    layout = {"separator": "\t", "has_header": False, "new_columns": physio["Columns"], "null_values": "n/a"}
    return pm.gaze.from_csv(
        samples,
        experiment,
        time_column="timestamp",
        time_unit="ms",
        pixel_columns=["x_coordinate", "y_coordinate"],
        read_csv_kwargs=layout,
    )


def find_fixations(gaze: pm.Gaze) -> None:
    """Into `gaze.events`. A webcam is noisier than a laboratory's tracker, hence the wide threshold."""
    gaze.pix2deg()
    gaze.detect("idt", dispersion_threshold=3.0, minimum_duration=100)
    gaze.compute_event_properties(("location", {"position_column": "pixel"}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("picture", nargs="?", default="heat_map.png")
    args = parser.parse_args()
    if not (runs := list(args.folder.rglob("*_physio.tsv.gz"))):
        parser.error(f"{args.folder} holds no recording")

    gaze = load(max(runs, key=lambda path: path.stat().st_mtime))
    find_fixations(gaze)
    print("onset_ms,duration_ms,x,y")
    for onset, duration, (x, y) in gaze.events.frame.select("onset", "duration", "location").rows():
        print(f"{onset},{duration},{x:.0f},{y:.0f}")
    cells = gaze.experiment.screen.width_px // 60, gaze.experiment.screen.height_px // 60
    labels = {"xlabel": "x, pixels", "ylabel": "y, pixels", "cbar_label": "Seconds of gaze"}
    figure, _ = pm.plotting.heatmap(gaze, gridsize=cells, cmap="YlOrRd", figsize=(7, 4.5), **labels)
    figure.savefig(args.picture, bbox_inches="tight")
