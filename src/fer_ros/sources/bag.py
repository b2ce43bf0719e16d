"""The colour images of a rosbag2, MCAP or sqlite3, read without ROS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from fer_ros.core.errors import InputError
from fer_ros.core.images import decode_compressed, decode_raw
from fer_ros.core.topics import COLOUR_IMAGE
from fer_ros.core.types import NANOSECONDS, Frame, Intrinsics
from fer_ros.sources.protocol import Frames

_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_CAMERA_INFO = "sensor_msgs/msg/CameraInfo"


@contextmanager
def _reading(path: Path) -> Iterator[AnyReader]:
    try:
        # Bags from before Iron hold no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
            yield reader
    except Exception as error:  # Damage surfaces as SQLite's, zstd's, struct's or YAML's errors.
        raise InputError(f"cannot read bag {path}: {error or type(error).__name__}") from error


def is_realsense_recording(path: Path) -> bool:
    """librealsense records into bag files, with topics of its own."""
    with _reading(path) as reader:
        return any(topic.startswith("/device_0/sensor_") for topic in reader.topics)


class Bag:
    live = False

    def __init__(self, path: Path, topic: str = "") -> None:
        self._path = path
        with _reading(path) as reader:
            topics, seconds = reader.topics, reader.duration / NANOSECONDS
        images = [
            name
            for name, info in topics.items()
            if info.msgtype in (_RAW, _COMPRESSED) and info.msgcount
        ]
        if not images:
            listed = ", ".join(f"{name} ({info.msgtype})" for name, info in topics.items())
            raise InputError(f"bag {path} has no images; its topics are: {listed or 'none'}")
        self._topic = self._choose(images, topic)
        count = topics[self._topic].msgcount
        self.length: int | None = count
        self.fps = (count - 1) / seconds if count > 1 and seconds > 0 else 30.0

    def frames(self) -> Frames:
        info_topic = self._topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
        intrinsics = None
        with _reading(self._path) as reader:
            wanted = [
                each
                for each in reader.connections
                if each.topic == self._topic
                or (each.topic, each.msgtype) == (info_topic, _CAMERA_INFO)
            ]
            for connection, received_ns, data in reader.messages(wanted):
                message: Any = reader.deserialize(data, connection.msgtype)
                if connection.topic == info_topic:
                    intrinsics = Intrinsics.from_camera_info(message)
                    continue
                raw = connection.msgtype == _RAW
                bgr = decode_raw(message) if raw else decode_compressed(message.data)
                stamp_ns = message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec
                yield Frame(bgr, stamp_ns or received_ns, intrinsics, message.header.frame_id)

    def _choose(self, images: list[str], asked: str) -> str:
        if asked:
            candidates = [name for name in images if name.strip("/") == asked.strip("/")]
            problem = f"has no image topic {asked}"
        elif f"/{COLOUR_IMAGE}" in images:
            return f"/{COLOUR_IMAGE}"
        else:
            candidates = [name for name in images if _may_be_colour(name, images)] or images
            problem = "has several image topics, so name one as bag_topic"
        if len(candidates) != 1:
            raise InputError(
                f"bag {self._path} {problem}; its image topics are: {', '.join(images)}"
            )
        return candidates[0]


def _may_be_colour(topic: str, images: list[str]) -> bool:
    is_copy = topic.endswith("/compressed") and topic.removesuffix("/compressed") in images
    # Only the last two parts, since a colour camera may live under /depth_camera.
    stream = "/".join(topic.removesuffix("/compressed").lower().split("/")[-2:])
    return not is_copy and not any(word in stream for word in ("depth", "infra", "expression/"))
