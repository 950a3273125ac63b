"""Render the training strips: `python -m models.render --data DATA`."""

import argparse
from pathlib import Path

import cv2

from models.material import Material
from models.render.mesh import Mesh
from models.render.strips import write_strips


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the strips that the manifest lists.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of the manifest's sets")
    material = Material(parser.parse_args().data)
    cv2.setNumThreads(0)
    mesh, skins = Mesh.load(material.path("mesh"), whole=False), material.face_set("fairface")
    write_strips(material.path("strips"), mesh, skins, material.backgrounds, material.count("strips"), seed=0)


if __name__ == "__main__":
    main()
