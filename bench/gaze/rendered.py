"""The rendered person, as the tracker sees them."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from edge import Tracker
from edge.gaze.calibration import Calibration
from edge.gaze.records import Look, Sitting
from edge.gaze.settings import GazeSettings
from edge.sample import Point, Sample
from models.render.person import Desk, Person, Shot

SEATED = Shot(position_mm=(0, 70, 550))
PI_CAMERA_WH = (1640, 1232)
_NINE = [(x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9)]
_FOLLOW_DEG = (10, 5)
"""How far the head turns as the eyes cross the screen."""
_SWAY_DEG, _SWAY_MM, _NECK_MM = 1.0, 2.0, 95


class Sitter:
    settings = GazeSettings(screen_width_mm=477, screen_height_mm=268)

    def __init__(self, data: Path, size_wh: tuple[int, int] = PI_CAMERA_WH) -> None:
        self._person, self._tracker = Person(data), Tracker()
        self.desk = Desk(size_wh)
        self.rng = np.random.default_rng(0)
        self._time_s = 0.0

    def see(self, shot: Shot, frames: int = 1) -> list[Sample]:
        """One picture, with fresh noise in each frame. A jump in the pose gets a frame to settle in."""
        image = self._person.take(replace(shot, noise=0), self.desk).image
        samples = []
        for _ in range(frames + 1):
            grain = self.rng.standard_normal(100_003, np.float32) * np.float32(shot.noise)
            self._time_s += 1 / 30
            noisy = cv2.add(image, np.resize(grain, image.shape), dtype=cv2.CV_8U)
            samples.append(self._tracker.process(np.asarray(noisy, np.uint8), self._time_s))
        # Pictures that are minutes apart stand for one person's unbroken day.
        return [
            replace(it, track_id=1, person=1, stranger=False, alive=True, others=()) for it in samples[1:]
        ]

    def looking(self, shot: Shot, target: Point) -> Shot:
        """With the head following the eyes a little, and never twice in the same place."""
        yaw, pitch = (np.subtract(0.5, target) * _FOLLOW_DEG + self.rng.normal(0, _SWAY_DEG, 2)).tolist()
        x, y, z = self.rng.normal(shot.position_mm, _SWAY_MM).tolist()
        return _turned(replace(shot, look=target, position_mm=(x, y, z)), yaw, pitch)

    def calibrate(self, *, head_step: bool = True) -> Calibration:
        """On nine targets, and then on the middle while the head goes round."""
        looks: Sitting = tuple(Look(*it, tuple(self.see(self.looking(SEATED, it), 4))) for it in _NINE)
        if head_step:
            turns = (np.exp(np.linspace(0, 2j * np.pi, 12, endpoint=False)) * 10).tolist()
            samples = [it for turn in turns for it in self.see(_turned(SEATED, turn.real, turn.imag), 3)]
            looks += (Look(0.5, 0.5, tuple(samples), moving=True),)
        return Calibration([looks], self.settings)

    def at_hour(self, hour: float) -> Shot:
        """Through a day of eight."""
        moves, slump = divmod(hour / (8 / 3), 1)
        x, y, z = np.add(SEATED.position_mm, ((0, 0, 0), (70, -10, 60), (-60, 10, -40))[int(moves)]).tolist()
        return replace(
            SEATED,
            position_mm=(x, y + 70 * slump, z),
            pitch_deg=SEATED.pitch_deg - 8 * slump,
            roll_deg=25 * slump * (1, -1, 0.4)[int(moves)],
            light=float(np.interp(hour, (5, 8), (1, 0.15))),
            droop=(0, float(np.interp(hour, (6, 7), (0, 0.5)))),
        )

    def turned(self, target: Point, yaw_deg: float, pitch_deg: float) -> Shot:
        return _turned(replace(SEATED, look=target), yaw_deg, pitch_deg)


def _turned(shot: Shot, yaw_deg: float, pitch_deg: float) -> Shot:
    """The head turns about the neck, which carries the eyes along."""
    x, y, z = shot.position_mm
    swing = (
        complex(np.radians(yaw_deg), -np.radians(pitch_deg))
        * _NECK_MM
        * np.exp(1j * np.radians(shot.roll_deg))
    )
    return replace(
        shot,
        position_mm=(x + swing.real, y + swing.imag, z),
        yaw_deg=shot.yaw_deg + yaw_deg,
        pitch_deg=shot.pitch_deg + pitch_deg,
    )
