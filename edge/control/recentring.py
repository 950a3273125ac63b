"""Correcting drift by one look: at an app's request, at a carer's, or at the person's own."""

from msgspec.structs import replace

from edge.control.calibrating import Calibrating
from edge.control.engine import Engine
from edge.control.jobs import Job, Tasks
from edge.control.people import People
from edge.control.run import MIDDLE
from edge.control.user import User
from edge.gaze.pointer import Pointer
from edge.gaze.recentre import Asked, RecentreRefusedError
from edge.gaze.records import Look
from edge.protocol import requests, responses
from edge.protocol.responses import RequestError
from edge.protocol.state import Notice, Run
from edge.protocol.zones import Zone
from edge.sample import Point
from edge.selection.zones import middle
from edge.storage.records import BeforeRecentre

READY_S = 0.8
"""For the dot to appear, and the person to find it."""
HEAD_READY_S = 2.0
"""And to bring their head back from a recentre zone."""
SAME_MISS = 0.07


class Recentring:
    def __init__(self, people: People, calibrating: Calibrating, tasks: Tasks, engine: Engine) -> None:
        self._engine = engine
        self._people, self._calibrating, self._tasks = people, calibrating, tasks
        self.run: Run | None = None
        self._ready_in_s = 0.0
        self._asked: Asked = "carer"
        self._miss: complex | None = None
        """Of the last look at a recentre zone."""

    @property
    def waiting(self) -> bool:
        return self.run is not None and not self.run.measuring

    def step(self, elapsed_s: float, wish: Asked | None) -> None:
        """`wish` is how the person has just asked, if they have."""
        self._ready_in_s -= elapsed_s
        if wish and not self.run:
            self._begin(wish)
        elif self.run and self.waiting and self._ready_in_s <= 0:
            self.run = replace(self.run, measuring=True)
            self._tasks.start(self._lead(self.run), queued=False)

    async def recentre(self, request: requests.Recentre) -> responses.Recentred:
        return responses.Recentred(await self._take((request.x, request.y), "carer"))

    async def lead(self, _: requests.RunRecentre) -> responses.RunStarted:
        self._check()
        return responses.RunStarted((self.run or self._begin("carer")).id)

    async def undo(self, _: requests.UndoRecentre) -> responses.ProfileInUse:
        user = self._people.user
        if (before := user.profile.before_recentre) is None:
            raise RequestError("there is no recentre to take back", "gone")
        sittings = user.profile.all_sittings[: -1 if before.sitting_added else None]
        after = await self._people.fit(user.profile.measured(sittings, before.learnt))
        self._calibrating.notice = None
        return responses.ProfileInUse(user.name, await self._people.update(user, after))

    def _begin(self, asked: Asked) -> Run:
        """The eyes stay on a zone that they have selected. A head must find its easy pose again."""
        point, self._ready_in_s, self._asked, self._calibrating.notice = MIDDLE, READY_S, asked, None
        if isinstance(asked, Zone) and self._people.user.profile.preferences.pointer == "head":
            self._ready_in_s = HEAD_READY_S
        elif isinstance(asked, Zone):
            point = middle(asked)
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
            await self._take((run.x, run.y), self._asked)
            notice = Notice("recentred", "The last recentre worked.")
        except RequestError as error:
            notice = Notice("not_recentred", f"The last recentre changed nothing: {error}.")
        finally:
            ours, self.run = self.run is run, None if self.run is run else self.run
        if ours:
            self._calibrating.notice = notice

    async def _take(self, point: Point, asked: Asked) -> Point:
        self._check()
        people, calibration, seatings = self._people, self._people.user.calibration, self._people.seatings
        look = await self._calibrating.look_at(point)
        before, settings = people.user, people.settings
        if before.calibration is not calibration or people.seatings != seatings:
            raise RequestError("the profile changed during the look")
        if isinstance(asked, Zone) and self._is_insisted_on(before, look):
            asked = "gesture"
        profile, first_pose = before.profile, self._engine.pointer.first_pose
        pointer = Pointer(settings, profile.preferences, calibration, profile.learnt, first_pose=first_pose)
        after, shift = await Job(lambda _: _recentred(before, pointer, look, asked))
        await people.update(before, after)
        return round(shift[0], 4), round(shift[1], 4)

    def _is_insisted_on(self, user: User, look: Look) -> bool:
        """Eyes that move on may go anywhere. A drift that is larger than the zone is the same each time."""
        by_eye = user.calibration if user.profile.preferences.pointer != "head" else None
        before, self._miss = self._miss, by_eye.miss(look) if by_eye else None
        return before is not None and self._miss is not None and abs(self._miss - before) < SAME_MISS


def _recentred(user: User, pointer: Pointer, look: Look, asked: Asked) -> tuple[User, Point]:
    profile = user.profile
    try:
        shift = pointer.recentre(look, asked)
    except RecentreRefusedError as error:
        raise RequestError(str(error)) from error
    calibration = pointer.calibration
    after = profile.measured(calibration.sittings if calibration else (), pointer.learnt)
    before = BeforeRecentre(profile.learnt, calibration is not user.calibration)
    return User(replace(after, before_recentre=before), calibration), shift
