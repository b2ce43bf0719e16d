"""A person's own resting face, against which a faint expression shows."""

import math

import numpy as np

from fer_ros.core.labels import LABELS
from fer_ros.core.types import Floats

_NEUTRAL = LABELS.index("neutral")
_CONFIDENT = 0.7  # The score for neutral at which a face counts as resting.
_LEARNING, _MEMORY = 2.0, 10.0  # Seconds of rest until it is fully used, and that it averages over.
_LONGEST_STEP = 0.2  # Seconds that one frame can count for.
# By label: the rise in log(score / neutral) above the resting level at which it ties with neutral,
# and the most by which that logarithm is raised.
_LIMITS = {"happy": (1.8, 6.0), "surprised": (5.0, 1.5), "neutral": (0.0, 0.0)}
_RISE, _MOST_HELP = np.array([_LIMITS.get(label, (2.0, 3.0)) for label in LABELS], np.float32).T
# Another angle or distance moves the scores as far as a faint smile does.
_SAME_ANGLE, _SAME_SIZE = math.radians(15), math.log(1.25)
_MOST_KEPT = 4


class RestingFace:
    """It only ever raises an expression's score, so it cannot turn a smile or sadness neutral."""

    def __init__(self, pose: Floats, width: float) -> None:
        self._pose, self._width = pose.tolist(), width
        self._odds, self._variance, self._seconds = np.zeros((3, len(LABELS)), np.float32)

    @property
    def is_learnt(self) -> bool:
        return bool(self._seconds[_NEUTRAL] >= _LEARNING / 2)

    def holds_for(self, pose: Floats, width: float) -> bool:
        return (
            math.dist(pose.tolist(), self._pose) < _SAME_ANGLE
            and abs(math.log(width / self._width)) < _SAME_SIZE
        )

    def adjusted(self, scores: Floats, labels: Floats) -> Floats:
        """`labels` is 1 for those that can be judged in this frame, and 0 for the others."""
        # A face whose scores wander at rest must rise above the top of that range.
        top = self._odds + 2 * np.sqrt(self._variance)
        lift = np.minimum(np.maximum(-_RISE - top, 0), _MOST_HELP)
        lifted = scores * np.exp(lift * labels * np.minimum(self._seconds / _LEARNING, 1))
        return np.asarray(lifted / lifted.sum(), np.float32)

    def learn(self, scores: Floats, adjusted: Floats, labels: Floats, elapsed: float) -> None:
        if adjusted[_NEUTRAL] >= _CONFIDENT and elapsed > 0:
            step = labels * min(elapsed, _LONGEST_STEP)
            self._seconds = np.minimum(self._seconds + step, _MEMORY)
            change = np.log(scores / scores[_NEUTRAL] + 1e-6) - self._odds
            weight = step / np.maximum(self._seconds, 1e-9)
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
        learnt = [face for face in self._faces if face.is_learnt]
        self._faces = [*learnt[1 - _MOST_KEPT :], RestingFace(pose, width)]
        return self._faces[-1]
