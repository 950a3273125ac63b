"""One frame's result as a line of JSON or of CSV."""

import csv
import io
from pathlib import PurePath

import msgspec
from msgspec.structs import asdict, astuple

from edge.protocol import encode
from edge.protocol.messages import Pupil, Pupils
from edge.sample import Point

_PUPIL = Pupil.__struct_fields__
_HEAD = ("yaw_deg", "pitch_deg", "roll_deg")
_FORMULA_STARTS = tuple("=+-@ \t\r\n")


class ScreenPoint(msgspec.Struct, frozen=True):
    x: float
    y: float


class PupilsWithGaze(Pupils, frozen=True, kw_only=True):
    gaze: ScreenPoint | None


def with_gaze(pupils: Pupils, point: Point | None) -> PupilsWithGaze:
    return PupilsWithGaze(
        **asdict(pupils), gaze=point and ScreenPoint(round(point[0], 4), round(point[1], 4))
    )


def json_line(pupils: Pupils) -> bytes:
    return encode(pupils) + b"\n"


def csv_header(*, gaze: bool) -> bytes:
    names = ["source", "seq", "time", "width", "height", "status"]
    names += [f"{side}_{name}" for side in ("left", "right") for name in _PUPIL]
    names += [f"head_{name}" for name in _HEAD] + ["inference_ms"] + ["gaze_x", "gaze_y"] * gaze
    return ",".join(names).encode() + b"\n"


def csv_line(pupils: Pupils) -> bytes:
    """What is not known is an empty cell."""
    cells: list[object] = [pupils.seq, pupils.time, *astuple(pupils.frame), pupils.status]
    for pupil in (pupils.left, pupils.right):
        cells += astuple(pupil) if pupil else [None] * len(_PUPIL)
    cells += [pupils.head and getattr(pupils.head, name) for name in _HEAD] + [pupils.inference_ms]
    if isinstance(pupils, PupilsWithGaze):
        cells += astuple(pupils.gaze) if pupils.gaze else (None, None)
    line = io.StringIO()
    # The name is always quoted, for the spreadsheets that also part cells at a semicolon.
    csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator=",").writerow([_as_text(pupils.source or "")])
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue().encode()


def _as_text(path: str) -> str:
    """The same path, in a form that a spreadsheet takes for no formula, number or date."""
    plain = not path.startswith(_FORMULA_STARTS) and PurePath(path).suffix[1:2].isalpha()
    return path if plain or PurePath(path).is_absolute() else f"./{path}"
