"""One person's map from samples to screen points."""

import cmath
import copy
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np

from edge.gaze import correction
from edge.gaze.aim import ScreenPoint
from edge.gaze.axes import middle, pair, within
from edge.gaze.correction import Correction, Evidence
from edge.gaze.eyes import Appearance, EyePair, drooping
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
from edge.gaze.grid import grid_for, later_errors, look_errors
from edge.gaze.mapping import Mapping
from edge.gaze.posture import middle_pose, postures_apart
from edge.gaze.records import Look, Sitting, StoredCalibration
from edge.gaze.screen import Screen
from edge.gaze.settings import GazeSettings, ScreenSettings
from edge.gaze.thresholds import THRESHOLDS, PerAxis
from edge.sample import EyeChoice, Point, Sample
from edge.vision.network import measuring_identity

_ENOUGH_TARGETS = 0.7
"""Eyes that were usable for a smaller share of the targets come last."""
_NETWORK_HARM, _NETWORK_SLACK = 1.5, 0.015
"""The gaze network is left out if it makes the error this many times larger, and that much more."""


@dataclass(frozen=True, slots=True)
class TargetError:
    """How well a target is predicted from the others. One that is not `used` was taken for a stray look."""

    x: float
    y: float
    point: Point
    error: float
    used: bool


class _Place(NamedTuple):
    """Where the person sat in one sitting, and what the map needed there."""

    pose: Pose
    correction: Correction
    networks: str | None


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
        taught = [main]
        for at, it in enumerate(self.sittings):
            if at != main and _teaches(it) and _networks(it) == _networks(self.looks):
                taught.append(at)
        self._maps = _fit_maps([faces[at] for at in taught], self.eye, Screen.of(settings))
        plain = {eyes: mapping for (eyes, network), mapping in self._maps.items() if not network}
        most = max(count_targets(mapping.seen) for mapping in plain.values())

        def rank(eyes: Eyes) -> tuple[bool, float]:
            if eyes == self.eye:
                return False, 0
            gain = THRESHOLDS.one_eye_gain if eyes == "both" else 1
            return count_targets(plain[eyes].seen) < _ENOUGH_TARGETS * most, gain * plain[eyes].error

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
        self.noise = look_errors(self.mapping.errors) / correction.MEDIAN_PER_SPREAD
        """The standard deviation of one look."""
        self.grid = grid_for(later_errors(self.mapping.errors))
        """The buttons that it supports on a later day, after a check."""
        self.axes = _axes(self.mapping)
        """1 on each axis along which the point follows the person's eyes, and otherwise 0."""
        self.eye_pair = EyePair.of(seen)
        self._settle()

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
        return cls([_sitting(samples, targets)], settings or GazeSettings(), eye)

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
    def needs_check(self) -> bool:
        """Other networks made its last sitting. They place the eyes differently, so it may be far off."""
        return self._places[-1].networks != measuring_identity()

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
        point = self.point_of(face) if face else None
        return None if point is None else pair(point)

    def point_of(self, face: Features) -> ScreenPoint | None:
        point = self._uncorrected(face)
        return None if point is None else point + self.correction(face.pose).at(point)

    def seen_at(self, look: Look) -> ScreenPoint | None:
        """The middle of a look's points."""
        points = [complex(*point) for point in map(self.point, look.samples) if point]
        return middle(points) if points else None

    def mapping_for(self, eyes: Eyes, face: Features) -> Mapping:
        """The network reads both eyes, so it is left out when one is not as it was in the calibration."""
        if face.seen in self._alone:
            return self._alone[face.seen]
        trusted = face.gaze is not None and (eyes == "both" or not (face.left and face.right))
        return self._maps.get((eyes, trusted)) or self._maps[eyes, False]

    def correction(self, pose: Pose) -> Correction:
        """What checks and other sittings add in this pose, each by how near it is."""
        if len(self._places) == 1:
            return self._places[0].correction
        weights = [(postures_apart(pose, it.pose) + 1e-3) ** -4 for it in self._places]
        return correction.mean([it.correction for it in self._places], weights)

    def checked(self, samples: Iterable[Sample | None], targets: Iterable[Sequence[float]]) -> Self:
        """A copy that is corrected by a check's looks, with one (x, y) target for each sample.

        Raises ValueError if the eyes did not follow the steps between the targets.
        """
        if len(sitting := _sitting(samples, targets)) < 2:
            raise ValueError("a check needs looks at two targets or more")
        self.require_followed(sitting)
        return self.corrected(sitting)

    def recentred(self, samples: Iterable[Sample | None], target: Sequence[float]) -> Self:
        """A copy that is corrected by a look at one target. Nothing can tell whether the eyes were on it."""
        return self.corrected((_look(complex(*target), list(samples)),))

    def require_followed(self, sitting: Sitting) -> None:
        """Raises ValueError unless the point made the targets' steps, on each of `axes`."""
        points = [point for point in map(self.seen_at, sitting) if point is not None]
        if len(points) < len(sitting):
            raise ValueError("the eyes were not seen at every target")
        if len(sitting) == 1:
            return self.require_near(sitting[0])
        if not correction.follows(points, [complex(look.x, look.y) for look in sitting], self.axes):
            raise ValueError("the eyes did not follow the targets")

    def require_near(self, look: Look) -> None:
        """One look has no step to prove it. Raises ValueError if it is far off, and nothing explains that."""
        point, faces = self.seen_at(look), measured((look,), self.build)[0][1]
        if point is None or self.needs_check:
            return
        known = postures_apart(middle_pose([face.pose for face in faces]), self.homes[-1]) < 1
        if known and not within(point - complex(look.x, look.y), THRESHOLDS.one_look_reach * (1 + 1j)):
            raise ValueError(
                "the eyes seem to be far from the target: look at it and try again, or run the check"
            )

    def corrected(self, sitting: Sitting) -> Self:
        """A copy that takes these looks on trust. Their pose becomes one more of `homes`."""
        if not self._evidence(measured(sitting, self.build)):
            raise ValueError("no sample has a usable eye")
        moved = copy.copy(self)
        check = tuple(msgspec.structs.replace(look, check=True) for look in sitting)
        moved.sittings = _pruned([*self.sittings, check])
        moved._settle()
        return moved

    def _uncorrected(self, face: Features) -> ScreenPoint | None:
        chosen = choose(self.eyes, face, drooping(self.eye_pair.tilt(face)))
        return self.mapping_for(chosen[0], face).point(chosen[1]) if chosen else None

    def _evidence(self, sitting: Measured) -> list[Evidence]:
        weight, found = correction.weight_for(self.noise), []
        for look, faces in sitting:
            if points := [point for point in map(self._uncorrected, faces) if point is not None]:
                found.append(Evidence(middle(points), complex(look.x, look.y), weight))
        return found

    def _settle(self) -> None:
        """Give each sitting its correction. That replaces any from a like posture, or other networks."""
        self.homes: list[Pose] = []
        """Every pose in which the person has calibrated or been checked, oldest first."""
        self._places: list[_Place] = []
        for sitting in self.sittings:
            shown, networks = measured(sitting, self.build), _networks(sitting)
            if sitting is not self.looks and not (looks := self._evidence(shown)):
                continue
            pose = middle_pose([face.pose for _, faces in shown for face in faces])
            earlier = [(postures_apart(pose, it.pose), it) for it in self._places if it.networks == networks]
            if sitting is self.looks:
                needed = Correction()
            elif earlier:
                postures, nearest = min(earlier, key=lambda it: it[0])
                needed = correction.for_sitting(looks, nearest.correction, postures)
            else:
                needed = correction.for_sitting(looks, Correction(), None)
            self.homes.append(pose)
            self._places = [it for postures, it in earlier if postures > THRESHOLDS.new_posture]
            self._places.append(_Place(pose, needed, networks))
        samples = (it for sitting in self.sittings for look in sitting for it in look.samples)
        self.appearance = Appearance([(it, face) for it in samples if (face := measure(it, self.build))])


def choose(ranked: Sequence[Eyes], face: Features, droops: Eyes | None) -> tuple[Eyes, Sight] | None:
    """The best eyes that this face shows. One whose lid droops is used only if there is no other."""
    if droops:
        ranked = sorted(ranked, key=lambda eyes: eyes in ("both", droops))
    for eyes in ranked:
        if sight := face.sight(eyes):
            return eyes, sight
    return None


def _sitting(samples: Iterable[Sample | None], targets: Iterable[Sequence[float]]) -> Sitting:
    samples, points = list(samples), [complex(x, y) for x, y in targets]
    if len(samples) != len(points):
        raise ValueError(f"there are {len(samples)} samples for {len(points)} targets")
    by_target: dict[ScreenPoint, list[Sample | None]] = {}
    for point, sample in zip(points, samples, strict=True):
        by_target.setdefault(point, []).append(sample)
    return tuple(map(_look, by_target, by_target.values()))


def _look(target: ScreenPoint, samples: Sequence[Sample | None]) -> Look:
    if not cmath.isfinite(target):
        raise ValueError("a target is not a finite point")
    usable = tuple(
        replace(sample, others=()) if sample.others else sample
        for sample in samples
        if sample and (face := measure(sample)) and (face.left or face.right)
    )
    return Look(*pair(target), usable, 1 - len(usable) / max(len(samples), 1), networks=measuring_identity())


def _networks(sitting: Sitting) -> str | None:
    return sitting[0].networks if sitting else None


def _teaches(sitting: Sitting) -> bool:
    """Whether it is a calibration, and shows more than an offset."""
    return not any(look.check for look in sitting) and (
        len(sitting) > 1 or any(look.moving for look in sitting)
    )


def _axes(mapping: Mapping) -> PerAxis:
    if not mapping.full:
        return 1 + 1j
    points = np.array([pair(it) for it in mapping.held_out])[mapping.used].T
    targets = np.array([pair(it.target) for it in mapping.seen])[mapping.used].T
    x, y = (
        np.ptp(wanted) > 0 and np.corrcoef(seen, wanted)[0, 1] > THRESHOLDS.least_correlation
        for seen, wanted in zip(points, targets, strict=True)
    )
    return complex(bool(x), bool(y))


def _main(sittings: Sequence[Sitting]) -> int:
    """The newest full calibration; failing that the largest, and of single looks the first."""

    def worth(index: int) -> tuple[int, int]:
        targets = len({(look.x, look.y) for look in sittings[index] if look.samples and not look.moving})
        return (
            (min(targets, THRESHOLDS.full_targets), index)
            if _teaches(sittings[index])
            else (min(targets, 1), -index)
        )

    return max(range(len(sittings)), key=worth, default=0)


def _pruned(sittings: Sequence[Sitting]) -> tuple[Sitting, ...]:
    """The main sitting, the newest few calibrations, and a few checks in postures as unlike as may be."""
    indices = range(len(sittings))
    calibrations = [index for index in indices if _teaches(sittings[index])][-THRESHOLDS.most_sittings :]
    checks = [index for index in indices if not _teaches(sittings[index])]
    while len(checks) > THRESHOLDS.most_sittings:
        older, _ = min(combinations(checks, 2), key=lambda two: _apart(sittings[two[0]], sittings[two[1]]))
        checks.remove(older)
    kept = {_main(sittings), *calibrations, *checks}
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
        if count >= max(min(most, THRESHOLDS.full_targets), network * _ENOUGH_TARGETS * most)
    }
    return {
        (eyes, network): mapping
        for (eyes, network), mapping in maps.items()
        if mapping.error <= _NETWORK_HARM * maps[eyes, False].error + _NETWORK_SLACK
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
