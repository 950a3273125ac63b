"""The profile requests, and the saved state. These run on the request thread, and may be slow."""

import msgspec
from msgspec.structs import replace

from edge.control.live import Live, User
from edge.control.profile import Profile, SavedState
from edge.control.requests import Delete, Named, Request, RequestError, SetPreferences
from edge.control.responses import Data
from edge.control.storage import Storage
from edge.gaze.settings import GazeSettings, Preferences
from edge.gaze.zones import Layout

MAX_PROFILES = 100


class People:
    def __init__(self, live: Live, storage: Storage, settings: GazeSettings) -> None:
        self._live, self._storage, self._settings = live, storage, settings

    def restore(self) -> None:
        """Take up the mode, zones and profile that the last run left."""
        live, saved = self._live, self._storage.read_state()
        live.engine.set_mode(saved.mode)
        live.engine.set_layout(Layout(saved.zones, saved.zones_revision))
        if saved.profile in self._scan() and saved.profile and (user := self._load(saved.profile)):
            live.seat(user)

    def save_state(self) -> bool:
        """Whether the mode, zones and profile in force will survive a restart."""
        live = self._live
        with live.lock:
            layout = live.engine.layout
            state = SavedState(1, live.engine.mode, live.resident.name, layout.zones, layout.revision)
        try:
            self._storage.write_state(state)
        except RequestError:
            return False
        return True

    def find(self, name: str) -> Profile | None:
        return self._storage.read_profile(name)

    def fit(self, name: str | None, profile: Profile) -> User:
        try:
            calibration = profile.fit(self._settings)
        except ValueError as error:
            raise RequestError(str(error)) from error
        return User(name, replace(profile, error=round(calibration.error, 4)), calibration)

    def store(self, user: User) -> None:
        if user.name is None:
            return
        if user.name not in self._live.profiles and len(self._live.profiles) >= MAX_PROFILES:
            raise RequestError(f"there are {MAX_PROFILES} profiles already: delete one first")
        self._storage.write_profile(user.name, user.profile)
        self._live.profiles = tuple(sorted({*self._live.profiles, user.name}))

    def update(self, before: User, after: User) -> None:
        """Store a change to a profile, which takes effect if that is in use."""
        self.store(after)
        live = self._live
        with live.lock:
            if before is live.guest:
                live.seat(live.resident, after)
            elif before is live.resident:
                live.seat(after, live.guest)

    def list(self, _: Request) -> Data:
        live = self._live
        profiles = [
            {"name": name, "error": it.error, "usable": live.suits(it), "preferences": it.preferences}
            for name, it in self._scan().items()
        ]
        return {
            "active": live.user.name,
            "preferences": live.user.profile.preferences,
            "profiles": profiles,
            "damaged": self._storage.damaged(),
        }

    def select(self, request: Named) -> Data:
        user = self._live.nobody if request.profile is None else self._require(request.profile)
        if not self._live.suits(user.profile):
            raise RequestError(
                f"{user.name} needs calibrating again: it had other camera settings ({user.profile.camera})"
            )
        self._live.seat(user)
        return {"profile": user.name, "saved": self.save_state()}

    def delete(self, request: Delete) -> Data:
        live = self._live
        if not self.find(request.profile):
            raise self._missing(request.profile)
        self._storage.delete_profile(request.profile)
        self._scan()
        if live.resident.name == request.profile:
            with live.lock:
                live.seat(live.nobody, live.guest)
            self.save_state()
        return {"profile": request.profile}

    def set(self, request: SetPreferences) -> Data:
        live, name = self._live, request.profile
        if name is None:
            before = live.user
        elif name == live.resident.name:
            before = live.resident
        elif request.create and not self.find(name):
            before = live.nobody._replace(name=name)
        else:
            before = self._require(name)
        values = ((field, getattr(request, field)) for field in Preferences.__struct_fields__)
        changes = {field: value for field, value in values if value is not msgspec.UNSET}
        try:
            preferences = Preferences(**msgspec.structs.asdict(before.profile.preferences) | changes)
        except ValueError as error:
            raise RequestError(str(error)) from error
        after = before._replace(profile=replace(before.profile, preferences=preferences))
        if before.calibration and preferences.eye != before.profile.preferences.eye:
            after = self.fit(after.name, after.profile)
        self.update(before, after)
        return {"profile": after.name, "preferences": preferences}

    def _scan(self) -> dict[str, Profile]:
        profiles = self._storage.read_profiles()
        self._live.profiles = tuple(profiles)
        return profiles

    def _load(self, name: str) -> User | None:
        profile = self.find(name)
        if profile is None:
            return None
        try:
            return self.fit(name, profile) if profile.targets else User(name, profile)
        except RequestError as error:
            self._storage.reject_profile(name, str(error))
            self._scan()
            return None

    def _require(self, name: str) -> User:
        user = self._load(name)
        if user is None:
            raise self._missing(name)
        return user

    def _missing(self, name: str) -> RequestError:
        problem = self._storage.problem or ""
        return RequestError(problem if f"/{name}.json" in problem else f"there is no profile {name!r}")
