"""Correcting drift by one look: at an app's request, at a carer's, or at the person's own."""

from msgspec.structs import replace

from edge.control.calibrating import Calibrating
from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.control.run import MIDDLE
from edge.control.user import User
from edge.gaze.pointer import Pointer
from edge.gaze.recentre import RecentreRefusedError
from edge.gaze.records import Look
from edge.gaze.settings import GazeSettings
from edge.protocol import requests, responses
from edge.protocol.responses import RequestError
from edge.protocol.state import Notice, Run
from edge.sample import Point
from edge.storage.records import BeforeRecentre

READY_S = 0.8
"""For the dot to appear, and the person to find it."""


class Recentring:
    def __init__(self, people: People, calibrating: Calibrating, tasks: Tasks) -> None:
        self._people, self._calibrating, self._tasks = people, calibrating, tasks
        self.run: Run | None = None
        self._ready_in_s, self._alone = 0.0, False

    @property
    def waiting(self) -> bool:
        return self.run is not None and not self.run.measuring

    def step(self, elapsed_s: float, wish: Point | None) -> None:
        """`wish` is where the person, who asks by zone or gesture, is going to look."""
        self._ready_in_s -= elapsed_s
        if wish and not self.run:
            self._begin(wish, alone=True)
        elif self.run and self.waiting and self._ready_in_s <= 0:
            self.run = replace(self.run, measuring=True)
            self._tasks.start(self._lead(self.run), queued=False)

    async def recentre(self, request: requests.Recentre) -> responses.Recentred:
        return responses.Recentred(await self._take((request.x, request.y), alone=False))

    async def lead(self, _: requests.RunRecentre) -> responses.RunStarted:
        self._check()
        return responses.RunStarted((self.run or self._begin(MIDDLE, alone=False)).id)

    async def undo(self, _: requests.UndoRecentre) -> responses.ProfileInUse:
        user = self._people.user
        if (before := user.profile.before_recentre) is None:
            raise RequestError("there is no recentre to take back", "gone")
        sittings = user.profile.all_sittings[: -1 if before.sitting_added else None]
        after = await self._people.fit(user.profile.measured(sittings, before.learnt))
        self._calibrating.notice = None
        return responses.ProfileInUse(user.name, await self._people.update(user, after))

    def _begin(self, point: Point, *, alone: bool) -> Run:
        self._ready_in_s, self._alone, self._calibrating.notice = READY_S, alone, None
        self.run = Run(
            self._calibrating.next_id(), "recentre", self._people.user.name, 0, 1, "target", *point
        )
        return self.run

    def _check(self) -> None:
        if self._calibrating.under_way:
            raise RequestError("a calibration is under way: finish or cancel it first")
        user = self._people.in_use
        if not user.calibration and user.profile.preferences.pointer != "head":
            raise RequestError("no calibration is in use, so there is nothing to recentre")

    async def _lead(self, run: Run) -> None:
        try:
            await self._take((run.x, run.y), alone=self._alone)
            notice = Notice("recentred", "The last recentre worked.")
        except RequestError as error:
            notice = Notice("not_recentred", f"The last recentre changed nothing: {error}.")
        finally:
            ours, self.run = self.run is run, None if self.run is run else self.run
        if ours:
            self._calibrating.notice = notice

    async def _take(self, point: Point, *, alone: bool) -> Point:
        self._check()
        people, calibration = self._people, self._people.user.calibration
        look = await self._calibrating.look_at(point)
        before, settings = people.user, people.settings
        if before.calibration is not calibration:
            raise RequestError("the profile changed during the look")
        after, shift = await Job(lambda _: _recentred(before, look, settings, alone=alone))
        await people.update(before, after)
        return round(shift[0], 4), round(shift[1], 4)


def _recentred(user: User, look: Look, settings: GazeSettings, *, alone: bool) -> tuple[User, Point]:
    profile = user.profile
    pointer = Pointer(settings, profile.preferences, user.calibration, profile.learnt)
    try:
        shift = pointer.recentre(look, alone=alone)
    except RecentreRefusedError as error:
        raise RequestError(str(error)) from error
    calibration = pointer.calibration
    after = profile.measured(calibration.sittings if calibration else (), pointer.learnt)
    before = BeforeRecentre(profile.learnt, calibration is not user.calibration)
    return User(replace(after, before_recentre=before), calibration), shift
