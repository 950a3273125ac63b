"""One person's map from samples to screen points."""

import cmath
import copy
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple, Self

import msgspec

from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import middle, pair
from edge.gaze.eyes import EyePair, drooping
from edge.gaze.fixations import Measured, count_targets, fixations, measured
from edge.gaze.geometry import (
    TYPICAL_BUILD,
    Eyes,
    Features,
    Pose,
    Sight,
    build_of,
    eyes_for,
    measure,
    with_only,
)
from edge.gaze.mapping import Mapping
from edge.gaze.posture import middle_pose, postures_apart
from edge.gaze.records import Look, Sitting, StoredCalibration
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings, ScreenSettings
from edge.gaze.thresholds import THRESHOLDS
from edge.sample import EyeChoice, Point, PoorLight, Sample


@dataclass(frozen=True, slots=True)
class TargetError:
    """How well a target is predicted from the others. One that is not `used` was taken for a stray look."""

    x: float
    y: float
    point: Point
    error: float
    used: bool


class Seat(NamedTuple):
    """Where the person sat in one sitting, and what the map missed by there."""

    pose: Pose
    shift: ScreenPoint


class _Choice(msgspec.Struct, frozen=True):
    eye: EyeChoice = "auto"


class _File(StoredCalibration, frozen=True, kw_only=True):
    version: Literal[1]
    preferences: _Choice


class Calibration:
    """Made by `fit` or `load`, or from sittings, oldest first. Errors are distances on the unit square."""

    def __init__(
        self,
        sittings: Sequence[Sitting],
        settings: GazeSettings | ScreenSettings,
        eye: EyeChoice | None = None,
    ) -> None:
        if isinstance(settings, GazeSettings):
            eye, settings = eye or settings.eye, settings.screen
        self.eye: EyeChoice = eye or "auto"
        self.screen = settings
        self.sittings = _pruned(sittings)
        main = _main(self.sittings)
        self.looks = self.sittings[main] if self.sittings else ()
        """Of the sitting that the error is measured on: the newest with the most to teach."""
        self.build = build_of([sample for look in self.looks for sample in look.samples])
        faces = [measured(sitting, self.build) for sitting in self.sittings] or [[]]
        taught = [main, *(at for at, it in enumerate(self.sittings) if at != main and _teaches(it))]
        self._maps = _fit_maps([faces[at] for at in taught], self.eye, Screen.of(settings))
        plain = {eyes: mapping for (eyes, network), mapping in self._maps.items() if not network}
        most = max(count_targets(mapping.seen) for mapping in plain.values())

        def rank(eyes: Eyes) -> tuple[bool, float]:
            if eyes == self.eye:
                return False, 0
            gain = THRESHOLDS.one_eye_gains[(eyes, True) in self._maps] if eyes == "both" else 1
            return count_targets(plain[eyes].seen) < THRESHOLDS.fewest_targets * most, gain * plain[
                eyes
            ].error

        self._alone: dict[Eyes, Mapping] = {}
        for eyes in plain.keys() - {"both"} if self.build.slants else ():
            halves = [measured(_showing(self.sittings[at], eyes), self.build) for at in taught]
            self._alone[eyes] = _fit_map(halves, eyes, Screen.of(settings), network=False)
        self.eyes: list[Eyes] = sorted(plain, key=rank)
        """The eyes to go by, best first."""
        seen = [face for _, its in faces[main] for face in its]
        usual = sorted(seen, key=lambda face: bool(face.left and face.right))[len(seen) // 2]
        self.mapping = self.mapping_for(self.eyes[0], usual._replace(gaze=0j))
        self.targets = _target_errors(self.mapping)
        self.error = median(it.error for it in self.targets) if self.mapping.full else self.mapping.error
        """The median held-out error. With fewer than five targets it is an estimate."""
        self.eye_pair = EyePair.of(seen)
        self.first_models = False
        """Whether it is for samples by the networks of 0.1.0, which give no `gaze`. See `Expected`."""
        self._places: list[Seat] = []
        self._shifts: list[Seat] = []
        for sitting, its in zip(self.sittings, faces, strict=True):
            self._settle(sitting, its)

    @classmethod
    def fit(
        cls,
        samples: Iterable[Sample | None],
        targets: Iterable[Sequence[float]],
        *,
        eye: EyeChoice | None = None,
        settings: GazeSettings | None = None,
    ) -> Self:
        """Fit to one (x, y) target for each sample.

        Samples without a usable eye are skipped; ValueError says when none remains.
        `settings` gives the screen's size and the camera's place, if they are known.
        """
        samples, points = list(samples), [complex(x, y) for x, y in targets]
        if len(samples) != len(points):
            raise ValueError(f"there are {len(samples)} samples for {len(points)} targets")
        by_target: dict[ScreenPoint, list[Sample | None]] = {}
        for point, sample in zip(points, samples, strict=True):
            by_target.setdefault(point, []).append(sample)
        return cls([tuple(map(_look, by_target, by_target.values()))], settings or GazeSettings(), eye)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a file that `save` wrote, or a profile that the daemon stored."""
        try:
            stored = msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=_File)
            return cls(stored.all_sittings, stored.screen or ScreenSettings(), stored.preferences.eye)
        except ValueError as error:
            raise ValueError(f"{path} holds no usable calibration: {error}") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        stored = _File(version=1, preferences=_Choice(self.eye), sittings=self.sittings, screen=self.screen)
        Path(path).write_bytes(msgspec.json.encode(stored, enc_hook=float))

    @property
    def homes(self) -> list[Pose]:
        """Every pose in which the person has calibrated or recentred, oldest first."""
        return [place.pose for place in self._places]

    def places(self, width: int, height: int) -> tuple[tuple[float, float, float], ...]:
        """`homes` in a frame's own pixels, newest first: between the eyes (x, y), and their distance."""
        size = max(width, height)
        flip = 1 if next(it.mirrored for look in self.looks for it in look.samples) else -1
        return tuple(
            (
                flip * centre.real * size + (width - 1) / 2,
                centre.imag * size + (height - 1) / 2,
                abs(across) * size,
            )
            for centre, across, _ in reversed(self.homes)
        )

    def point(self, sample: Sample) -> Point | None:
        """Where on the screen the person looks, or None without a usable eye."""
        face = measure(sample, self.build)
        if face is None or (point := self._unshifted(face)) is None:
            return None
        return pair(point + self.shift(face.pose))

    def miss(self, look: Look) -> ScreenPoint | None:
        """From the middle of a look's points to its target."""
        points = [complex(*point) for point in map(self.point, look.samples) if point]
        return complex(look.x, look.y) - middle(points) if points else None

    def mapping_for(self, eyes: Eyes, face: Features) -> Mapping:
        """The network reads both eyes, so it is left out when one is not as it was in the calibration."""
        if face.seen in self._alone:
            return self._alone[face.seen]
        trusted = face.gaze is not None and (eyes == "both" or not (face.left and face.right))
        return self._maps.get((eyes, trusted)) or self._maps[eyes, False]

    @property
    def lights(self) -> set[PoorLight | None]:
        """Good light, and any poor light that a sitting or a recentre was made in: it moves the point."""
        looks = (look for sitting in self.sittings for look in sitting)
        return {None, *(it.poor_light for look in looks for it in look.samples)}

    def shift(self, pose: Pose) -> ScreenPoint:
        """What recentres and other sittings add in this pose, each by how near it is."""
        if len(self._shifts) == 1:
            return self._shifts[0].shift
        weights = [(postures_apart(pose, place.pose) + 1e-3) ** -4 for place in self._shifts]
        total: complex = sum(weight * it.shift for weight, it in zip(weights, self._shifts, strict=True))
        return total / float(sum(weights))

    def recentred(self, samples: Iterable[Sample], target: Sequence[float]) -> Self:
        """A copy that is corrected by a look at one target, whose pose becomes one more of `homes`."""
        sitting = (_look(complex(*target), list(samples)),)
        moved = copy.copy(self)
        moved.sittings = _pruned([*self.sittings, sitting])
        if not any(self._unshifted(face) is not None for face in measured(sitting, self.build)[0][1]):
            raise ValueError("no sample has a usable eye")
        moved._places, moved._shifts = [], []
        for it in moved.sittings:
            moved._settle(it, measured(it, self.build))
        return moved

    def _unshifted(self, face: Features) -> ScreenPoint | None:
        chosen = choose(self.eyes, face, drooping(self.eye_pair.tilt(face)))
        return self.mapping_for(chosen[0], face).point(chosen[1]) if chosen else None

    def _settle(self, sitting: Sitting, shown: Measured) -> None:
        """Add a sitting's place. Its shift replaces that of any earlier one in the same posture.

        What the map misses by in other models' samples says nothing of what it will miss by now.
        """
        seen = [(complex(look.x, look.y), face) for look, faces in shown for face in faces]
        if sitting is self.looks:
            misses = [0j]
        else:
            misses = [target - point for target, face in seen if (point := self._unshifted(face)) is not None]
        if misses:
            place = Seat(middle_pose([face.pose for _, face in seen]), middle(misses))
            self._places.append(place)
            first_models = all(face.gaze is None for _, face in seen)
            earlier = self._shifts if first_models == self.first_models else []
            self._shifts = [it for it in earlier if postures_apart(place.pose, it.pose) > 1] + [place]
            self.first_models = first_models


def choose(ranked: Sequence[Eyes], face: Features, droops: Eyes | None) -> tuple[Eyes, Sight] | None:
    """The best eyes that this face shows. One whose lid droops is used only if there is no other."""
    if droops:
        ranked = sorted(ranked, key=lambda eyes: eyes in ("both", droops))
    for eyes in ranked:
        if sight := face.sight(eyes):
            return eyes, sight
    return None


def _look(target: ScreenPoint, samples: Sequence[Sample | None]) -> Look:
    if not cmath.isfinite(target):
        raise ValueError("a target is not a finite point")
    usable = tuple(
        replace(sample, others=()) if sample.others else sample
        for sample in samples
        if sample and (face := measure(sample)) and (face.left or face.right)
    )
    return Look(*pair(target), usable, 1 - len(usable) / max(len(samples), 1))


def _teaches(sitting: Sitting) -> bool:
    """Whether it shows more than a shift, as a recentre does."""
    return len(sitting) > 1 or any(look.moving for look in sitting)


def _main(sittings: Sequence[Sitting]) -> int:
    """The newest full calibration; failing that the largest, and of single looks the first."""

    def worth(index: int) -> tuple[int, float]:
        targets = len({(look.x, look.y) for look in sittings[index] if look.samples and not look.moving})
        return min(targets, THRESHOLDS.full_targets), index if _teaches(sittings[index]) else -math.inf

    return max(range(len(sittings)), key=worth, default=0)


def _pruned(sittings: Sequence[Sitting]) -> tuple[Sitting, ...]:
    """The main sitting, the newest few calibrations, and a few recentres in postures as unlike as may be."""
    indices = range(len(sittings))
    calibrations = [index for index in indices if _teaches(sittings[index])][-THRESHOLDS.most_sittings :]
    recentres = [index for index in indices if not _teaches(sittings[index])]
    while len(recentres) > THRESHOLDS.most_recentres:
        older, _ = min(combinations(recentres, 2), key=lambda two: _apart(sittings[two[0]], sittings[two[1]]))
        recentres.remove(older)
    kept = {_main(sittings), *calibrations, *recentres}
    return tuple(sittings[index] for index in indices if index in kept)


def _apart(first: Sitting, second: Sitting) -> float:
    """In postures."""
    a, b = (
        [face.pose for _, faces in measured(it, TYPICAL_BUILD) for face in faces] for it in (first, second)
    )
    return postures_apart(middle_pose(a), middle_pose(b)) if a and b else 0.0


def _showing(sitting: Sitting, eye: Eyes) -> Sitting:
    return tuple(
        msgspec.structs.replace(look, samples=tuple(with_only(it, eye) for it in look.samples))
        for look in sitting
    )


def _still_and_moving(sitting: Measured) -> tuple[Measured, Measured]:
    still = [(look, faces) for look, faces in sitting if not look.moving]
    return (still, [(look, faces) for look, faces in sitting if look.moving]) if still else (sitting, [])


def _fit_map(sittings: list[Measured], eyes: Eyes, screen: Screen, *, network: bool) -> Mapping:
    """The first sitting is the main one."""
    still, moving = _still_and_moving(sittings[0])
    seen, moved, *others = (fixations(it, eyes, network=network) for it in (still, moving, *sittings[1:]))
    return Mapping(
        seen, middle_pose([face.pose for _, faces in still for face in faces]), screen, moved, others
    )


def _fit_maps(sittings: list[Measured], eye: EyeChoice, screen: Screen) -> dict[tuple[Eyes, bool], Mapping]:
    """For each choice of eyes, without the gaze network; and with it, unless it does harm."""
    still, _ = _still_and_moving(sittings[0])
    two_eyed = [bool(face.left and face.right) for _, faces in still for face in faces]
    counts = {
        (eyes, network): count_targets(fixations(still, eyes, network=network))
        for network in (False, True)
        for eyes in eyes_for(eye)
        if not network or eyes == "both" or 2 * sum(two_eyed) <= len(two_eyed)
    }
    most = counts["both", False] if eye == "both" else max(counts.values())
    if not most:
        raise ValueError("a calibration needs a target with a usable sample, and has 0")
    maps = {
        (eyes, network): _fit_map(sittings, eyes, screen, network=network)
        for (eyes, network), count in counts.items()
        if count >= max(min(most, THRESHOLDS.full_targets), network * THRESHOLDS.fewest_targets * most)
    }
    return {
        (eyes, network): mapping
        for (eyes, network), mapping in maps.items()
        if mapping.error <= THRESHOLDS.network_errors * maps[eyes, False].error + THRESHOLDS.network_error
    }


def _target_errors(mapping: Mapping) -> list[TargetError]:
    by_target: dict[ScreenPoint, list[tuple[ScreenPoint, bool]]] = {}
    for fixation, point, used in zip(mapping.seen, mapping.held_out, mapping.used.tolist(), strict=True):
        by_target.setdefault(fixation.target, []).append((point, used))
    errors = []
    for target, results in by_target.items():
        points, uses = zip(*results, strict=True)
        point = middle(points)
        errors.append(TargetError(*pair(target), pair(point), abs(point - target), any(uses)))
    return errors
