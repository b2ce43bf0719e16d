"""Rotations as quaternions, and the fixed transforms between a robot's frames."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from fer_ros.core.errors import InputError
from fer_ros.core.messages import TransformStamped
from fer_ros.core.types import Matrix

_MOST_FRAMES = 10_000
_DEEPEST = 100  # Links from a frame to the root. More means a loop.


def quaternion_of(rotation: Matrix) -> tuple[float, float, float, float]:
    """As x, y, z and w."""
    vector = cv2.Rodrigues(np.ascontiguousarray(rotation))[0].ravel()
    angle = float(np.linalg.norm(vector))
    x, y, z = (vector * np.sinc(angle / math.tau) / 2).tolist()
    return x, y, z, math.cos(angle / 2)


def rigid(rotation: Matrix, translation: Iterable[float]) -> Matrix:
    """The 4×4 matrix that turns a point and then moves it."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, list(translation)
    return matrix


def matrix_of(link: TransformStamped) -> Matrix:
    """From the child's coordinates to the parent's."""
    turn, move = link.transform.rotation, link.transform.translation
    sine = math.hypot(turn.x, turn.y, turn.z)
    vector = np.array([turn.x, turn.y, turn.z]) * (2 * math.atan2(sine, turn.w) / (sine or 1))
    return rigid(np.asarray(cv2.Rodrigues(vector)[0], float), (move.x, move.y, move.z))


class StaticTransforms:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Matrix]] = {}  # By child: its parent, and the way there.
        self._known: dict[tuple[str, str], Matrix] = {}  # The last answer.

    def add(self, links: Iterable[TransformStamped]) -> None:
        self._known.clear()
        for link in links:
            with np.errstate(all="ignore"):
                matrix = matrix_of(link)
            if np.isfinite(matrix).all() and len(self._links) < _MOST_FRAMES:
                self._links[_name(link.child_frame_id)] = _name(link.header.frame_id), matrix

    def between(self, source: str, target: str) -> Matrix:
        """From the source's coordinates to the target's."""
        if (source, target) not in self._known:
            self._known = {(source, target): self._find(source, target)}
        return self._known[source, target]

    def _find(self, source: str, target: str) -> Matrix:
        from_source = self._ancestors(source)
        for frame, from_target in self._ancestors(target).items():
            if frame in from_source:
                return np.asarray(np.linalg.inv(from_target) @ from_source[frame])
        raise InputError(f"not aligned, and /tf_static does not lead from {source} to {target}")

    def _ancestors(self, frame: str) -> dict[str, Matrix]:
        ways = {(frame := _name(frame)): np.eye(4)}
        while frame in self._links and self._links[frame][0] not in ways and len(ways) < _DEEPEST:
            parent, matrix = self._links[frame]
            ways[parent], frame = matrix @ ways[frame], parent
        return ways


def _name(frame: str) -> str:
    return frame.removeprefix("/")  # As ROS 1 wrote it.
