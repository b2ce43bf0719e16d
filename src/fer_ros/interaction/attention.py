"""Choosing the one person whom the robot answers."""

import math
from collections.abc import Sequence
from statistics import median

from fer_ros.core.types import Face
from fer_ros.interaction.settings import InteractionSettings

_RANGE_SLACK = 1.1  # So that someone who stands at the edge of the range does not come and go.
_DISTANCE_MEMORY = 2.0  # Seconds for which a face's last distance bridges a hole in the depth.


class Attention:
    """Attends to the nearest face in range, or without depth the largest.

    It stays with that face until another is clearly and lastingly nearer.
    """

    def __init__(self, settings: InteractionSettings) -> None:
        self.settings = settings
        self.reset()

    def reset(self) -> None:
        self.face_id: int | None = None
        self._unchallenged_at = -math.inf
        self._measured: dict[int, tuple[float, float]] = {}  # By id: metres, and when.

    def update(self, faces: Sequence[Face], now: float) -> Face | None:
        """Return the attended face if it is visible. `face_id` outlasts a short absence."""
        nearness = self._nearness(faces, now)
        by_id = {face.id: face for face in faces if face.id in nearness}
        best = max(nearness, key=nearness.__getitem__, default=None)
        lead = 1 + self.settings.attention_margin
        if self.face_id in nearness and max(nearness.values()) <= lead * nearness[self.face_id]:
            self._unchallenged_at = now
        elif self.face_id is None or now - self._unchallenged_at >= self.settings.attention_hold:
            self.face_id, self._unchallenged_at = best, now
        return None if self.face_id is None else by_id.get(self.face_id)

    def _nearness(self, faces: Sequence[Face], now: float) -> dict[int, float]:
        """By id, for the faces in range: a number that doubles when the distance halves."""
        self._measured = {
            face_id: (metres, when)
            for face_id, (metres, when) in self._measured.items()
            if now - when <= _DISTANCE_MEMORY
        }
        for face in faces:
            if face.position and 0 < (metres := math.hypot(*face.position)) < math.inf:
                self._measured[face.id] = metres, now
        sizes = {face.id: math.sqrt(max(face.box.area, 1.0)) for face in faces}
        known = {each: self._measured[each][0] for each in sizes if each in self._measured}
        if not known:
            return sizes
        # Faces are of much the same size, so those with a distance place those without.
        size_at_one_metre = median(sizes[each] * metres for each, metres in known.items())
        distances = {
            each: known.get(each, size_at_one_metre / size) for each, size in sizes.items()
        }
        return {
            each: 1 / metres
            for each, metres in distances.items()
            if metres <= self.settings.max_distance * (_RANGE_SLACK if each == self.face_id else 1)
        }
