"""Whose profile is in use, and the requests about profiles."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import UNSET
from msgspec.structs import asdict, replace

from edge.control.jobs import Job, Tasks
from edge.control.saving import Saving
from edge.control.user import User, fit
from edge.gaze.records import Learnt
from edge.gaze.settings import GazeSettings
from edge.protocol import requests, responses
from edge.protocol.preferences import Preferences
from edge.protocol.responses import RequestError
from edge.storage import Listed, Stored
from edge.storage.records import Profile, SavedState, View

MAX_PROFILES = 100


class _Undo(NamedTuple):
    """A profile as it was before a calibration changed it, and the name that was in use."""

    profile: Profile
    chosen: str | None


class People:
    """The resident stays through restarts. A guest, who has no name, stands in until they depart."""

    def __init__(
        self, settings: GazeSettings, camera: str, saving: Saving, state: Callable[[], SavedState]
    ) -> None:
        self.settings, self.view, self._saving, self._state = settings, View(camera), saving, state
        self.nobody = User(Profile(version=1, camera=camera, preferences=settings.preferences))
        self.resident = self.nobody
        self.guest: User | None = None
        self.chosen: str | None = None
        """The resident's name, even while their file is damaged."""
        self.names: tuple[str, ...] = ()
        self.claims = 0
        """Goes up whenever a carer says that whoever is in front is the user."""
        self.seatings = 0
        """Goes up whenever another person or calibration comes into use."""
        self.undoable: _Undo | None = None

    @property
    def user(self) -> User:
        return self.guest or self.resident

    @property
    def in_use(self) -> User:
        """The user, without a calibration that was made under other camera settings."""
        user = self.user
        return user if self.view.suits(user.profile.view) else User(user.profile)

    @property
    def undoes(self) -> tuple[Literal["recentre", "profile"], ...]:
        recentre: tuple[Literal["recentre"], ...] = ("recentre",) if self.user.profile.before_recentre else ()
        return (*recentre, "profile") if self.undoable else recentre

    def restore(self, stored: Stored, tasks: Tasks) -> None:
        name, profile = stored.state.profile, stored.profile
        self.names, self.chosen = stored.names, name
        if preferences := profile.preferences if profile else stored.state.preferences:
            self.resident = User(replace(self.nobody.profile, preferences=preferences))
        if name and profile:
            try:
                self.resident = fit(profile, self.settings)
            except RequestError as error:
                tasks.start(self._reject(name, str(error)))

    async def find(self, name: str) -> Profile | None:
        if name == self.resident.name:
            return self.resident.profile
        return self._saving.profiles.get(name) or await Job(lambda storage: storage.read_profile(name))

    async def profile_for(self, name: str | None) -> Profile:
        """What a calibration under this name goes into. Nobody is given another named person's settings."""
        if name and (own := await self.find(name)):
            return own
        model = self.nobody if name and self.chosen not in (None, name) else self.user
        return self.blank(name, model.profile)

    def blank(self, name: str | None, model: Profile) -> Profile:
        return replace(self.nobody.profile, name=name, preferences=model.preferences, labels=model.labels)

    async def fit(self, profile: Profile) -> User:
        settings = self.settings
        return await Job(lambda _: fit(profile, settings))

    async def adopt(self, user: User) -> bool:
        """Put a new calibration in use. Returns whether it is saved."""
        if user.name is None:
            self._place(self.resident, user, self.chosen)
            return False
        self._check_room(user.name)
        before = await self.find(user.name)
        self.undoable = _Undo(before, self.chosen) if before else None
        self._seat(user)
        return await self._store(user) & await self.save_state()

    async def update(self, before: User, after: User) -> bool:
        """Store a change to a profile, which takes effect if that is in use. Returns whether it is saved."""
        if before.name is None and before.calibration is not self.user.calibration:
            raise RequestError("the person has left", "gone")
        if before.name is None and self.guest:
            self.guest = after
        elif before.name in (self.resident.name, self.chosen):
            self.resident = after
        return await self._store(after)

    def learn(self, learnt: Learnt) -> None:
        """Keep what the selections of the person in front have taught."""
        if learnt is self.user.profile.learnt:
            return
        profile = replace(self.user.profile, learnt=learnt)
        if self.guest:
            self.guest = self.guest._replace(profile=profile)
        else:
            self.resident = self.resident._replace(profile=profile)
            if profile.name:
                self._saving.save_seldom(profile.name, profile)

    async def save_state(self) -> bool:
        return await self._saving.save(None, self._state())

    async def list(self, _: requests.ListProfiles) -> responses.ProfileList:
        listed = await self._scan()
        return responses.ProfileList(
            self.user.name,
            self.user.profile.preferences,
            tuple(
                replace(entry, usable=self.view.suits(view))
                for entry, view in map(listed.__getitem__, self.names)
            ),
            await Job(lambda storage: storage.damaged()),
        )

    async def select(self, request: requests.SelectProfile) -> responses.ProfileInUse:
        user = self.nobody if request.profile is None else await self._load(request.profile)
        if not self.view.suits(user.profile.view) and user.profile.preferences.pointer != "head":
            raise RequestError(
                f"{user.name} needs calibrating again: it had other camera settings ({user.profile.camera})"
            )
        self._seat(user)
        self.claims += 1
        return responses.ProfileInUse(user.name, await self.save_state())

    async def delete(self, request: requests.DeleteProfile) -> responses.ProfileDeleted:
        name = request.profile
        if not (
            await Job(lambda storage: storage.delete_profile(name)) or name in (*self.names, self.chosen)
        ):
            raise RequestError(f"there is no profile {name!r}")
        if self.undoable and self.undoable.profile.name == name:
            self.undoable = None
        self._saving.forget(name)
        if self.chosen == name:
            self._place(self.nobody, self.guest, None)
            await self.save_state()
        await self._scan()
        return responses.ProfileDeleted(name)

    async def undo(self, _: requests.UndoProfile) -> responses.ProfileInUse:
        if (undo := self.undoable) is None:
            raise RequestError("there is no calibration to take back", "gone")
        now = await self.profile_for(undo.profile.name)
        user = await self.fit(replace(undo.profile, preferences=now.preferences, labels=now.labels))
        self.undoable = None
        self.seatings += 1
        saved = await self.update(User(now), user)
        if self.chosen == user.name and undo.chosen in (*self.names, None):
            self._seat(await self._load(undo.chosen) if undo.chosen else self.nobody)
        return responses.ProfileInUse(self.user.name, saved & await self.save_state())

    async def set(self, request: requests.SetProfile) -> responses.ProfileSet:
        name = request.profile
        if name is None:
            before = self.user
        elif request.create and not await self.find(name):
            self._check_room(name)
            before = User(self.blank(name, (self.resident if name == self.chosen else self.nobody).profile))
        elif request.create == "new":
            raise name_taken(name)
        else:
            before = await self._load(name)
        old = before.profile
        changes = {
            it: new for it in Preferences.__struct_fields__ if (new := getattr(request, it)) is not UNSET
        }
        try:
            preferences = Preferences(**asdict(old.preferences) | changes)
        except ValueError as error:
            raise RequestError(str(error), "bad_request") from error
        labels = old.labels if request.labels is UNSET else request.labels
        after = before._replace(profile=replace(old, preferences=preferences, labels=labels))
        if preferences.eye != old.preferences.eye:
            after = await self.fit(replace(after.profile, grid=None))
        return responses.ProfileSet(after.name, preferences, labels, await self.update(before, after))

    def end_guest(self) -> None:
        if self.guest:
            self._place(self.resident, None, self.chosen)

    def _place(self, resident: User, guest: User | None, chosen: str | None) -> None:
        self.resident, self.guest, self.chosen = resident, guest, chosen
        self.seatings += 1

    def _seat(self, user: User) -> None:
        self._place(user, None, user.name)

    def _check_room(self, name: str) -> None:
        if name not in self.names and len(self.names) >= MAX_PROFILES:
            raise RequestError(f"there are {MAX_PROFILES} profiles already: delete one first")

    async def _store(self, user: User) -> bool:
        if user.name is None:
            return False
        self.names = tuple(sorted({*self.names, user.name}))
        return await self._saving.save(user.name, user.profile)

    async def _scan(self) -> dict[str, Listed]:
        unsaved = {name: Listed.of(name, it) for name, it in self._saving.profiles.items()}
        listed = await Job(lambda storage: storage.list_profiles()) | unsaved
        self.names = tuple(sorted(listed))
        return listed

    async def _load(self, name: str) -> User:
        if name == self.resident.name:
            return self.resident
        try:
            if profile := await self.find(name):
                return await self.fit(profile)
            await self._scan()
        except RequestError as error:
            await self._reject(name, str(error))
        raise RequestError(await Job(lambda storage: storage.why_missing(name)))

    async def _reject(self, name: str, reason: str) -> None:
        await Job(lambda storage: storage.reject_profile(name, reason))
        await self._scan()


def name_taken(name: str) -> RequestError:
    return RequestError(f"there is already a profile named {name}", "name_taken")
