"""Telling speech from how the mouth moves. A smile opens it once; speech opens and closes it."""

import math
from collections import deque

from fer_ros.core.types import Floats

# The least movement that starts speech and that keeps it going, in distances between the eyes.
_FIRST_SWING, _SWING = 0.02, 0.012
_WIDER = 1.4  # It is on top of this ratio, since the reading of an open mouth is noisier.
_STEADY_HEAD = math.radians(6)  # A head that turns by more changes the reading by itself.
OF_THE_MOUTH = ("happy", "surprised")  # Labels that the mouth alone can make or hide.
SYLLABLE = 0.45  # Seconds in which the mouth must open and close, or close and open.
_SUCCESSIVE = 0.11  # Seconds between readings that are averaged.
_PAUSE = 0.5  # Seconds of stillness that speech goes on through.


class SpeechDetector:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, float, list[float]]] = deque()  # The newest first.
        self._spoke_at = -math.inf
        self.is_moving = False  # Whether the mouth has moved within the time of a syllable.
        self._last_reading = 0.0

    def is_speaking(self, now: float) -> bool:
        return now - self._spoke_at < _PAUSE

    def may_speak(self, now: float) -> bool:
        """Whether the mouth needs to be looked at in every frame."""
        return self.is_moving or self.is_speaking(now)

    def interrupt(self) -> None:
        self._samples.clear()
        self.is_moving = False

    def update(self, reading: float, pose: Floats, now: float) -> None:
        # A syllable lasts several frames, and a misreading mostly one.
        follows = self._samples and now - self._samples[0][0] < _SUCCESSIVE
        opening = (reading + self._last_reading) / 2 if follows else reading
        self._last_reading = reading
        swing, angles = _SWING if self.is_speaking(now) else _FIRST_SWING, pose.tolist()
        widest = narrowest = opening
        while self._samples and now - self._samples[-1][0] > SYLLABLE:
            self._samples.pop()
        for _, then, angles_then in self._samples:
            if math.dist(angles, angles_then) > _STEADY_HEAD:
                break
            opened_between = widest > _WIDER * max(then, opening) + swing
            closed_between = min(then, opening) > _WIDER * narrowest + swing
            if opened_between or closed_between:
                self._spoke_at = now
            widest, narrowest = max(widest, then), min(narrowest, then)
        self.is_moving = widest - narrowest > _FIRST_SWING
        self._samples.appendleft((now, opening, angles))
