"""The fields that we read of ROS messages. Those of rclpy and those of a bag both fit."""

from collections.abc import Sequence
from typing import Protocol

from fer_ros.core.types import NANOSECONDS

Data = bytes | memoryview  # Or any other buffer, such as rclpy's `array.array`.


class Time(Protocol):
    sec: int
    nanosec: int


class Header(Protocol):
    stamp: Time
    frame_id: str


class Stamped(Protocol):
    header: Header


class Image(Stamped, Protocol):
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Data


class CompressedImage(Stamped, Protocol):
    format: str
    data: Data


class RegionOfInterest(Protocol):
    x_offset: int
    y_offset: int
    height: int
    width: int


class CameraInfo(Stamped, Protocol):
    height: int
    width: int
    distortion_model: str
    d: Sequence[float]
    k: Sequence[float]
    p: Sequence[float]
    binning_x: int
    binning_y: int
    roi: RegionOfInterest


class Vector(Protocol):
    x: float
    y: float
    z: float


class Quaternion(Vector, Protocol):
    w: float


class Transform(Protocol):
    translation: Vector
    rotation: Quaternion


class TransformStamped(Stamped, Protocol):
    child_frame_id: str
    transform: Transform


class Transforms(Protocol):
    transforms: Sequence[TransformStamped]


AnyImage = Image | CompressedImage


def nanoseconds(header: Header) -> int:
    return int(header.stamp.sec * NANOSECONDS + header.stamp.nanosec)
