"""The screen's geometry and the preferences that hold without a profile, as the config file gives them."""

from typing import Annotated, Self, TypeAlias

import msgspec

from edge.protocol.preferences import Preferences, SelectBy

_Length: TypeAlias = Annotated[float, msgspec.Meta(ge=30, le=5000)]
_Place: TypeAlias = Annotated[float, msgspec.Meta(ge=-5, le=6)]


class ScreenSettings(msgspec.Struct, frozen=True):
    """Where the screen lies before the camera. What is not stated is that of a desktop monitor."""

    width_mm: _Length = 477
    height_mm: _Length = 268
    camera_x: _Place = 0.5
    camera_y: _Place = -0.05
    fov_deg: Annotated[float, msgspec.Meta(gt=0, lt=180)] = 62
    size_stated: bool = False


class GazeSettings(Preferences, frozen=True, forbid_unknown_fields=True):
    """The preferences that hold without a profile, and where the camera sits on the screen."""

    select_by: SelectBy | None = None  # type: ignore[assignment]
    """Unless it is stated, a new device selects by dwell and an upgraded one keeps its switch."""
    screen_width_mm: _Length | None = None
    screen_height_mm: _Length | None = None
    camera_x: _Place = 0.5
    """The lens as a screen point: (0.5, 0) is the middle of the top edge."""
    camera_y: _Place = -0.05
    camera_fov_deg: Annotated[float, msgspec.Meta(ge=10, le=140)] | None = None
    """The field of view along the frame's longer side, after any zoom."""

    @property
    def preferences(self) -> Preferences:
        stated = {name: getattr(self, name) for name in Preferences.__struct_fields__}
        stated["select_by"] = self.select_by or "dwell"
        return Preferences(**stated)

    @property
    def screen_stated(self) -> bool:
        return self.screen_width_mm is not None

    @property
    def screen(self) -> ScreenSettings:
        usual = ScreenSettings()
        return ScreenSettings(
            self.screen_width_mm or usual.width_mm,
            self.screen_height_mm or usual.height_mm,
            self.camera_x,
            self.camera_y,
            self.camera_fov_deg or usual.fov_deg,
            self.screen_stated,
        )

    def through(self, fov_deg: float | None) -> Self:
        """With the camera's own field of view, which counts its lens and zoom, unless one is stated."""
        return msgspec.structs.replace(self, camera_fov_deg=self.camera_fov_deg or fov_deg)
