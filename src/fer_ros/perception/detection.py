"""What a face detector gives and does."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fer_ros.core.types import Box, Floats, Pixels


@dataclass(frozen=True)
class Detection:
    box: Box
    landmarks: Floats  # 5×2: eyes, nose, mouth corners; image-left first.
    score: float

    @property
    def roll(self) -> float:
        return roll_of(self.landmarks)

    def is_within(self, bgr: Pixels) -> bool:
        """Whether enough of the face is in the picture to read it."""
        return self.box.within(bgr.shape[1], bgr.shape[0]).area >= self.box.area / 2

    def scaled(self, across: float, down: float) -> "Detection":
        x, y, width, height = self.box
        box = Box(x * across, y * down, width * across, height * down)
        return Detection(box, self.landmarks * np.array([across, down], np.float32), self.score)


class Detector(Protocol):
    scan_parts: int  # A scan divides into this many parts of about equal cost.

    def scan(self, bgr: Pixels, known: Sequence[Box], parts: Collection[int]) -> list[Detection]:
        """Do some parts of a search of the whole picture for faces other than the known ones."""
        ...

    def follow(self, bgr: Pixels, boxes: Sequence[Box]) -> list[Detection]:
        """For each box, the best guess at a face near it, however low its score."""
        ...


def roll_of(landmarks: Floats | Sequence[tuple[float, float]]) -> float:
    """A head's tilt in radians, clockwise in the image."""
    left_eye, right_eye, _, left_mouth, right_mouth = np.asarray(landmarks)
    # The eye line alone shrinks to noise in profile, so the line down the face votes too.
    across = right_eye - left_eye
    down = (left_mouth + right_mouth - left_eye - right_eye) / 2
    return math.atan2(across[1] - down[0], across[0] + down[1])


def overlaps(first: Sequence[Box] | Floats, second: Sequence[Box] | Floats) -> Floats:
    """For each pair of x, y, width, height rows: the shared area over the smaller box's."""
    a = np.asarray(first, np.float32).reshape(-1, 1, 4)
    b = np.asarray(second, np.float32).reshape(1, -1, 4)
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = (far - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(2)
    smaller = np.minimum(a[..., 2:].prod(2), b[..., 2:].prod(2))
    return np.asarray(shared / smaller.clip(1), np.float32)


def distinct(boxes: Sequence[Box]) -> list[int]:
    """The indices of the boxes that do not mostly cover, or lie in, one listed before them."""
    same = overlaps(boxes, boxes) > 0.6
    kept: list[int] = []
    for index in range(len(boxes)):
        if not same[index, kept].any():
            kept.append(index)
    return kept
