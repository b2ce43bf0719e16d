"""What has changed in a stream's picture, so that the networks can skip what has not."""

import cv2
import numpy as np

from fer_ros.core.types import Box, Numbers, Pixels

_SNAPSHOT_SIDE = 16  # Samples across a known face.
_FACE_CHANGE = 0.25  # Their root mean square change, in the face's own deviations.
_ALIKE = 0.8  # A correlation of those samples.
_SAMPLES_PER_FACE = 5  # Across the smallest face.
_CONTRAST = 0.1  # A change is this share of the picture's mean brightness,
_NOISE = 5  # and at least this many grey levels.


class BoxSnapshot:
    """A few samples of a box, to tell later whether it still looks the same."""

    def __init__(self, bgr: Pixels, box: Box) -> None:
        x, y, width, height = map(int, box.within(bgr.shape[1], bgr.shape[0]))
        self._place = np.s_[y : y + height + 1, x : x + width + 1]
        self._samples = self._sample(bgr)
        contrast = cv2.meanStdDev(self._samples)[1].max()
        self._tolerance = _FACE_CHANGE * contrast * self._samples.size**0.5

    def matches(self, bgr: Pixels) -> bool:
        return bool(cv2.norm(self._samples, self._sample(bgr), cv2.NORM_L2) < self._tolerance)

    def resembles(self, other: "BoxSnapshot") -> bool:
        """Whether they could be one face in two successive frames, in any light."""
        return bool(cv2.matchTemplate(self._samples, other._samples, cv2.TM_CCOEFF_NORMED) > _ALIKE)

    def _sample(self, bgr: Pixels) -> Numbers:
        return cv2.resize(bgr[self._place], (_SNAPSHOT_SIDE, _SNAPSHOT_SIDE))


class Changes:
    """Where the picture has changed since each part of the scan last looked there."""

    def __init__(self) -> None:
        self._seen: dict[int, Pixels] = {}

    def forget(self, part: int) -> None:
        """Let the whole picture count as changed."""
        self._seen.pop(part, None)

    def take(self, bgr: Pixels, parts: set[int], min_face_size: int) -> dict[int, Box]:
        """The box around what has changed, for each part that has one. It then counts as seen."""
        height, width = bgr.shape[:2]
        step = min_face_size / _SAMPLES_PER_FACE
        size = max(round(width / step), 1), max(round(height / step), 1)
        grey = np.asarray(cv2.cvtColor(cv2.resize(bgr, size), cv2.COLOR_BGR2GRAY), np.uint8)
        least = max(_CONTRAST * cv2.mean(grey)[0], _NOISE)
        across, down = width / size[0], height / size[1]
        regions = {}
        for part in parts:
            seen = self._seen.get(part)
            if seen is None:
                self._seen[part], regions[part] = grey.copy(), Box(0, 0, width, height)
                continue
            changed = cv2.threshold(cv2.absdiff(grey, seen), least, 1, cv2.THRESH_BINARY)[1]
            x, y, columns, rows = cv2.boundingRect(changed)
            if columns:
                # The rest stays as it was, so that a slow change adds up until it shows.
                seen[y : y + rows, x : x + columns] = grey[y : y + rows, x : x + columns]
                regions[part] = Box(x * across, y * down, columns * across, rows * down)
        return regions
