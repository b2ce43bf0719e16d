"""What a face shows now, judged from its readings so far."""

import math

import numpy as np

from fer_ros.core.labels import LABELS
from fer_ros.perception.reading import Reading, is_facing, why_unreadable
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.resting import RestingFaces
from fer_ros.perception.tracking.smoothing import Smoother
from fer_ros.perception.tracking.speech import OF_THE_MOUTH, SpeechDetector

_GAP = 4.0  # A step so many times as long as the one before is a gap.
_ALL = np.ones(len(LABELS), np.float32)
_BEYOND_THE_MOUTH = np.array([each not in OF_THE_MOUTH for each in LABELS], np.float32)


class FaceState:
    """From one reading, it describes a still."""

    def __init__(self, reading: Reading, now: float, settings: PipelineSettings) -> None:
        self.reading = reading
        self.pose, self.facing = reading.pose, is_facing(reading.pose)
        self.unreadable = why_unreadable(reading, reading.pose)
        self.expression = Smoother(reading.scores, settings)
        self.speech, self.speaking = SpeechDetector(), False
        self.resting = RestingFaces()
        self._updated_at, self._step = now, math.inf

    def update(self, reading: Reading, now: float, settings: PipelineSettings) -> None:
        elapsed = now - self._updated_at
        after_gap = elapsed > _GAP * max(self._step, 0.05)
        self.reading, self._updated_at, self._step = reading, now, elapsed
        weight = -math.expm1(-elapsed / settings.smoothing) if settings.smoothing else 1.0
        self.pose = self.pose + weight * (reading.pose - self.pose)
        self.facing = is_facing(self.pose, self.facing)
        self.unreadable = why_unreadable(reading, self.pose, self.unreadable)
        if self.unreadable or after_gap:
            self.expression.interrupt()
            self.speech.interrupt()
        if not self.unreadable:
            self.speech.update(reading.mouth, reading.pose, now)
        self.speaking = self.speech.is_speaking(now)
        if self.unreadable:
            return  # The expression stays as it was last read.
        scores = reading.scores
        if settings.resting_face and self.facing:  # It is known only from the front.
            labels = _BEYOND_THE_MOUTH if self.speaking or self.speech.is_moving else _ALL
            at_rest = self.resting.at(self.pose, reading.width)
            scores = at_rest.adjusted(reading.scores, labels)
            at_rest.learn(reading.scores, scores, labels, elapsed)
        self.expression.update(scores, elapsed, self.speaking, settings)
