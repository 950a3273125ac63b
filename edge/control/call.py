"""The call for help, and the watch that raises it when the user or the camera is gone."""

from dataclasses import dataclass

from edge.control.settings import DeviceSettings
from edge.protocol.state import Call, CallReason, CameraState
from edge.sample import Sample

_BACK_S = 2.0
"""An absence has ended once there has been this much more of presence: a stray frame does not end it."""


@dataclass(slots=True)
class _Absence:
    limit_s: float | None
    gone_s: float = 0.0
    back_s: float = 0.0

    def passes_limit(self, elapsed_s: float, *, here: bool) -> bool:
        before_s = self.gone_s
        self.back_s = min(max(self.back_s + (elapsed_s if here else -elapsed_s), 0), _BACK_S)
        self.gone_s = 0.0 if here and self.back_s == _BACK_S else before_s + elapsed_s * (not here)
        return self.limit_s is not None and before_s < self.limit_s <= self.gone_s


class Calling:
    def __init__(self, settings: DeviceSettings, call: Call, boot_id: str) -> None:
        self.call, self._boot_id, self._count = call, boot_id, 0
        self._absences: dict[CallReason, _Absence] = {
            "camera_lost": _Absence(settings.call_when_camera_lost_s),
            "user_gone": _Absence(settings.call_when_unseen_s),
        }
        self._person: int | None = None

    def raise_for(self, reason: CallReason) -> None:
        """A call that stands keeps its id, so that asking twice rings once. But a person's outranks ours."""
        if not self.call.active or (self.call.reason in self._absences and reason not in self._absences):
            self._count += 1
            self.call = Call(True, reason, f"{self._boot_id}-{self._count}")

    def clear(self, id: str | None) -> None:
        if id in (None, self.call.id):
            self.call = Call()
            self.know_again()

    def know_again(self) -> None:
        """Take the face in hand for the user's, wherever it is: it has selected, or a carer has come."""
        self._person = None

    def watch(
        self,
        sample: Sample | None,
        elapsed_s: float,
        camera: CameraState,
        *,
        in_place: bool | None,
        paused: bool,
    ) -> None:
        """Each absence calls once, however long it lasts. A hung camera ends the process, so cannot wait."""
        seen = sample is not None and self._is_user(sample, in_place)
        for reason, absence in self._absences.items():
            here = camera == "ok" if reason == "camera_lost" else seen
            if paused:
                absence.gone_s = 0.0
            elif absence.passes_limit(elapsed_s, here=here) or (absence.limit_s and camera == "hung"):
                self.raise_for(reason)

    def _is_user(self, sample: Sample, in_place: bool | None) -> bool:
        """The tracker passes to anyone in the end, lest it shut the user out. A call must not take its word.

        A face with its eyes shut is a sleeper's, however still it is.
        """
        eyes = [eye for eye in (sample.left, sample.right) if eye]
        picture = sample.alive is False and any(eye.state != "closed" for eye in eyes)
        if not eyes or sample.stranger or picture:
            return False
        if in_place is not False or self._person is None:
            self._person = sample.person
        return sample.person == self._person
