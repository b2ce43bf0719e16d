"""How far away each face is, although depth has holes."""

import math
from collections.abc import Sequence
from statistics import median

from fer_ros.core.types import Face

_MEMORY = 2.0  # Seconds for which a face's last distance bridges a hole in the depth.


class Ranging:
    def __init__(self) -> None:
        self._measured: dict[int, tuple[float, float]] = {}  # By id: metres, and when.

    def distances(self, faces: Sequence[Face], now: float) -> dict[int, float]:
        """Metres by id, for all of the faces or, without any depth, for none."""
        self._measured = {
            face_id: (metres, when)
            for face_id, (metres, when) in self._measured.items()
            if now - when <= _MEMORY
        }
        for face in faces:
            if face.position and 0 < (metres := math.hypot(*face.position)) < math.inf:
                self._measured[face.id] = metres, now
        sizes = {face.id: size_of(face) for face in faces}
        known = {each: self._measured[each][0] for each in sizes if each in self._measured}
        if not known:
            return {}
        # Faces are of much the same size, so those with a distance place those without.
        size_at_one_metre = median(sizes[each] * metres for each, metres in known.items())
        return {each: known.get(each, size_at_one_metre / size) for each, size in sizes.items()}


def size_of(face: Face) -> float:
    return math.sqrt(max(face.box.area, 1.0))
