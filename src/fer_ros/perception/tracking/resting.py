"""A person's own resting face, against which a faint expression shows."""

import math

import numpy as np

from fer_ros.core.labels import LABELS
from fer_ros.core.types import Floats

_NEUTRAL = LABELS.index("neutral")
_CONFIDENT = 0.7  # The score for neutral at which a face counts as resting.
_LEARNING, _MEMORY = 2.0, 10.0  # Seconds of rest until it is fully used, and that it averages over.
_LONGEST_STEP = 0.2  # Seconds that one frame can count for.
# By label, the rise in log(score / neutral) above the resting level at which it ties with neutral.
_RISE = np.array([1.8 if label == "happy" else 5.0 for label in LABELS], np.float32)
_MOST_HELP = np.array([6.0 if label == "happy" else 1.5 for label in LABELS], np.float32)
# Another angle or distance moves the scores as far as a faint smile does.
_SAME_ANGLE, _SAME_SIZE = math.radians(15), math.log(1.25)
_MOST_KEPT = 4


class RestingFace:
    """It only ever raises an expression's score, so it cannot turn a smile or sadness neutral."""

    def __init__(self, pose: Floats, width: float) -> None:
        self._pose, self._width = pose.tolist(), width
        self._odds = np.zeros(len(LABELS), np.float32)
        self._variance = np.zeros(len(LABELS), np.float32)
        self.seconds = 0.0

    def holds_for(self, pose: Floats, width: float) -> bool:
        return (
            math.dist(pose.tolist(), self._pose) < _SAME_ANGLE
            and abs(math.log(width / self._width)) < _SAME_SIZE
        )

    def adjusted(self, scores: Floats) -> Floats:
        if not self.seconds:
            return scores
        # A face whose scores wander at rest must rise above the top of that range.
        top = self._odds + 2 * np.sqrt(self._variance)
        lift = np.minimum(np.maximum(-_RISE - top, 0), _MOST_HELP)
        lifted = scores * np.exp(lift * np.float32(min(self.seconds / _LEARNING, 1)))
        return np.asarray(lifted / lifted.sum(), np.float32)

    def learn(self, scores: Floats, adjusted: Floats, elapsed: float) -> None:
        if adjusted[_NEUTRAL] >= _CONFIDENT and elapsed > 0:
            step = min(elapsed, _LONGEST_STEP)
            self.seconds = min(self.seconds + step, _MEMORY)
            change = np.log(scores / scores[_NEUTRAL] + 1e-6) - self._odds
            weight = step / self.seconds
            self._odds += weight * change
            self._variance = (1 - weight) * (self._variance + weight * change**2)


class RestingFaces:
    """One for each angle and distance at which a person has rested."""

    def __init__(self) -> None:
        self._faces: list[RestingFace] = []

    def at(self, pose: Floats, width: float) -> RestingFace:
        for face in self._faces:
            if face.holds_for(pose, width):
                return face
        # One that was only passed through would claim the edge of where the head comes to rest.
        learnt = [face for face in self._faces if face.seconds >= _LEARNING / 2]
        self._faces = [*learnt[1 - _MOST_KEPT :], RestingFace(pose, width)]
        return self._faces[-1]
