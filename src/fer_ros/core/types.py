"""The values that flow from a camera to a response."""

import math
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

NANOSECONDS = 1_000_000_000


def nanoseconds(header: Any) -> int:
    """The stamp of a `std_msgs/Header`, from rclpy or from a bag."""
    return int(header.stamp.sec * NANOSECONDS + header.stamp.nanosec)


class Box(NamedTuple):
    """A rectangle in pixels, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def within(self, width: int, height: int) -> "Box":
        """The part that lies in an image of this size."""
        left, top = min(max(self.x, 0.0), width), min(max(self.y, 0.0), height)
        right, bottom = min(self.x + self.width, width), min(self.y + self.height, height)
        return Box(float(left), float(top), max(right - left, 0.0), max(bottom - top, 0.0))


@dataclass(frozen=True)
class Intrinsics:
    """A camera's calibration, in the terms of `sensor_msgs/CameraInfo`."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion_model: str
    distortion: tuple[float, ...]

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], np.float64)

    def scaled(self, zoom: float) -> "Intrinsics":
        cx, cy = ((centre + 0.5) * zoom - 0.5 for centre in (self.cx, self.cy))
        return replace(self, fx=self.fx * zoom, fy=self.fy * zoom, cx=cx, cy=cy)

    @classmethod
    def from_camera_info(cls, info: Any) -> "Intrinsics | None":
        """None for an uncalibrated camera, whose matrix is all zeros."""
        # ROS 1 bags spell the fields in capitals.
        k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
        fx, _, cx, _, fy, cy = (float(value) for value in k[:6])
        if not (fx > 0 and fy > 0):
            return None
        return cls(fx, fy, cx, cy, info.distortion_model, tuple(float(value) for value in d))


@dataclass(frozen=True)
class Frame:
    """One picture from a source."""

    bgr: Pixels
    stamp_ns: int  # Whole nanoseconds, since a float cannot hold a bag's stamps exactly.
    intrinsics: Intrinsics | None = None
    depth: NDArray[Any] | None = None  # Aligned to bgr: uint16 millimetres or float32 metres.
    lens_offset: tuple[float, float, float] = (0, 0, 0)  # Metres forward, left and up in the body.
    frame_id: str = ""
    file: str = ""  # Set for a still, which has a file to itself.

    @property
    def stamp(self) -> float:
        return self.stamp_ns / NANOSECONDS


@dataclass(frozen=True)
class Face:
    """A face in one frame, and its expression."""

    id: int
    box: Box
    landmarks: tuple[tuple[float, float], ...]  # Eyes, nose, mouth corners; image-left first.
    detection_score: float
    label: str
    confidence: float
    scores: tuple[float, ...]  # In the order of LABELS.
    polarity: str
    valence: float  # The positive labels' scores less the negative labels', from -1 to 1.
    position: tuple[float, float, float] | None = None  # Metres right, down and forward.

    @property
    def is_finite(self) -> bool:
        """Ours always are, but anyone can publish on our topics, and one NaN spoils an average."""
        parts = (self.box, self.scores, self.position or (), *self.landmarks)
        numbers = chain((self.detection_score, self.confidence, self.valence), *parts)
        return all(map(math.isfinite, numbers))


@dataclass(frozen=True)
class Event:
    """A face appeared, changed its label, or left."""

    kind: Literal["appeared", "changed", "left"]
    face: Face  # As last seen.
    previous_label: str = ""  # Set for "changed".
