"""Labelled images in three layouts: BioID's, GI4E's and a plain CSV file."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.errors import PupildError
from edge.sources.files import is_image

_CSV_COLUMNS = ("right_x", "right_y", "left_x", "left_y")


@dataclass(frozen=True)
class Labelled:
    """Pairs are the person's (right, left), and points are x + iy."""

    path: Path
    pupils: tuple[complex, complex]
    corners: tuple[tuple[complex, complex], tuple[complex, complex]] | None = None
    """Each eye's outer and inner corner."""


def read_labels(path: Path) -> list[Labelled]:
    gi4e = path / "labels/image_labels.txt"
    if not path.is_dir():
        images = _csv(path)
    elif gi4e.exists():
        images = _gi4e(gi4e)
    else:
        images = [_bioid(eye) for eye in sorted(path.glob("*.eye"))]
    if not images:
        raise PupildError(f"{path}: no labels; expected BioID's .eye files, GI4E's layout or a CSV file")
    return images


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except OSError as error:
        raise PupildError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise PupildError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error


def _number(field: str, where: str) -> float:
    """With a decimal point or comma, and the other, or a space, between thousands."""
    text = "".join(unicodedata.normalize("NFKC", field).split())
    if re.fullmatch(r"[1-9],[0-9]{3}", text):
        raise PupildError(f"{where}: {field!r} may be in thousands or have decimals; write it with no comma")
    return float(re.sub(r"^([0-9])[.,](?=[0-9]{3}[.,])", r"\1", text).replace(",", "."))


def _points(fields: Sequence[str], count: int, where: str) -> list[complex]:
    try:
        numbers = [_number(field, where) for field in fields]
    except ValueError:
        numbers = []
    if len(numbers) != 2 * count or not all(map(math.isfinite, numbers)):
        raise PupildError(f"{where}: expected {2 * count} numbers, got {list(fields)}")
    points = list(map(complex, numbers[::2], numbers[1::2]))
    if len(set(points)) < count:
        raise PupildError(f"{where}: two of the points are the same")
    return points


def _bioid(path: Path) -> Labelled:
    left, right = _points(" ".join(_lines(path)[1:]).split(), 2, str(path))
    return Labelled(path.with_suffix(".pgm"), (right, left))


def _gi4e(path: Path) -> list[Labelled]:
    images = []
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            name, *fields = line.split()
            points = _points(fields, 6, f"{path}, line {number}")
            # The faces are upright and unmirrored, so the person's right eye has the smaller x.
            a, b, c, d, e, f = points if points[1].real < points[4].real else points[::-1]
            images.append(Labelled(path.parent.parent / "images" / name, (b, e), ((a, c), (f, d))))
    return images


def _csv(path: Path) -> list[Labelled]:
    lines = _lines(path)
    for start, line in enumerate(lines):
        for delimiter in ",;\t":
            names = next(csv.reader([line], delimiter=delimiter), [])
            header = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in names]
            if {"image", *_CSV_COLUMNS} <= set(header):
                rows = csv.DictReader(lines[start + 1 :], header, restval="", delimiter=delimiter)
                return [
                    _csv_row(row, path, f"{path}, line {start + 1 + rows.line_num}")
                    for row in rows
                    if any(row[name].strip() for name in header)
                ]
    raise PupildError(f"{path}: no header with the columns image, {', '.join(_CSV_COLUMNS)}")


def _csv_row(row: dict[str, str], path: Path, where: str) -> Labelled:
    if None in row:
        raise PupildError(f"{where}: more fields than the header has")
    image = path.parent / row["image"].strip()
    if not (is_image(image) or image.is_file()):
        raise PupildError(
            f"{where}: {row['image']!r} is not the name of an image; remove rows such as totals"
        )
    right, left = _points([row[name] for name in _CSV_COLUMNS], 2, where)
    return Labelled(image, (right, left))
