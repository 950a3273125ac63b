"""A frame as the fields of an Open Gaze record. What is not known is 0, with its `V` flag at 0."""

from typing import TypeAlias

from edge.client.bridges.frames import Frame
from edge.client.bridges.steady import Steady
from edge.protocol.messages import FrameSize, Pupil

TICKS_A_SECOND = 1_000_000_000
FIXATION_S = 0.1

Fields: TypeAlias = dict[str, str]
"""The text of each group of fields, by the name that follows ENABLE_SEND_."""

UNMEASURED: Fields = {
    "EYE_LEFT": 'LEYEX="0" LEYEY="0" LEYEZ="0" LPUPILD="0" LPUPILV="0"',
    "EYE_RIGHT": 'REYEX="0" REYEY="0" REYEZ="0" RPUPILD="0" RPUPILV="0"',
    "PUPILMM": 'LPMM="0" LPMMV="0" RPMM="0" RPMMV="0"',
    "CURSOR": 'CX="0" CY="0" CS="0"',
    "DIAL": 'DIAL="0" DIALV="0"',
    "GSR": 'GSR="0" GSRV="0"',
    "HR": 'HR="0" HRV="0"',
    "HR_PULSE": 'HRP="0"',
}
GROUPS = (
    *("COUNTER", "TIME", "TIME_TICK", "POG_FIX", "POG_LEFT", "POG_RIGHT", "POG_BEST"),
    *("PUPIL_LEFT", "PUPIL_RIGHT", *UNMEASURED),
)


class Records:
    def __init__(self, started_s: float) -> None:
        self._started_s, self._steady = started_s, Steady()
        self._count = 0
        self._fixation = (0.0, 0.0)

    def fields(self, capture_s: float, frame: Frame) -> Fields:
        gaze, pupils = frame
        self._count += 1
        time_s, valid = capture_s - self._started_s, gaze.calibrated and gaze.x is not None
        x, y = (gaze.x, gaze.y) if gaze.raw_x is None else (gaze.raw_x, gaze.raw_y)
        if gaze.x is not None and gaze.y is not None:
            self._fixation = self._steady.update((gaze.x, gaze.y), time_s)
        began_s, x_text, y_text = self._steady.began_s, f"{x or 0:.5f}", f"{y or 0:.5f}"
        fields = UNMEASURED | {
            "COUNTER": f'CNT="{self._count}"',
            "TIME": f'TIME="{time_s:.5f}"',
            "TIME_TICK": f'TIME_TICK="{round(capture_s * TICKS_A_SECOND)}"',
            "POG_FIX": f'FPOGX="{self._fixation[0]:.5f}" FPOGY="{self._fixation[1]:.5f}" '
            f'FPOGS="{began_s:.5f}" FPOGD="{time_s - began_s:.5f}" FPOGID="{self._steady.looks}" '
            f'FPOGV="{valid and time_s - began_s >= FIXATION_S:d}"',
            "POG_BEST": f'BPOGX="{x_text}" BPOGY="{y_text}" BPOGV="{valid:d}"',
        }
        for side, eye in zip(("LEFT", "RIGHT"), frame.eyes, strict=True):
            letter, seen = side[0], eye is not None and eye.state != "closed"
            used = valid and (seen or pupils is None)
            fields[f"POG_{side}"] = f'{letter}POGX="{x_text}" {letter}POGY="{y_text}" {letter}POGV="{used:d}"'
            fields[f"PUPIL_{side}"] = _pupil(letter, eye if seen else None, pupils.frame if pupils else None)
        return fields


def _pupil(letter: str, eye: Pupil | None, size: FrameSize | None) -> str:
    """Its centre as a share of the picture. Never valid, or a client would take 0 for its diameter."""
    x, y = ((eye.x + 0.5) / size.width, (eye.y + 0.5) / size.height) if eye and size else (0, 0)
    return f'{letter}PCX="{x:.5f}" {letter}PCY="{y:.5f}" {letter}PD="0" {letter}PS="0" {letter}PV="0"'
