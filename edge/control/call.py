"""The call for help, and the watch that raises it when the user or the camera is gone."""

from edge.control.settings import DeviceSettings
from edge.protocol.state import Call, CallReason, CameraState
from edge.sample import Sample


class Calling:
    def __init__(self, settings: DeviceSettings, call: Call, boot_id: str) -> None:
        self.call, self._boot_id, self._count = call, boot_id, 0
        self._limits_s: dict[CallReason, float | None] = {
            "camera_lost": settings.call_when_camera_lost_s,
            "user_gone": settings.call_when_unseen_s,
        }
        self._gone_s: dict[CallReason, float] = dict.fromkeys(self._limits_s, 0.0)

    def raise_for(self, reason: CallReason) -> None:
        """A call that stands keeps its id, so that asking twice rings once."""
        if not self.call.active:
            self._count += 1
            self.call = Call(True, reason, f"{self._boot_id}-{self._count}")

    def clear(self, id: str | None) -> None:
        if id in (None, self.call.id):
            self.call = Call()

    def watch(self, sample: Sample | None, elapsed_s: float, *, camera: CameraState, paused: bool) -> None:
        """Each absence calls once, however long it lasts. A hung camera ends the process, so cannot wait."""
        seen = sample and (sample.left or sample.right) and not (sample.stranger or sample.alive is False)
        for reason, limit_s in self._limits_s.items():
            before_s = self._gone_s[reason]
            here = paused or (camera == "ok" if reason == "camera_lost" else seen)
            self._gone_s[reason] = 0.0 if here else before_s + elapsed_s
            if limit_s and not here and (camera == "hung" or before_s < limit_s <= self._gone_s[reason]):
                self.raise_for(reason)
