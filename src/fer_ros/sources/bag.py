"""The colour images of a rosbag2, MCAP or sqlite3, read without ROS."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from fer_ros.core.clock import MAX_DEPTH_AGE, nearest
from fer_ros.core.errors import InputError
from fer_ros.core.images import decode_compressed, decode_depth, decode_raw
from fer_ros.core.topics import COLOUR_IMAGE, COMPRESSED_SUFFIX, info_beside
from fer_ros.core.types import NANOSECONDS, Frame, Intrinsics, nanoseconds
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

    def __init__(self, path: Path, topic: str = "", depth: bool = True) -> None:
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
        companions = {info_beside(self._topic): _CAMERA_INFO}
        if depth:
            camera = self._topic.removesuffix(COMPRESSED_SUFFIX).rsplit("/", 2)[0]
            companions[f"{camera}/aligned_depth_to_color/image_raw"] = _RAW
        self._wanted = {self._topic} | {
            name for name, info in topics.items() if info.msgtype == companions.get(name, "")
        }
        count = topics[self._topic].msgcount
        self.length: int | None = count
        self.fps = (count - 1) / seconds if count > 1 and seconds > 0 else 30.0

    def frames(self) -> Frames:
        """Each frame is held until the next arrives, since its depth may be filed after it."""
        held: Frame | None = None
        depths: deque[tuple[int, Any]] = deque(maxlen=4)
        intrinsics = None
        with _reading(self._path) as reader:
            wanted = [each for each in reader.connections if each.topic in self._wanted]
            for connection, received_ns, data in reader.messages(wanted):
                message: Any = reader.deserialize(data, connection.msgtype)
                header = message.header
                stamp_ns = nanoseconds(header) or received_ns
                if connection.msgtype == _CAMERA_INFO:
                    intrinsics = Intrinsics.from_camera_info(message)
                elif connection.topic != self._topic:
                    depths.append((stamp_ns, decode_depth(message)))
                else:
                    if held:
                        yield _completed(held, intrinsics, depths)
                    raw = connection.msgtype == _RAW
                    bgr = decode_raw(message) if raw else decode_compressed(message.data)
                    held = Frame(bgr, stamp_ns, frame_id=header.frame_id)
            if held:
                yield _completed(held, intrinsics, depths)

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


def _completed(frame: Frame, lens: Intrinsics | None, depths: Iterable[tuple[int, Any]]) -> Frame:
    return replace(frame, intrinsics=lens, depth=nearest(depths, frame.stamp_ns, MAX_DEPTH_AGE))


def _may_be_colour(topic: str, images: list[str]) -> bool:
    is_copy = topic.endswith(COMPRESSED_SUFFIX) and topic.removesuffix(COMPRESSED_SUFFIX) in images
    # Only the last two parts, since a colour camera may live under /depth_camera.
    stream = "/".join(topic.removesuffix(COMPRESSED_SUFFIX).lower().split("/")[-2:])
    return not is_copy and not any(word in stream for word in ("depth", "infra", "expression/"))
