"""Pictures with faces at known places, and files that hold them."""

from functools import cache

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from fer_ros.core.topics import COLOUR_IMAGE
from fer_ros.sources.demo import portrait

FPS = 30
START_NS = 1_700_000_000_123_456_789
# The middle of each portrait's face.
FACE_CENTRES = {"astronaut": (124, 118), "hopper": (128, 120)}
TYPES = get_typestore(Stores.ROS2_JAZZY)

card = cache(portrait)


def scene(*people, size=(640, 480)):
    """Each person is (portrait, face centre x, face centre y[, zoom[, degrees]])."""
    picture = np.full((size[1], size[0], 3), 110, np.uint8)
    for name, x, y, *rest in people:
        zoom, degrees = (*rest, *(1.0, 0.0)[len(rest) :])
        move = cv2.getRotationMatrix2D(FACE_CENTRES[name], degrees, zoom)
        move[:, 2] += np.subtract((x, y), FACE_CENTRES[name])
        cv2.warpAffine(card(name), move, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


def smile(x=320, y=200):
    return scene(("astronaut", x, y))


def stamp_ns(index):
    return START_NS + index * 10**9 // FPS


def visit():
    """A smiling face drifts right for 1.5 s, 3 px a frame from x = 200; then 2 s of nobody."""
    return [smile(200 + 3 * index) for index in range(45)] + [scene()] * 60


def write_video(path, frames, fps=FPS):
    codec = "MJPG" if path.suffix == ".avi" else "mp4v"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def bag_header(nanoseconds):
    time = TYPES.types["builtin_interfaces/msg/Time"](*divmod(nanoseconds, 10**9))
    return TYPES.types["std_msgs/msg/Header"](time, "bag_optical_frame")


def bag_image(bgr, nanoseconds, compressed=False):
    if compressed:
        data = cv2.imencode(".png", bgr)[1].ravel()
        return TYPES.types["sensor_msgs/msg/CompressedImage"](bag_header(nanoseconds), "png", data)
    height, width = bgr.shape[:2]
    data = bgr[..., ::-1].ravel()
    image = TYPES.types["sensor_msgs/msg/Image"]
    return image(bag_header(nanoseconds), height, width, "rgb8", 0, 3 * width, data)


def write_messages(path, messages, storage="MCAP"):
    """Write (topic, time of arrival, message) as a rosbag2."""
    with Writer(path, version=8, storage_plugin=StoragePlugin[storage]) as writer:
        connections = {}
        for topic, arrival, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            writer.write(connections[topic], arrival, TYPES.serialize_cdr(message, kind))
    return path


def write_bag(path, frames, storage="MCAP", topics=(f"/{COLOUR_IMAGE}",), compressed=False):
    messages = (
        (topic, stamp_ns(index) + 5_000_000, bag_image(frame, stamp_ns(index), compressed))
        for index, frame in enumerate(frames)
        for topic in topics
    )
    return write_messages(path, messages, storage)
