"""Values that do not follow a flicker."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Debounced(Generic[T]):
    """A value that changes only once a new one has held for a while."""

    def __init__(self, value: T) -> None:
        self.value = self._candidate = value
        self._since_s = 0.0

    def update(self, value: T, time_s: float, hold_s: float) -> bool:
        """Whether `value` has now taken over."""
        if value != self._candidate:
            self._candidate, self._since_s = value, time_s
        if value == self.value or time_s - self._since_s < hold_s:
            return False
        self.value = value
        return True
