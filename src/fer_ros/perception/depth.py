"""A face's position in metres, from a depth image aligned to the colour image."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fer_ros.core.types import Box, Frame, Intrinsics

_MIDDLE = 0.5  # The share of the box's sides that is sampled; its corners show the background.
_SAMPLES_PER_SIDE = 24
_LEAST_VALID_SHARE = 0.05
_OPENCV_MODELS = {("plumb_bob", 4), ("plumb_bob", 5), ("rational_polynomial", 8)}


@dataclass(frozen=True)
class Depth:
    """H×W uint16 millimetres or float32 metres, of any size, and the colour image's calibration."""

    values: NDArray[Any]
    intrinsics: Intrinsics

    @classmethod
    def of(cls, frame: Frame) -> "Depth | None":
        if frame.depth is None or frame.intrinsics is None:
            return None
        return cls(frame.depth, frame.intrinsics)

    def locate(self, box: Box, width: int, height: int) -> tuple[float, float, float] | None:
        """The middle of a face in a width×height colour image: x right, y down, z forward."""
        z = self._distance(box, width, height)
        if z is None:
            return None
        x, y = _ray(box.centre, self.intrinsics)
        return (x * z, y * z, z) if np.isfinite([x, y]).all() else None

    def _distance(self, box: Box, width: int, height: int) -> float | None:
        rows, columns = self.values.shape
        spread = np.linspace(-_MIDDLE / 2, _MIDDLE / 2, _SAMPLES_PER_SIDE)
        across = ((box.centre[0] + spread * box.width) * columns / width).astype(int)
        down = ((box.centre[1] + spread * box.height) * rows / height).astype(int)
        samples = self.values[np.ix_(down.clip(0, rows - 1), across.clip(0, columns - 1))]
        if samples.dtype.kind == "u":
            valid = samples[(samples > 0) & (samples < 65535)] / 1000  # 65535 is "too far".
        else:
            valid = samples[np.isfinite(samples) & (samples > 0)]
        if len(valid) < _LEAST_VALID_SHARE * samples.size:
            return None
        # A sample, not the mean of the middle two, which could lie between face and wall.
        return float(np.sort(valid)[(len(valid) - 1) // 2])


def _ray(pixel: tuple[float, float], lens: Intrinsics) -> tuple[float, float]:
    point = np.array([[pixel]]) - 0.5  # Calibration puts a pixel's centre at a whole number.
    model, distortion = (lens.distortion_model, len(lens.distortion)), np.array(lens.distortion)
    if model == ("equidistant", 4):
        ray = cv2.fisheye.undistortPoints(point, lens.matrix, distortion)
    else:
        ray = cv2.undistortPoints(
            point, lens.matrix, distortion if model in _OPENCV_MODELS else np.zeros(4)
        )
    x, y = ray.ravel().tolist()
    return x, y
