"""Label a folder of faces with MediaPipe: `python -m models.label FOLDER`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from models.mesh import LIDS, MIDLINE, PUPILS, FaceMesh, head_angles


def both_passes(mesh: FaceMesh, rgb: NDArray[np.uint8]) -> NDArray[np.float64] | None:
    """The meshes of an image and of its mirror image, each in its own pixels."""
    plain = mesh.points(rgb)
    mirror = None if plain is None else mesh.points(np.ascontiguousarray(rgb[:, ::-1]))
    return None if plain is None or mirror is None else np.stack([plain, mirror])


def merge(passes: NDArray[np.float64], widths: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Average each face's two passes, which cancels the labeller's left-right bias."""
    plain, mirror = passes[:, 0, :, :2], passes[:, 1, :, :2].copy()
    mirror[..., 0] = widths[:, None] - 1 - mirror[..., 0]
    pupils = (plain[:, PUPILS] + mirror[:, PUPILS[::-1]]) / 2
    apart = np.linalg.norm(pupils[:, 0] - pupils[:, 1], axis=1, keepdims=True)
    angles = head_angles(passes.reshape(-1, *passes.shape[2:])).reshape(-1, 2, 3)
    return {
        "pupils": pupils,
        "lids": (plain[:, LIDS] + mirror[:, LIDS[::-1]]) / 2,
        "midline": (plain[:, MIDLINE] + mirror[:, MIDLINE]) / 2,
        "head_deg": (angles[:, 0] + angles[:, 1] * (-1, 1, -1)) / 2,
        "disagreement": np.linalg.norm(plain[:, PUPILS] - mirror[:, PUPILS[::-1]], axis=2) / apart,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Write FOLDER/labels.npz for FOLDER's images.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    mesh = FaceMesh(static=True)
    names, widths, meshes = [], [], []
    for path in sorted(folder.rglob("*")):
        bgr = cv2.imread(str(path)) if path.is_file() else None
        if bgr is None:
            continue
        passes = both_passes(mesh, np.ascontiguousarray(bgr[..., ::-1], dtype=np.uint8))
        if passes is not None:
            names.append(path.relative_to(folder).as_posix())
            widths.append(bgr.shape[1])
            meshes.append(passes)
    if not names:
        parser.error(f"no face found in any image under {folder}")
    labels = merge(np.array(meshes), np.array(widths))
    arrays = {key: value.astype(np.float32) for key, value in labels.items()}
    np.savez(folder / "labels.npz", image=np.array(names), **arrays)  # type: ignore[arg-type]
    print(f"labelled {len(names)} faces in {folder / 'labels.npz'}")


if __name__ == "__main__":
    main()
