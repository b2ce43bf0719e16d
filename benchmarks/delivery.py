"""How many frames give a result between separate processes, and how soon: `delivery.py DATA`.

It plays clips/one_person through our camera node, and from a reliable publisher with stock Fast DDS
settings.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import rclpy
from footage import one_person
from processes import running, spin, start_ros
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.messages import nanoseconds
from fer_ros.core.types import Pixels
from fer_ros.ros.conversions import to_time
from fer_ros.ros.image_messages import to_image

Times = dict[int, float]  # The wall clock's seconds, by stamp.


def publication_times(probe: Node, kind: type, topic: str) -> Times:
    """Fills with the middleware's own record of when each message was published."""
    times: Times = {}

    def note(message: CameraInfo | msg.ExpressionArray, info: dict[str, int]) -> None:
        times.setdefault(nanoseconds(message.header), info["source_timestamp"] / 1e9)

    probe.create_subscription(kind, topic, note, 1000)
    return times


def camera_node(probe: Node, frames: list[Pixels], size: tuple[int, int], fps: int) -> Times:
    # CameraInfo goes out just before its image, so it marks the time without a second reader.
    sent = publication_times(probe, CameraInfo, topics.COLOUR_INFO)
    with TemporaryDirectory() as folder:
        writer = cv2.VideoWriter(f"{folder}/clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
        margin = round(480 * size[0] / size[1]) - 640
        for frame in frames:
            wide = cv2.copyMakeBorder(frame, 0, 0, 0, margin, cv2.BORDER_REFLECT)
            writer.write(cv2.resize(wide, size))
        writer.release()
        with running("camera", probe, f"source:={folder}/clip.mp4", "listeners:=2") as camera:
            while camera.poll() is None:
                spin(probe, 0.2)
    return sent


def stock_publisher(probe: Node, frames: list[Pixels], _: tuple[int, int], fps: int) -> Times:
    publisher = probe.create_publisher(Image, topics.COLOUR_IMAGE, 10)
    while not publisher.get_subscription_count():
        spin(probe, 0.2)
    spin(probe, 3)
    sent, start = {}, time.monotonic()
    for index, frame in enumerate(frames):
        image = to_image(frame, Header(stamp=to_time(index * 10**9 // fps)))
        spin(probe, start + index / fps - time.monotonic())
        sent[nanoseconds(image.header)] = time.time()
        publisher.publish(image)
    spin(probe, 1)
    return sent


def main(data: Path) -> None:
    frames = [frame for clip in one_person(data) for frame in clip]
    start_ros()
    cases = [
        (camera_node, (640, 480), 30),
        (camera_node, (1280, 720), 30),
        (stock_publisher, (640, 480), 30),
        (camera_node, (640, 480), 120),
        (camera_node, (1280, 720), 120),
    ]
    for number, (play, size, fps) in enumerate(cases):
        probe = rclpy.create_node("probe", namespace=f"/delivery_{os.getpid()}_{number}")
        answered = publication_times(probe, msg.ExpressionArray, topics.EXPRESSIONS)
        played = frames * (fps // 30)
        with running("perception", probe), running("interaction", probe):
            sent = play(probe, played, size, fps)
        probe.destroy_node()
        delays = [
            1000 * (answered[stamp] - sent[stamp]) for stamp in sorted(answered.keys() & sent)
        ]
        first, *_, last = (np.percentile(part, 95) for part in np.array_split(delays, 4))
        print(
            f"{play.__name__} {size[0]}x{size[1]} at {fps} Hz: {len(answered)} of {len(played)} "
            f"({len(answered) / len(played):.1%}); ms p50 {np.median(delays):.1f}, "
            f"p95 {np.percentile(delays, 95):.1f}, max {max(delays):.0f}; "
            f"p95 of the first and last quarter {first:.1f}, {last:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
