"""A small copy of a face, which finds it in the next frames at a fraction of a network's cost."""

from typing import NamedTuple

import cv2

from fer_ros.core.preprocessing import cut_square
from fer_ros.core.types import Box, Numbers, Pixels

_SIDE, _MARGIN = 20, 6  # Samples across a face, and that are searched on each side of it.


class Match(NamedTuple):
    across: float  # Pixels from the box that was searched around.
    down: float
    likeness: float  # A correlation, which light does not change.
    found: "Patch"


class Patch(NamedTuple):
    samples: Numbers
    step: float  # Pixels from one sample to the next.

    @classmethod
    def of(cls, bgr: Pixels, box: Box) -> "Patch":
        step = (box.width + box.height) / 2 / _SIDE
        return cls(_cut(bgr, box, _SIDE, step), step)

    def match(self, bgr: Pixels, box: Box) -> Match:
        """Where it fits best near the box."""
        window = _cut(bgr, box, _SIDE + 2 * _MARGIN, self.step)
        fits = cv2.matchTemplate(window, self.samples, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        if not (0 < x < 2 * _MARGIN and 0 < y < 2 * _MARGIN):
            return Match(0.0, 0.0, 0.0, self)  # It may have gone further.
        across, gain_across = _summit(fits.item(y, x - 1), best, fits.item(y, x + 1))
        down, gain_down = _summit(fits.item(y - 1, x), best, fits.item(y + 1, x))
        return Match(
            (x + across - _MARGIN) * self.step,
            (y + down - _MARGIN) * self.step,
            best + gain_across + gain_down,
            Patch(window[y : y + _SIDE, x : x + _SIDE], self.step),
        )


def _cut(bgr: Pixels, box: Box, size: int, step: float) -> Numbers:
    square = cut_square(bgr, box.centre, size * step, size, most_samples=2)
    return cv2.cvtColor(square, cv2.COLOR_BGR2GRAY)


def _summit(before: float, middle: float, after: float) -> tuple[float, float]:
    """Of the parabola through three values: how far it lies beside and above the middle one."""
    offset = (after - before) / (2 * (2 * middle - before - after) + 1e-9)
    return offset, offset * (after - before) / 4
