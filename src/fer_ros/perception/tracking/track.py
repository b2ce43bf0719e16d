"""Everything that is remembered about one face."""

import math
from collections import deque

from fer_ros.core.depth import MAX_AGE
from fer_ros.core.pairing import MAX_DELAY
from fer_ros.core.types import Box, Face, Pixels
from fer_ros.perception.detectors.detection import Detection
from fer_ros.perception.reading import Reading
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.appearance import Appearance
from fer_ros.perception.tracking.changes import BoxSnapshot
from fer_ros.perception.tracking.state import FaceState

_BLINK = 0.15  # Seconds.
_STEP = 0.3  # In face sizes. A longer one from frame to frame may have landed on someone else.


class Track:
    def __init__(self, detection: Detection, bgr: Pixels, now: float) -> None:
        self.id = 0  # Until `Identities` has decided who it is.
        self.reported: Face | None = None  # Its latest result, until it leaves.
        self.state: FaceState | None = None
        self._trail: deque[tuple[float, Box]] = deque()
        self.jumped_at = -math.inf  # When it may have landed on someone else.
        self.blurred_at = -math.inf  # When it or the camera last moved fast.
        self.detection = detection
        self.snapshot: BoxSnapshot | None = None  # None while it is hidden.
        self.locate(detection, bgr, now)

        self.appearance: Appearance | None = None
        self.first_seen_at = self.looked_at = self.matched_at = now
        self.clear_for = self.unlike_for = 0.0  # Seconds in clear view, and looking different.
        self.limit: float | None = None  # An unlikeness that its next clear view must stay below.

    @property
    def visible(self) -> bool:
        return self.snapshot is not None

    def locate(self, detection: Detection, bgr: Pixels, now: float) -> None:
        if self.id and not self.visible:
            self.jumped_at = now
        if not self.detection.is_near(detection, _STEP):
            self.jumped_at = self.blurred_at = now
        earlier, self.snapshot = self.snapshot, BoxSnapshot(bgr, detection.box)
        if earlier and not earlier.resembles(self.snapshot):
            self.jumped_at = now
        self.detection = detection
        self.seen_at = self.located_at = now  # Only the first advances while it looks the same.
        self.reading: Reading | None = None  # None until the model has read it in this place.

    def has_just_slipped(self, now: float) -> bool:
        """Whether it has been hidden only for a moment, or only by the camera's blur."""
        return now - max(self.seen_at, self.blurred_at) <= _BLINK

    def hide(self) -> None:
        self.snapshot = self.reading = None

    def may_have_moved_to(self, detection: Detection) -> bool:
        """Whether it is only hidden, and was last seen near there."""
        return self.reported is not None and self.detection.is_near(detection)

    def continue_as(self, other: "Track") -> None:
        """Take the place of a track that has turned out to be the same person."""
        self.detection, self.snapshot, self.reading = other.detection, other.snapshot, other.reading
        self.seen_at, self.located_at = other.seen_at, other.located_at
        self.clear_for, self.unlike_for, self.matched_at = math.inf, 0.0, other.seen_at

    def split(self, bgr: Pixels, now: float) -> "Track":
        """Hide, and return a new track for the other person who is now in this place."""
        other = Track(self.detection, bgr, now)
        other.reading, self.seen_at = self.reading, self.matched_at
        self.hide()
        return other

    def observe(self, now: float, settings: PipelineSettings) -> FaceState:
        assert self.reading is not None
        if self.state and self.reported:
            self.state.update(self.reading, now, settings)
        else:
            earlier, self.state = self.state, FaceState(self.reading, now, settings)
            if earlier:  # They are back, with another expression and the same resting face.
                self.state.resting = earlier.resting
        return self.state

    def box_before(self, seconds: float, box: Box, now: float) -> Box | None:
        """Note the face's box, and return where it was so long ago, for depth that is late."""
        self._trail.append((now, box))
        while now - self._trail[0][0] > MAX_DELAY:
            self._trail.popleft()
        then, earlier = min(self._trail, key=lambda step: abs(now - seconds - step[0]))
        return earlier if abs(now - seconds - then) <= MAX_AGE else None
