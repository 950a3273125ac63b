"""Things in front of a face: a mask, hair over the brows, and a patch or glare over an eye."""

import cv2
import numpy as np

from edge.arrays import Floats, Image
from models.paint.canvas import Rng, Wearer, blend, field, fill, log_uniform, stroke


def cover(rng: Rng, image: Image, outline: Floats, texture: Image) -> None:
    """Fill the outline with plain cloth or with the texture."""
    mask = np.zeros_like(image)
    fill(mask, outline, 255)
    cloth = rng.uniform(0, 245) + field(rng, image.shape, 8) * 20 * rng.random() ** 2
    blend(image, texture if rng.random() < 0.4 else cloth, mask)


def cover_lower_face(rng: Rng, image: Image, face: Wearer, texture: Image) -> None:
    """A cloth or ventilator mask, from as high as the bridge of the nose, at times with straps."""
    right, left = face.centres
    across = left - right
    axes = np.stack([across, (-across[1], across[0])])
    peak, cheek, half = rng.uniform(-0.05, 0.5), rng.uniform(0.3, 0.9), rng.uniform(0.6, 1.3)
    unit = [
        (-half, cheek),
        (-0.2, peak + 0.2),
        (0, peak),
        (0.2, peak + 0.2),
        (half, cheek),
        (half, 2.2),
        (-half, 2.2),
    ]
    outline = (right + left) / 2 + np.array(unit) @ axes
    cover(rng, image, outline, texture)
    if rng.random() < 0.3:
        strap = (right + left) / 2 + np.array([(0, peak + 0.1), (0, -1.2)]) @ axes
        stroke(image, strap, rng.uniform(0, 255), rng.uniform(0.05, 0.25) * face.size)


def cover_eye(rng: Rng, image: Image, face: Wearer, eye: int, texture: Image) -> None:
    cover_around(rng, image, face.centres[eye], face.size, texture)


def cover_around(rng: Rng, image: Image, centre: Floats, apart_px: float, texture: Image) -> None:
    """An eye patch, a hand or hair."""
    corners = rng.choice((4, 7, 7, 20))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + 2 * rng.random()
    reach = rng.uniform(0.27, 0.6, (corners if corners == 7 else 1, 1)) * (1.3 if corners == 4 else 1)
    outline = np.stack([np.cos(angles), np.sin(angles)], axis=1) * reach
    cover(rng, image, centre + outline * apart_px, texture)


def cover_brows(rng: Rng, image: Image, face: Wearer, texture: Image) -> None:
    """A fringe or a cap, on a level face."""
    edge = rng.uniform(-0.5, -0.18) + rng.normal(0, rng.uniform(0, 0.06), 24)
    outline = np.r_[np.column_stack([np.linspace(-1.3, 1.3, 24), edge]), [(1.3, -1.5), (-1.3, -1.5)]]
    cover(rng, image, face.centres.mean(axis=0) + outline * face.size, texture)


def dazzle(rng: Rng, image: Image, face: Wearer) -> Floats:
    """One large reflection over each eye. Returns how opaque it is at each pixel."""
    half = np.array([log_uniform(rng, 0.08, 0.4), log_uniform(rng, 0.06, 0.25)])
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    outline = np.sign(circle) * np.abs(circle) ** min(1, rng.uniform(0.3, 1.6)) * half
    outline += rng.normal(0, 0.6 * rng.random(), 2) * half
    mask = np.zeros_like(image)
    for centre in face.centres:
        fill(mask, centre + (outline + rng.normal(0, 0.015, 2)) * face.size, 255)
    soft = np.asarray(cv2.GaussianBlur(mask, (0, 0), log_uniform(rng, 0.002, 0.04) * face.size), np.uint8)
    opacity = min(1, rng.uniform(0.35, 1.15))
    blend(image, rng.uniform(170, 270), soft, opacity)
    return soft * np.float32(opacity / 255)


def reflect_lamp(rng: Rng, image: Image, face: Wearer) -> Floats:
    """A lamp beside the lens, mirrored in glasses, and far brighter than the face. Returns as `dazzle`."""
    image[:] = image * log_uniform(rng, 0.15, 0.8)
    mask, radius = np.zeros_like(image), log_uniform(rng, 0.012, 0.06) * face.size
    for place in rng.normal(0, (0.17, 0.12), (rng.integers(1, 4), 2)):
        for x, y in face.centres + place * face.size:
            cv2.circle(
                mask, (round(x), round(y)), round(radius * rng.uniform(0.6, 1)), (255,), -1, cv2.LINE_AA
            )
    halo = cv2.GaussianBlur(mask, (0, 0), radius * rng.uniform(0.3, 1)) * np.float32(rng.random())
    veil = np.maximum(mask, halo)
    blend(image, 255, veil)
    return np.asarray(veil / 255, np.float32)
