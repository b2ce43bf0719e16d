"""One face's scores, label and polarity over time."""

import math

import numpy as np

from fer_ros.core.labels import LABELS
from fer_ros.core.types import Floats
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.speech import OF_THE_MOUTH

# Speech shapes the mouth for a fraction of a second, and a real expression outlasts that.
_SPEECH_SLOWDOWN = 3.0
# Only this share of a label's change counts during speech.
_CHANGE_IN_SPEECH = np.array([0.3 if each in OF_THE_MOUTH else 1 for each in LABELS], "f4")


class _Choice:
    """The highest of some scores. It changes only when another leads clearly and for a while."""

    def __init__(self, scores: Floats) -> None:
        self.index = int(scores.argmax())
        self.led_for: float | None = None

    def update(self, scores: Floats, elapsed: float, margin: float, hold: float) -> None:
        leader = int(scores.argmax())
        if scores[leader] - scores[self.index] <= margin:
            self.led_for = None
            return
        # The lead began between two frames. However far apart they are, one frame is not enough.
        self.led_for = min(elapsed, hold) / 2 if self.led_for is None else self.led_for + elapsed
        if self.led_for >= hold:
            self.index, self.led_for = leader, None


class Smoother:
    """An exponential average of the scores, with a label and a polarity that follow it."""

    def __init__(self, scores: Floats, settings: PipelineSettings) -> None:
        self.scores = scores
        self.label, self.polarity = _Choice(scores), _Choice(settings.group_scores(scores))

    @property
    def is_in_doubt(self) -> bool:
        return self.label.led_for is not None or self.polarity.led_for is not None

    def interrupt(self) -> None:
        """A lead from before a gap does not count after it."""
        self.label.led_for = self.polarity.led_for = None

    def update(
        self, scores: Floats, elapsed: float, speaking: bool, settings: PipelineSettings
    ) -> None:
        weight, margin, hold = 1.0, 0.0, 0.0
        if settings.smoothing:
            if speaking:
                scores = self.scores + _CHANGE_IN_SPEECH * (scores - self.scores)
                scores, elapsed = scores / scores.sum(), elapsed / _SPEECH_SLOWDOWN
            weight = -math.expm1(-elapsed / settings.smoothing)
            margin, hold = settings.switch_margin, settings.switch_hold
        self.scores = scores if weight == 1 else self.scores + weight * (scores - self.scores)
        self.label.update(self.scores, elapsed, margin, hold)
        self.polarity.update(settings.group_scores(self.scores), elapsed, margin, hold)
