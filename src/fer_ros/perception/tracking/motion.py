"""The camera's own motion, from how the whole picture shifts."""

import cv2
import numpy as np

from fer_ros.core.types import Numbers, Pixels

_SIZE = (80, 60)
_WINDOW = np.sqrt(cv2.createHanningWindow(_SIZE, cv2.CV_32F))
# A shift must leave less than this share of the difference, or only a part of the scene moved.
_UNEXPLAINED = 0.7
_MUCH = 14  # Grey levels of mean difference.


class CameraMotion:
    def __init__(self) -> None:
        self._before: Numbers | None = None
        self._latest: Numbers | None = None
        self._zoom = 1.0, 1.0

    def see(self, bgr: Pixels) -> None:
        self._before, self._latest = self._latest, cv2.resize(bgr, _SIZE)
        self._zoom = bgr.shape[1] / _SIZE[0], bgr.shape[0] / _SIZE[1]

    def may_be_fast(self) -> bool:
        """Whether much of the picture has changed. It costs far less than `shift`."""
        if self._before is None or self._latest is None:
            return False
        return cv2.norm(self._before, self._latest, cv2.NORM_L1) > _MUCH * self._latest.size

    def shift(self) -> tuple[float, float] | None:
        """Pixels by which the scene moved right and down between the last two pictures."""
        if self._before is None or self._latest is None:
            return None
        before, latest = _grey(self._before), _grey(self._latest)
        (across, down), _ = cv2.phaseCorrelate(before * _WINDOW, latest * _WINDOW)
        if not 1 < abs(across) + abs(down) < min(_SIZE):
            return None
        unexplained = _difference(before, latest, round(across), round(down))
        if unexplained >= _UNEXPLAINED * _difference(before, latest, 0, 0):
            return None
        return across * self._zoom[0], down * self._zoom[1]


def _grey(sample: Numbers) -> Numbers:
    # The blur evens out fine texture, which so few samples alias.
    grey = cv2.blur(cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY).astype(np.float32), (3, 3))
    return np.asarray(grey - grey.mean())


def _difference(before: Numbers, latest: Numbers, across: int, down: int) -> float:
    def overlap(grey: Numbers, x: int, y: int) -> Numbers:
        return grey[max(y, 0) : _SIZE[1] + min(y, 0), max(x, 0) : _SIZE[0] + min(x, 0)]

    return float(np.abs(overlap(latest, across, down) - overlap(before, -across, -down)).mean())
