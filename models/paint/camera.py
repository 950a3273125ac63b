"""Light and camera faults: side light, dimness, blur, noise and compression."""

import cv2
import numpy as np

from edge.arrays import Image
from models.paint.canvas import Rng, field, log_uniform

_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_NOISE = np.random.default_rng(0).standard_normal(1 << 20, dtype=np.float32)


def relight(rng: Rng, image: Image, *, dimmest: float) -> Image:
    """Another tone curve and gain, and often light from one side."""
    gain = rng.uniform(0.7, 1.35) if rng.random() < 0.6 else log_uniform(rng, dimmest, 1)
    curve = _LEVELS ** log_uniform(rng, 0.55, 1.7) * np.float32(255 * gain) + rng.uniform(-5, 25) * gain
    lit = cv2.LUT(image, curve.astype(np.float32))
    if rng.random() < 0.6:
        lit *= np.exp(field(rng, image.shape, int(rng.integers(2, 5))) * rng.uniform(0, 0.45))
    return np.asarray(lit.clip(0, 255), np.uint8)


def overexpose(rng: Rng, image: Image) -> Image:
    """So much light that up to three quarters of the picture is plain white."""
    levels = np.sort(image[::4, ::4], axis=None)
    white = levels[int(len(levels) * rng.uniform(0.25, 0.9))]
    return np.asarray(cv2.convertScaleAbs(image, alpha=255 / max(int(white), 20)), np.uint8)


def degrade(rng: Rng, image: Image, *, blur: float, noise: float) -> Image:
    """Blur of up to `blur` pixels, sensor noise of up to `noise` levels, and at times JPEG."""
    draw = rng.random()
    if draw < 0.35:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, blur)), np.uint8)
    elif draw < 0.45:
        length = int(rng.uniform(1, 2 * blur)) | 1
        image = np.asarray(cv2.blur(image, (length + 2, 1) if draw < 0.41 else (1, length + 2)), np.uint8)
    if rng.random() < 0.2:
        image = np.asarray(cv2.addWeighted(image, 2, cv2.blur(image, (3, 3)), -1, 0), np.uint8)
    image = with_grain(rng, image, noise)
    if rng.random() < 0.2:
        _, packed = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))))
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.uint8)
    return image


def with_grain(rng: Rng, image: Image, most_levels: float) -> Image:
    start = rng.integers(len(_NOISE) - image.size)
    grain = _NOISE[start : start + image.size].reshape(image.shape)
    return np.asarray(
        cv2.add(image, grain * np.float32(most_levels * rng.random() ** 2), dtype=cv2.CV_8U), np.uint8
    )


def sharpen(rng: Rng, image: Image) -> Image:
    """Crisp edges and strong local contrast, as a phone gives a large face."""
    for sigma, most in ((rng.uniform(0.7, 1.6), 2.2), (rng.uniform(3, 8), 0.8)):
        gain, soft = most * rng.random(), cv2.GaussianBlur(image, (0, 0), sigma)
        image = np.asarray(cv2.addWeighted(image, 1 + gain, soft, -gain, 0), np.uint8)
    return image


def smear(image: Image, move: complex) -> Image:
    """Motion blur, from a move of so many pixels during the exposure."""
    reach = int(abs(move) / 2) + 1
    path = np.rint(np.linspace(-0.5, 0.5, 8 * reach) * move).view(float).reshape(-1, 2).astype(int) + reach
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    np.add.at(kernel, (path[:, 1], path[:, 0]), 1 / len(path))
    return np.asarray(cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_REPLICATE), np.uint8)
