"""MediaPipe Face Mesh, as the labeller and as the peer in benchmarks.

MediaPipe pins NumPy 1 and its own OpenCV, so this module imports nothing else from the project.
"""

import numpy as np
from numpy.typing import NDArray

# Mesh indices, the person's right eye first.
PUPILS = np.array([468, 473])
# Outer corner, upper lid, inner corner, lower lid.
LIDS = np.array(
    [
        [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7],
        [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249],
    ]
)
# Forehead, bridge, nose tip, nose base, lips, chin.
MIDLINE = np.array([10, 168, 1, 2, 13, 152])


class FaceMesh:
    """One face's mesh with iris refinement; `static` treats each image alone."""

    def __init__(self, *, static: bool) -> None:
        import mediapipe

        self._mesh = mediapipe.solutions.face_mesh.FaceMesh(
            static_image_mode=static, refine_landmarks=True, max_num_faces=1
        )

    def process(self, rgb: NDArray[np.uint8]) -> list[object] | None:
        """Run MediaPipe alone, with no conversion of its result."""
        faces: list[object] | None = self._mesh.process(rgb).multi_face_landmarks
        return faces

    def points(self, rgb: NDArray[np.uint8]) -> NDArray[np.float64] | None:
        """The 478 points as (x, y, z) in pixels, or None without a face."""
        faces = self._mesh.process(rgb).multi_face_landmarks
        if not faces:
            return None
        height, width = rgb.shape[:2]
        unit = np.array([(point.x, point.y, point.z) for point in faces[0].landmark])
        return np.asarray(unit * (width, height, width) - (0.5, 0.5, 0))


def head_angles(meshes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Yaw, pitch and roll in degrees of each mesh, by a rigid fit to the mean of them all."""
    shapes = meshes[:, :468] - meshes[:, :468].mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=(1, 2), keepdims=True)
    u, _, vt = np.linalg.svd(shapes.transpose(0, 2, 1) @ shapes.mean(axis=0))
    rotation = u @ vt
    forward, across = -rotation[:, :, 2], rotation[:, :, 0]
    yaw = np.arctan2(forward[:, 0], -forward[:, 2])
    pitch = np.arcsin(-forward[:, 1])
    roll = np.arctan2(across[:, 1], across[:, 0])
    return np.asarray(np.degrees(np.stack([yaw, pitch, roll], axis=1)))
