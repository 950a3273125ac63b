"""Correcting the point: by the check's three looks, or by one on the word of the app that shows it."""

from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec.structs import replace

from edge.control import dots, run
from edge.control.candidate import with_sitting
from edge.control.check_due import CheckDue
from edge.control.dots import Dot
from edge.control.engine import Engine
from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.control.run import Guide, Runs
from edge.control.user import User
from edge.gaze import gauges
from edge.gaze.axes import pair
from edge.gaze.collector import Steps
from edge.gaze.head import head_point, rest_for, turn_in
from edge.gaze.records import Learnt, Look, Sitting
from edge.policy.zones import is_within, middle
from edge.protocol import requests, responses
from edge.protocol.responses import RequestError
from edge.protocol.state import Run
from edge.protocol.zones import Zone
from edge.sample import Point
from edge.storage.records import BeforeRecentre

_ZONE_READY_S, _HEAD_READY_S = 0.8, 2.0
"""For eyes that only read a zone to move on, and for a head to come back from it."""


class Recentring:
    def __init__(self, people: People, runs: Runs, due: CheckDue, tasks: Tasks, engine: Engine) -> None:
        self._people, self._runs, self._due, self._tasks, self._engine = people, runs, due, tasks, engine

    def wish(self, asked: Literal["gesture"] | Zone) -> None:
        """The person has asked, by the gesture or by selecting a recentre zone."""
        if self._runs.state or not self._correctable:
            return
        if not isinstance(asked, Zone):
            self._begin_check(gesture=True)
            return
        dot = Dot(middle(asked) if self._by_eye else dots.MIDDLE)
        guide = self._begin(run.ZONE_LOOK, dot, 1)
        self._tasks.start(self._lead(guide, lambda: self._one_look(guide, dot, asked)))

    async def recentre(self, request: requests.Recentre) -> responses.Recentred:
        self._require_free()
        if not self._correctable:
            raise RequestError("no calibration is in use, so there is nothing to recentre")
        guide = self._begin(run.APP_LOOK, dot := Dot((request.x, request.y)), 1)
        try:
            return responses.Recentred(await self._one_look(guide, dot, None))
        finally:
            self._runs.end(guide)

    async def lead(self, _: requests.RunRecentre) -> responses.RunStarted:
        self._require_free()
        # A guest would take the named person's place, and the device would no longer wait for them.
        if (name := self._people.chosen) and not self._correctable:
            raise RequestError(
                f"{name} has no calibration in use, so there is nothing to check: calibrate first"
            )
        return responses.RunStarted((self._runs.state or self._begin_check(gesture=False).run).id)

    async def undo(self, _: requests.UndoRecentre) -> responses.ProfileInUse:
        user = self._people.user
        if (before := user.profile.before_recentre) is None:
            raise RequestError("there is no recentre or check to take back", "gone")
        sittings = user.profile.all_sittings[: -1 if before.sitting_added else None]
        after = await self._people.fit(user.profile.measured(sittings, before.learnt))
        self._runs.notice = None
        self._due.ask()
        return responses.ProfileInUse(user.name, await self._people.update(user, after))

    @property
    def _by_eye(self) -> bool:
        return self._people.user.profile.preferences.pointer != "head"

    @property
    def _correctable(self) -> bool:
        return self._people.in_use.calibration is not None or not self._by_eye

    def _require_free(self) -> None:
        if self._runs.calibration:
            raise RequestError("a calibration is under way: finish or cancel it first")

    def _begin(self, rules: run.Rules, first: Dot, count: int, *, gesture: bool = False) -> Guide:
        people = self._people
        (profile, calibration), preferences = people.in_use, people.user.profile.preferences
        if calibration and self._by_eye:
            gauge = gauges.by_calibration(calibration)
        elif count > 1 and not self._by_eye:
            gauge = gauges.by_head(preferences, self._engine.pointer.head_rest or 0j)
        else:
            gauge = gauges.by_guess(preferences, people.settings)
        name = profile.name if self._correctable else None
        state = Run(self._runs.next_id(), "recentre", name, 0, count, "target", *first.point)
        return self._runs.begin(state, rules, Steps(gauge, from_aside=gesture), preferences)

    def _begin_check(self, *, gesture: bool) -> Guide:
        guide = self._begin(run.CHECK, dots.CHECK[0], len(dots.CHECK), gesture=gesture)
        again = self._due.begun()
        self._people.claims += not self._correctable
        self._tasks.start(self._lead(guide, lambda: self._check(guide, gesture=gesture), again=again))
        return guide

    async def _lead(
        self, guide: Guide, work: Callable[[], Awaitable[object]], *, again: bool = False
    ) -> None:
        try:
            await work()
            self._runs.end(guide, "recentred", "worked.")
        except (RequestError, ValueError) as error:
            if again and guide is self._runs.guide:
                self._due.try_again()
            self._runs.end(guide, "not_recentred", f"did not work: {error}. Nothing has changed.")
        finally:
            self._runs.end(guide)

    async def _check(self, guide: Guide, *, gesture: bool) -> None:
        looks = [
            await guide.look(step, dot, "step" if step else "steady") for step, dot in enumerate(dots.CHECK)
        ]
        guide.update(phase="fitting")
        shown = dots.CORNERS if gesture and not guide.was_shown else dots.CHECK
        sitting = tuple(replace(look, x=x, y=y) for look, ((x, y), _) in zip(looks, shown, strict=True))
        calibration = self._people.in_use.calibration
        if calibration and self._by_eye:
            await Job(lambda _: calibration.require_followed(sitting))
        elif not guide.steps.went_and_returned:
            raise RequestError(f"the {'eyes' if self._by_eye else 'head'} did not follow the targets")
        await (self._correct(guide, sitting) if self._correctable else self._make_guest(guide, sitting))

    async def _one_look(self, guide: Guide, dot: Dot, zone: Zone | None) -> Point:
        """Returns how far it has moved the point."""
        ready_s = 0 if zone is None else _ZONE_READY_S if self._by_eye else _HEAD_READY_S
        look = await guide.look(0, dot, ready_s=ready_s)
        guide.update(phase="fitting")
        before = self._point_in(look, self._people.in_use)
        try:
            self._require_meant(look, before, zone)
        except ValueError as error:
            self._due.ask()
            raise RequestError(str(error)) from error
        shift = self._point_in(look, await self._correct(guide, (look,))) - before
        return round(shift.real, 4), round(shift.imag, 4)

    def _require_meant(self, look: Look, point: complex, zone: Zone | None) -> None:
        """The eyes stay on a zone that they have selected. A head must find its easy pose again."""
        calibration = self._people.in_use.calibration if self._by_eye else None
        if calibration and zone is None:
            calibration.require_near(look)
        elif calibration and zone and not is_within(zone, point, calibration.noise):
            raise ValueError("the eyes left the button")
        elif (
            not calibration
            and zone
            and is_within(zone, point)
            and not is_within(zone, complex(look.x, look.y))
        ):
            raise ValueError("the head stayed on the button: relax, and face the target")

    def _point_in(self, look: Look, user: User) -> complex:
        profile, calibration = user
        if calibration and self._by_eye:
            return calibration.seen_at(look) or complex(look.x, look.y)
        turn, rest = turn_in(look), profile.learnt.head_rest
        guessed = self._engine.pointer.first_pose.turn
        return head_point(turn, complex(*rest) if rest else guessed or turn, profile.preferences)

    async def _correct(self, guide: Guide, sitting: Sitting) -> User:
        """A head's middle is set by the last look alone: its gain is the person's own setting."""
        people, calibration, last = self._people, self._people.user.calibration, sitting[-1]
        if by_eye := calibration if self._by_eye else None:
            calibration = await Job(lambda _: by_eye.corrected(sitting))
        guide.require_going()
        before = people.user
        if by_eye and before.calibration is not by_eye:
            raise RequestError("the calibration changed meanwhile")
        profile = before.profile
        if by_eye:
            learnt = Learnt(head_rest=profile.learnt.head_rest)
        else:
            rest = rest_for(turn_in(last), complex(last.x, last.y), profile.preferences)
            learnt = replace(profile.learnt, head_rest=pair(rest))
        moved = profile.measured(calibration.sittings if calibration else (), learnt)
        after = User(
            replace(moved, before_recentre=BeforeRecentre(profile.learnt, bool(by_eye))), calibration
        )
        with self._due.measured():
            await people.update(before, after)
        return after

    async def _make_guest(self, guide: Guide, sitting: Sitting) -> None:
        people = self._people
        profile, view, settings = await people.profile_for(None), people.view, people.settings
        guest = await Job(lambda _: with_sitting(profile, sitting, view, settings, add=False))
        guide.require_going()
        with self._due.measured():
            await people.adopt(guest)
