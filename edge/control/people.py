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
from edge.protocol.preferences import Preferences, SelectBy
from edge.protocol.responses import RequestError
from edge.protocol.state import CalibrationState, Person
from edge.storage import Listed, Stored
from edge.storage.records import Profile, SavedState, View

MAX_PROFILES = 100
_MOST_UNDOS = 10
_LOST = "state.json was damaged, so the device no longer knows whose it is: choose a profile"


class _Earlier(NamedTuple):
    """What `profile/undo` would put back."""

    profile: Profile
    step: Literal["undo", "redo"] = "undo"
    was_chosen: bool = False
    """It was in use when it was deleted."""


class People:
    """The resident stays through restarts. A guest, who has no name, stands in until they depart."""

    def __init__(
        self, settings: GazeSettings, camera: str, saving: Saving, state: Callable[[], SavedState]
    ) -> None:
        self.settings, self._view, self._saving, self._state = settings, View(camera), saving, state
        self._defaults = Profile(version=1, camera=camera, preferences=settings.preferences)
        self.nobody = User(self._defaults)
        self.select_by: SelectBy | None = "dwell"
        """As `SavedState` has it, and so is `lost`."""
        self.lost = False
        self.resident = self.nobody
        self.guest: User | None = None
        self.chosen: str | None = None
        """The resident's name, even while their file is damaged."""
        self.names: tuple[str, ...] = ()
        self.summaries: tuple[Person, ...] = ()
        self.deleted: tuple[str, ...] = ()
        self.claims = 0
        """Goes up whenever a carer says that whoever is in front is the user."""
        self.seatings = 0
        """Goes up whenever another person or calibration comes into use."""
        self._listed: dict[str, Listed] = {}
        self._earlier: dict[str, _Earlier] = {}

    @property
    def view(self) -> View:
        return self._view

    @view.setter
    def view(self, view: View) -> None:
        self._view = view
        self._summarise()

    @property
    def problem(self) -> str | None:
        return _LOST if self.lost else None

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
        earlier = self._earlier.get(self.user.name or "")
        return (*recentre, "profile") if earlier and earlier.step == "undo" else recentre

    def restore(self, stored: Stored, tasks: Tasks) -> None:
        state, profile = stored.state, stored.profile
        self._listed, self.chosen = stored.listed, state.profile
        self.select_by, self.lost = state.select_by, state.lost
        self._summarise()
        self._follow_select_by()
        self.resident = self.nobody
        if preferences := profile.preferences if profile else state.preferences:
            self.resident = User(replace(self._defaults, preferences=preferences))
        if state.profile and profile:
            try:
                self.resident = fit(profile.suited_to(self.view), self.settings)
            except RequestError as error:
                tasks.start(self._reject(state.profile, str(error)))

    async def find(self, name: str) -> Profile | None:
        if name == self.resident.name:
            return self.resident.profile
        return self._saving.profiles.get(name) or await Job(lambda storage: storage.read_profile(name))

    async def profile_for(self, name: str | None) -> Profile:
        """What a calibration under this name goes into. Nobody is given another named person's settings."""
        if name and (own := await self.find(name)):
            return own
        someone_else = name and self.chosen not in (None, name)
        return self.blank(name, self._defaults if someone_else else self.user.profile)

    def blank(self, name: str | None, model: Profile) -> Profile:
        """A new profile takes no switch that nobody chose."""
        preferences, unasked = model.preferences, model.ask_select_by
        if name and unasked:
            preferences, unasked = replace(preferences, select_by="dwell"), False
        return replace(
            self._defaults, name=name, preferences=preferences, labels=model.labels, ask_select_by=unasked
        )

    async def check_new(self, name: str) -> None:
        """Refuse a name that is taken, or that differs from one only by capitals."""
        for taken in (*self.names, *([name] if await self.find(name) else ())):
            if taken.casefold() == name.casefold():
                raise RequestError(f"there is already a profile named {taken}", "name_taken")

    async def fit(self, profile: Profile) -> User:
        settings = self.settings
        return await Job(lambda _: fit(profile, settings))

    async def adopt(self, user: User, *, amends: bool = False) -> bool:
        """Put a new calibration in use. Returns whether it is saved.

        One that `amends` the last is undone together with it.
        """
        if (name := user.name) is None:
            self._place(self.resident, user, self.chosen)
            return False
        self._check_room(name)
        if before := await self.find(name):
            user = user._replace(profile=user.profile.shelving(before))
            if not amends:
                self._remember(name, _Earlier(before))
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
            self._defaults.preferences,
        )

    async def select(self, request: requests.SelectProfile) -> responses.ProfileInUse:
        user = self.nobody if request.profile is None else await self._load(request.profile)
        self._seat(user)
        self.claims += 1
        return responses.ProfileInUse(user.name, await self.save_state())

    async def delete(self, request: requests.DeleteProfile) -> responses.ProfileDeleted:
        name = request.profile
        profile = await self.find(name)
        if not (
            await Job(lambda storage: storage.delete_profile(name)) or name in (*self.names, self.chosen)
        ):
            raise RequestError(f"there is no profile {name!r}")
        self._earlier.pop(name, None)
        if profile:
            self._remember(name, _Earlier(profile, was_chosen=self.chosen == name))
        self._saving.forget(name)
        if self.chosen == name:
            self._place(self.nobody, self.guest, None)
            await self.save_state()
        await self._scan()
        return responses.ProfileDeleted(name)

    async def undo(self, request: requests.UndoProfile) -> responses.ProfileInUse:
        """It changes the calibration alone: later changes to the settings and the board stay."""
        name = request.profile or self.user.name or ""
        earlier = self._earlier.get(name)
        if earlier is None or (earlier.step == "redo") != request.redo:
            what = "put back" if request.redo else "take back"
            raise RequestError(f"there is no calibration{name and f' of {name}'} to {what}", "gone")
        self._check_room(name)
        now = await self.find(name)
        own = now or earlier.profile
        user = await self.fit(
            replace(
                earlier.profile,
                preferences=own.preferences,
                labels=own.labels,
                ask_select_by=own.ask_select_by,
            )
        )
        del self._earlier[name]
        if now:
            self._remember(name, _Earlier(now, "undo" if request.redo else "redo"))
        if name == self.chosen or (earlier.was_chosen and self.chosen is None):
            self._place(user, self.guest, name)
        saved = await self._store(user) & await self.save_state()
        return responses.ProfileInUse(self.user.name, saved)

    async def set(self, request: requests.SetProfile) -> responses.ProfileSet:
        name = request.profile
        if name and request.create == "new":
            await self.check_new(name)
        if name is None:
            before = self.user
        elif request.create and not await self.find(name):
            self._check_room(name)
            before = User(self.blank(name, self.resident.profile if name == self.chosen else self._defaults))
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
        unasked = old.ask_select_by and request.select_by is UNSET
        after = before._replace(
            profile=replace(old, preferences=preferences, labels=labels, ask_select_by=unasked)
        )
        if request.select_by is not UNSET and not (name or self.chosen or self.guest):
            self.select_by = request.select_by
            self._follow_select_by()
        if preferences.eye != old.preferences.eye:
            after = await self.fit(after.profile)
        return responses.ProfileSet(after.name, preferences, labels, await self.update(before, after))

    def end_guest(self) -> None:
        if self.guest:
            self._place(self.resident, None, self.chosen)

    def _follow_select_by(self) -> None:
        """With no profile, the config's `select_by` holds, or else the device's own."""
        if self.settings.select_by is None:
            preferences = replace(self._defaults.preferences, select_by=self.select_by or "both")
            self.nobody = User(
                replace(self._defaults, preferences=preferences, ask_select_by=not self.select_by)
            )

    def _remember(self, name: str, earlier: _Earlier) -> None:
        self._earlier.pop(name, None)
        self._earlier = dict([*self._earlier.items(), (name, earlier)][-_MOST_UNDOS:])

    def _summarise(self) -> None:
        self.names = tuple(sorted(self._listed))
        self.summaries = tuple(map(self._summary, self.names))
        self.deleted = tuple(name for name in self._earlier if name not in self._listed)

    def _summary(self, name: str) -> Person:
        (entry, view), earlier = self._listed[name], self._earlier.get(name)
        state: CalibrationState = "calibrated" if self.view.suits(view) else "other_camera"
        return Person(
            name, state if view.frame_wh else "none", entry.error, earlier.step if earlier else None
        )

    def _place(self, resident: User, guest: User | None, chosen: str | None) -> None:
        self.resident, self.guest, self.chosen = resident, guest, chosen
        self.seatings += 1

    def _seat(self, user: User) -> None:
        self._place(user, None, user.name)
        self.lost = False

    def _check_room(self, name: str) -> None:
        if name not in self.names and len(self.names) >= MAX_PROFILES:
            raise RequestError(f"there are {MAX_PROFILES} profiles already: delete one first")

    async def _store(self, user: User) -> bool:
        if user.name is None:
            return False
        self._listed[user.name] = Listed.of(user.name, user.profile)
        self._summarise()
        return await self._saving.save(user.name, user.profile)

    async def _scan(self) -> dict[str, Listed]:
        unsaved = {name: Listed.of(name, it) for name, it in self._saving.profiles.items()}
        self._listed = await Job(lambda storage: storage.list_profiles()) | unsaved
        self._summarise()
        return self._listed

    async def _load(self, name: str) -> User:
        if name == self.resident.name:
            return self.resident
        try:
            if profile := await self.find(name):
                return await self.fit(profile.suited_to(self.view))
            await self._scan()
        except RequestError as error:
            await self._reject(name, str(error))
        raise RequestError(await Job(lambda storage: storage.why_missing(name)))

    async def _reject(self, name: str, reason: str) -> None:
        await Job(lambda storage: storage.reject_profile(name, reason))
        await self._scan()
