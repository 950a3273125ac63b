"""A close look at eyes that may be shut, to tell them from narrow ones and from a look far down."""

from edge.arrays import Image
from edge.vision.crop import Window, cut, standardise
from edge.vision.network import Network
from edge.vision.refiner import Reading, logit

CROP_WH = (56, 32)
EYE_PX = 36
_LEAST_EYE_PX = 20
"""A smaller eye shows no more in a closer look, and the refiner alone judges it better."""

# Log odds.
_MAY_BE_SHUT = -3.5
_MOST_OVERRULED = 1.25
"""The answer is the mean of both networks', but at most this far above the closer look's."""


def lids_window(outer: complex, inner: complex, flipped: bool) -> Window:
    """The crop around an eye's corners. It is `flipped` to bring an outer corner on the right to the left."""
    return Window((outer + inner) / 2, (inner - outer) / (-EYE_PX if flipped else EYE_PX), CROP_WH, flipped)


class LidsReader:
    def __init__(self) -> None:
        self.network = Network("lids")

    def check(
        self, image: Image, readings: tuple[Reading | None, Reading | None]
    ) -> tuple[Reading | None, Reading | None]:
        """The refiner's (image-left, image-right) readings, with a better word on their closure."""
        first, second = readings
        if not (_deserves_a_look(first) or _deserves_a_look(second)):
            return readings
        for index, eye in enumerate(readings):
            if eye:
                standardise(
                    cut(image, lids_window(eye.outer, eye.inner, index == 1)), self.network.input(index)
                )
        a, b = map(logit, self.network.run()[0].ravel().tolist())
        return first and _checked(first, a), second and _checked(second, b)


def _deserves_a_look(eye: Reading | None) -> bool:
    return eye is not None and eye.closed_logit > _MAY_BE_SHUT and abs(eye.inner - eye.outer) >= _LEAST_EYE_PX


def _checked(eye: Reading, closer: float) -> Reading:
    return eye._replace(closed_logit=min((eye.closed_logit + closer) / 2, closer + _MOST_OVERRULED))
