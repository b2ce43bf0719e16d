"""Everything that is remembered about one face."""

import math
from collections import deque
from typing import NamedTuple

from fer_ros.core.depth import MAX_AGE, Depth
from fer_ros.core.pairing import MAX_DELAY
from fer_ros.core.types import Box, Face, Pixels
from fer_ros.perception.detectors.detection import Detection
from fer_ros.perception.reading import Reading
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.appearance import Appearance
from fer_ros.perception.tracking.patch import Patch
from fer_ros.perception.tracking.state import FaceState

_BLINK = 0.25  # Seconds.
_QUICK_READING = 0.06  # Seconds between the readings of a face that is changing.
_LOCATION_PERIODS = 4  # The detector looks at least once in so many refresh periods.
_FOLLOWED = 0.82  # A patch's likeness, down to which a face needs no detector.
_SURE = 0.9  # A face with a lower score is hard to hold, so the detector keeps at it.
_GRADUAL = 0.85  # Of the last frame's likeness. A steeper fall is no sign of where the face went.
_CHANGE = 0.1  # A change of it that calls for a reading.
_ALIKE = 0.8  # The least likeness of one face in two successive frames.
_STEP = 0.3  # In face sizes. A longer one from frame to frame may have landed on someone else.


class _Glimpse(NamedTuple):
    stamp: float
    patch: Patch
    likeness: float  # To the face as the detector last saw it.


class Track:
    def __init__(self, detection: Detection, bgr: Pixels, now: float) -> None:
        self.id = 0  # Until `Identities` has decided who it is.
        self.reported: Face | None = None  # Its latest result, until it leaves.
        self.state: FaceState | None = None
        self._trail: deque[tuple[float, Box]] = deque()
        self._measured_at = -math.inf
        self._distance: float | None = None
        self.jumped_at = -math.inf  # When it may have landed on someone else.
        self.blurred_at = -math.inf  # When it or the camera last moved fast.
        self.detection = detection
        self.patch: Patch | None = None  # As the detector last saw it. None while it is hidden.
        self._last: _Glimpse
        self.located_at: float
        self._take(detection, bgr, now)
        self._ask_for_reading(now)

        self.appearance: Appearance | None = None
        self.first_seen_at = self.looked_at = self.matched_at = now
        self.look_due_at = now  # An appearance is comparable only in the detector's own box.
        self.clear_for = self.unlike_for = 0.0  # Seconds in clear view, and looking different.
        self.limit: float | None = None  # An unlikeness that its next clear view must stay below.

    @property
    def visible(self) -> bool:
        return self.patch is not None

    def glide(
        self, bgr: Pixels, now: float, refresh_period: float, camera_shift: tuple[float, float]
    ) -> bool:
        """Follow the face by its patch. False if it takes the detector."""
        is_swinging = math.hypot(*camera_shift) > _STEP * self.detection.box.width
        if not (self.patch and refresh_period) or is_swinging or self.detection.score < _SURE:
            return False
        across, down, likeness, found = self.patch.match(bgr, self.detection.box)
        if likeness < _GRADUAL * self._last.likeness:
            return False
        self._change += self._last.likeness - likeness
        self.detection = self.detection.moved(across, down)
        self.seen_at, self._last = now, _Glimpse(now, found, likeness)
        if now - self._read_at >= min(refresh_period, self._patience(now)):
            self._ask_for_reading(now)
        locate_at = min(self.look_due_at, self.located_at + _LOCATION_PERIODS * refresh_period)
        return likeness >= _FOLLOWED and now < locate_at and self.detection.is_within(bgr)

    def locate(self, detection: Detection, bgr: Pixels, now: float) -> None:
        """Take the place where the detector has found it."""
        has_glided = self.visible and self._last.stamp == now
        if not has_glided:
            self._notice_jump(detection, bgr, now)
        self._take(detection, bgr, now)
        if not has_glided or now >= self.look_due_at:
            self._ask_for_reading(now)

    def _notice_jump(self, detection: Detection, bgr: Pixels, now: float) -> None:
        if not self.detection.is_near(detection, _STEP):
            self.jumped_at = self.blurred_at = now
        elif not self.visible or self._last.patch.match(bgr, detection.box).likeness < _ALIKE:
            self.jumped_at = now

    def _take(self, detection: Detection, bgr: Pixels, now: float) -> None:
        self.detection, self.seen_at, self.located_at = detection, now, now
        self.patch = Patch.of(bgr, detection.box)
        self._last = _Glimpse(now, self.patch, 1.0)

    def _patience(self, now: float) -> float:
        """Seconds from one reading to the next, if anything calls for haste."""
        if self.state and self.state.speech.may_speak(now):
            return 0.0
        in_doubt = self.state and self.state.expression.is_in_doubt
        return _QUICK_READING if in_doubt or abs(self._change) > _CHANGE else math.inf

    def _ask_for_reading(self, now: float) -> None:
        self._read_at, self._change = now, 0.0
        self.reading: Reading | None = None  # None until the model has read it anew.

    def has_just_slipped(self, now: float) -> bool:
        """Whether it has been hidden only for a moment, or only by the camera's blur."""
        return now - max(self.seen_at, self.blurred_at) <= _BLINK

    def hide(self) -> None:
        self.patch = self.reading = None

    def may_have_moved_to(self, detection: Detection) -> bool:
        """Whether it is only hidden, and was last seen near there."""
        return self.reported is not None and self.detection.is_near(detection)

    def continue_as(self, other: "Track") -> None:
        """Take the place of a track that has turned out to be the same person."""
        self.detection, self.patch, self.reading = other.detection, other.patch, other.reading
        self.seen_at, self.located_at = other.seen_at, other.located_at
        self._last, self._read_at = other._last, other._read_at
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
            if self.reading is not self.state.reading:
                self.state.update(self.reading, now, settings)
        else:
            earlier, self.state = self.state, FaceState(self.reading, now, settings)
            if earlier:  # They are back, with another expression and the same resting face.
                self.state.resting = earlier.resting
        return self.state

    def distance(self, depth: Depth, box: Box, size: tuple[int, int], now: float) -> float | None:
        """Metres forward. A depth image that serves several frames is measured once."""
        earlier, taken_at = self._box_before(depth.age, box, now), now - depth.age
        if not (depth.age and abs(taken_at - self._measured_at) < 1e-3):
            self._measured_at, self._distance = taken_at, earlier and depth.distance(earlier, *size)
        return self._distance

    def _box_before(self, seconds: float, box: Box, now: float) -> Box | None:
        """Note the face's box, and return where it was so long ago, for depth that is late."""
        self._trail.append((now, box))
        while now - self._trail[0][0] > MAX_DELAY:
            self._trail.popleft()
        then, earlier = min(self._trail, key=lambda step: abs(now - seconds - step[0]))
        return earlier if abs(now - seconds - then) <= MAX_AGE else None
