"""Choosing the one person whom the robot answers."""

import math
from collections.abc import Sequence

from fer_ros.core.types import Face
from fer_ros.interaction.settings import InteractionSettings


class Attention:
    """Attends to the largest face, and stays with it until another is clearly and lastingly so."""

    def __init__(self, settings: InteractionSettings) -> None:
        self.settings = settings
        self.reset()

    def reset(self) -> None:
        self.face_id: int | None = None
        self._unchallenged_at = -math.inf

    def update(self, faces: Sequence[Face], now: float) -> Face | None:
        """Return the attended face if it is visible. `face_id` outlasts a short absence."""
        current = next((face for face in faces if face.id == self.face_id), None)
        best = max(faces, key=_size, default=None)
        if (
            current
            and best
            and _size(best) <= _size(current) * (1 + self.settings.attention_margin)
        ):
            self._unchallenged_at = now
        elif self.face_id is None or now - self._unchallenged_at >= self.settings.attention_hold:
            current, self._unchallenged_at = best, now
            self.face_id = best.id if best else None
        return current


def _size(face: Face) -> float:
    return math.sqrt(max(face.box.area, 0.0))
