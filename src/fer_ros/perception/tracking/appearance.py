"""How someone looks, roughly: the colours of hair, face and shoulders, and the head's outline.

It tells a few people apart for some seconds, in the same clothes and light, and no more.
"""

import math
import statistics
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.core.preprocessing import cut_square
from fer_ros.core.types import Floats, Pixels
from fer_ros.perception.detectors.detection import Detection

_SIZE = 32
# A square's side, and how far its centre lies below the face's, in face sizes.
_BUST, _HEAD = (2.4, 0.25), (1.3, -0.2)
_HAIR, _FACE = np.s_[3:7, 12:20], np.s_[11:17, 12:20]
_SHOULDERS = np.s_[24:29, [*range(4, 10), *range(22, 28)]]
# From log blue, green and red to brightness and two hues.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [1, -1, 0]], np.float32)
# By region and opponent. Brightness changes with every step, and clothes with every turn.
_WEIGHTS = np.array([[0.3, 1, 1], [0, 1, 1], [0.05, 0.4, 0.4]], np.float32)
_CAST = 0.55  # The share of the face's hue that is put down to the camera's white balance.
_DIRECTIONS = np.array([(math.cos(a), math.sin(a)) for a in np.arange(8) * math.pi / 4], "f4")
_CELLS = 4

_MOST_LOOKS = 12
_OUTLINE_WEIGHT = 0.8
_LEAST_COUNTED = 0.35  # Of a difference in outline, whatever the allowances.
_SAME_OUTLINE = 0.12  # Below this distance, a change of colour is more and more put down to light.
_OTHER_OUTLINE = 0.14  # No change of expression goes beyond this one, so the rest counts triple.


class Look(NamedTuple):
    """In one frame."""

    colours: Floats
    outline: Floats
    allowance: float  # By how much the head's angle alone may have changed its outline.

    @classmethod
    def of(cls, bgr: Pixels, face: Detection, pose: Floats) -> "Look":
        askew = min(max(math.hypot(*pose.tolist(), face.roll) - 0.2, 0), 0.5)  # Radians.
        bust, head = _cut(bgr, face, *_BUST), _cut(bgr, face, *_HEAD)
        return cls(_colours(bust), _outline(head), askew / 4)


class Appearance:
    """A few different looks of one person."""

    def __init__(self, first: Look) -> None:
        self._colours, self._outlines = first.colours[None], first.outline[None]
        self.allowance = self._colour_allowance = 0.0
        self._earlier: Appearance | None = None

    def follow(self, earlier: "Appearance") -> None:
        """Keep the last stay's looks apart. If they are another's, a blend would match a third."""
        self._earlier, earlier._earlier = earlier, None

    @property
    def is_full(self) -> bool:
        return len(self._outlines) == _MOST_LOOKS

    def add(self, look: Look) -> None:
        if self.is_full:
            nearest = _distances(self._outlines, look.outline).argmin()
            self._colours[nearest], self._outlines[nearest] = look.colours, look.outline
        else:
            self._colours = np.concatenate([self._colours, look.colours[None]])
            self._outlines = np.concatenate([self._outlines, look.outline[None]])
        # Someone whose look has varied by more than noise may come back with yet another one.
        self.allowance = min(3.2 * max(_spread(self._outlines) - 0.045, 0), 0.18)
        self._colour_allowance = min(max(_spread(self._colours) - 0.02, 0), self.allowance, 0.06)

    def unlikeness(self, look: Look) -> float:
        """About 0.1 for the same person, and 0.4 for another."""
        colours = max(
            float(_distances(self._colours, look.colours).min()) - self._colour_allowance, 0
        )
        outline = float(_distances(self._outlines, look.outline).min())
        unexcused = max(outline - self.allowance - look.allowance, _LEAST_COUNTED * outline)
        outline_doubt = _OUTLINE_WEIGHT * (unexcused + 2 * max(unexcused - _OTHER_OUTLINE, 0))
        own = colours * min(outline / _SAME_OUTLINE, 1) + outline_doubt
        return min(own, self._earlier.unlikeness(look)) if self._earlier else own


def _distances(rows: Floats, row: Floats) -> Floats:
    return np.asarray(np.sqrt(np.add.reduce(np.square(rows - row), 1)))


def _spread(rows: Floats) -> float:
    return float(statistics.median(_distances(rows, np.add.reduce(rows) / len(rows)).tolist()))


def _cut(bgr: Pixels, face: Detection, side: float, drop: float) -> Pixels:
    (x, y), size, roll = face.box.centre, math.sqrt(face.box.area), face.roll
    centre = x - drop * size * math.sin(roll), y + drop * size * math.cos(roll)
    return cut_square(bgr, centre, side * size, _SIZE, roll)


def _colours(bust: Pixels) -> Floats:
    """Three percentiles of each region, relative to the face, so that exposure drops out."""
    relative = bust / np.float32(bust[_FACE].mean() + 1)
    # The offset keeps a nearly black channel, as in a vivid shirt, from magnifying noise.
    opponents = 1.3 * np.log(relative + 0.3) @ _OPPONENTS.T
    regions = [np.sort(opponents[each].reshape(-1, 3), 0) for each in (_HAIR, _FACE, _SHOULDERS)]
    levels = np.array([each[[len(each) // 5, len(each) // 2, -len(each) // 5]] for each in regions])
    levels[..., 1:] -= _CAST * levels[1, 1, 1:]
    return np.asarray((levels * _WEIGHTS[:, None]).ravel(), np.float32)


def _outline(head: Pixels) -> Floats:
    """A unit vector of how strong the edges of eight directions are in 4×4 cells."""
    grey = np.sqrt(cv2.cvtColor(head, cv2.COLOR_BGR2GRAY), dtype=np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.7)
    slopes = np.dstack([cv2.Sobel(smooth, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1))])
    edges = np.maximum(slopes @ _DIRECTIONS.T, 0)
    edges = edges * edges * edges / ((slopes * slopes).sum(2, keepdims=True) + 1e-6)
    cells = (_POOLING @ edges.reshape(_SIZE * _SIZE, -1)).astype(np.float32)
    strengths = cells.sum(1, keepdims=True)
    outline = np.sqrt(cells / (strengths + 0.3 * strengths.mean() + 1e-6)).ravel()
    return np.asarray(outline / (np.linalg.norm(outline) + 1e-6), np.float32)


def _pooling() -> Floats:
    """Cells that overlap a little, so that an edge does not jump from one to the next."""
    side = _SIZE // _CELLS
    shares = cv2.GaussianBlur(np.eye(_CELLS, dtype="f4").repeat(side, 1), (17, 1), side / 3)
    return np.asarray(np.kron(shares, shares), np.float32)


_POOLING = _pooling()
