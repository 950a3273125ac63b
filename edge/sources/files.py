"""Which files are pictures, and the images and videos in them as upright grey pixels."""

import os
import re
import stat
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from edge.arrays import Image
from edge.errors import PupildError
from edge.sources import video
from edge.sources.frame import Frame

if TYPE_CHECKING:
    import PIL.Image

MAX_IMAGE_PIXELS = 120_000_000
MAX_IMAGE_SIDE_PX = 32_000
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP")
# HEIC and AVIF cannot be read, but a phone's photos must be reported, not passed over as stray files.
_IMAGE = re.compile(r"\.(jpe?g|jpe|jfif|png|p[gpn]m|bmp|tiff?|webp|hei[cf]|avif)$", re.IGNORECASE)
_VIDEO = re.compile(
    r"\.(mp4|m4v|mov|3gp|mkv|webm|avi|wmv|flv|ogv|mpe?g|m2?ts|ts|h26[45]|mjpe?g|y4m|gif)$", re.IGNORECASE
)
_SENSOR_BITS = (8, 10, 12, 16)
_STRIP_PIXELS = 250_000
_EXIF_ORIENTATION = 0x0112

# Pillow warns of large images and odd EXIF fields, and neither harms the pixels.
warnings.filterwarnings("ignore", module=r"PIL\.")


def is_image(path: Path) -> bool:
    return bool(_IMAGE.search(path.name))


def is_video(path: Path) -> bool:
    return bool(_VIDEO.search(path.name))


def is_folder(path: os.PathLike[str] | str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises for a name that is too long or forbidden.


def list_folder(folder: Path, *, videos: bool = False) -> list[Path]:
    """The images directly in a folder, with 2 before 10. Hidden and other files are passed over."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if not (entry.name.startswith(".") or is_folder(entry))]
    except OSError as error:
        raise PupildError(f"{folder}: {error.strerror}") from error
    names = [name for name in sorted(names) if _IMAGE.search(name) or (videos and _VIDEO.search(name))]
    if not names:
        raise PupildError(f"{folder}: no images{' or videos' * videos} directly in this folder")
    names.sort(key=lambda name: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name))
    return [folder / name for name in names]


def read_image(path: Path | str) -> Image:
    """Grey and turned upright by its EXIF tag. Raises PupildError for a damaged or oversized file."""
    import PIL.Image

    _check_file(path)
    try:
        # Given a name, Pillow maps the file, and then misreads a TIFF that is stored on its side.
        with Path(path).open("rb") as file, PIL.Image.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_IMAGE_PIXELS or max(picture.size) > MAX_IMAGE_SIDE_PX:
                raise PIL.Image.DecompressionBombError
            return _decode_jpeg(path) if picture.format in ("JPEG", "MPO") else _decode(picture)
    except PIL.Image.DecompressionBombError as error:
        limit = f"{MAX_IMAGE_PIXELS // 10**6} megapixels, or {MAX_IMAGE_SIDE_PX} pixels a side"
        raise PupildError(f"{path}: over the limit of {limit}") from error
    except PIL.UnidentifiedImageError as error:
        raise PupildError(f"{path}: not a JPEG, PNG, PGM, BMP, TIFF or WebP image") from error
    except Exception as error:  # Pillow's decoders have no common error.
        raise PupildError(f"{path}: damaged or unsupported image: {error}") from error


def read_video(
    path: Path | str, *, paced: bool = False, wanted: Callable[[], bool] = lambda: True
) -> Iterator[Frame]:
    """Every frame, grey and upright, with its own time in the file.

    Raises PupildError for an unreadable file, and after the last good frame of one that is cut short.
    `paced` says that it will be read in real time, when less CPU matters more than speed.
    A frame that is not `wanted` is not converted, and comes with the last picture that was.
    """
    _check_file(path)
    return video.decode(Path(path), paced, wanted)


def count_frames(path: Path) -> int:
    """What the file's header says, which may be a guess; 0 if it does not say."""
    try:
        _check_file(path)
    except PupildError:
        return 0
    return video.stated_frames(path) if is_video(path) else 1


def _check_file(path: Path | str) -> None:
    try:
        status = Path(path).stat()
    except OSError as error:
        raise PupildError(f"{path}: {error.strerror}") from error
    if not stat.S_ISREG(status.st_mode):
        raise PupildError(f"{path}: not a regular file")
    if not os.access(path, os.R_OK):
        raise PupildError(f"{path}: Permission denied")
    if status.st_size == 0:
        raise PupildError(f"{path}: the file is empty")


def _decode_jpeg(path: Path | str) -> Image:
    """OpenCV decodes only the luma, straight into the array, where Pillow makes two copies."""
    image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise ValueError("its data is cut short or corrupt")
    return np.asarray(image, np.uint8)


def _decode(picture: "PIL.Image.Image") -> Image:
    """A strip at a time, so that the decoded picture is the only large copy."""
    picture.load()
    (width, height), deep = picture.size, picture.mode[0] in "IF"
    rows = 1 + _STRIP_PIXELS // width

    def strips() -> Iterator[np.ndarray]:
        for top in range(0, height, rows):
            strip = picture.crop((0, top, width, min(top + rows, height)))
            yield np.nan_to_num(np.asarray(strip)) if deep else np.asarray(strip.convert("L"))

    white = _white(max(float(strip.max()) for strip in strips())) if deep else None
    grey = np.empty((height, width), np.uint8)
    for number, strip in enumerate(strips()):
        grey[number * rows :][:rows] = strip if white is None else (strip.clip(0) * (255 / white)).round()
    # Pillow turns a TIFF as it loads it.
    return grey if picture.format == "TIFF" else _upright(grey, picture.getexif().get(_EXIF_ORIENTATION))


def _white(peak: float) -> float:
    """Cameras save 8, 10 or 12 bits in 16-bit files unscaled, and float images run from 0 to 1."""
    return 1.0 if peak <= 1 else next((2**bits - 1 for bits in _SENSOR_BITS if peak < 2**bits), peak)


def _upright(grey: Image, orientation: object) -> Image:
    """EXIF's eight orientations are the choices of a transposition and two flips."""
    grey = grey.T if orientation in (5, 6, 7, 8) else grey
    down, across = (-1 if orientation in tags else 1 for tags in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(grey[::down, ::across])
