"""Which frames of a stream are searched for new faces."""

import math
from typing import Literal

import cv2

from fer_ros.core.types import Numbers, Pixels
from fer_ros.perception.settings import PipelineSettings

_MOST_SKIPPED = 8  # Periods. A still picture is scanned too, for a face that was missed.
_SAMPLES_PER_FACE = 5  # Across the smallest face.
_CONTRAST = 0.1  # A change is this share of the picture's mean brightness,
_NOISE = 5  # and at least this many grey levels.


class ScanPlan:
    """One scan in each period, unless nothing has changed. A plan serves one size of picture."""

    def __init__(self, settings: PipelineSettings) -> None:
        self._settings = settings
        self._seen: Numbers | None = None
        self._considered_at = self._scanned_at = self._searched_at = -math.inf

    def due(self, bgr: Pixels, now: float, just_lost: bool) -> Literal["thorough", "quick", None]:
        period, seen = self._settings.scan_period, self._seen
        if seen is None or not period:
            self._seen, self._scanned_at, self._considered_at = self._samples(bgr), now, now
            return "thorough"
        # A face that just slipped away has often only moved fast, so look for it at once.
        if urgent := just_lost and now - self._searched_at >= period:
            self._searched_at = now
        elif now // period == self._considered_at // period:
            return None
        self._considered_at, samples = now, self._samples(bgr)
        least = max(_CONTRAST * cv2.mean(samples)[0], _NOISE)
        is_still = cv2.norm(samples, seen, cv2.NORM_INF) <= least
        if is_still and not urgent and now - self._scanned_at < _MOST_SKIPPED * period:
            return None
        self._seen, self._scanned_at = samples, now
        return "quick"

    def _samples(self, bgr: Pixels) -> Numbers:
        step = self._settings.min_face_size / _SAMPLES_PER_FACE
        size = [max(round(side / step), 1) for side in bgr.shape[1::-1]]
        return cv2.cvtColor(cv2.resize(bgr, size), cv2.COLOR_BGR2GRAY)
