"""How many frames give a result between separate processes, and how soon: `delivery.py DATA`.

It plays clips/one_person at 30 Hz, first through our camera node and then from a publisher with
stock Fast DDS settings.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import rclpy
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.nodes.conversions import nanoseconds, to_image, to_time
from fer_ros.nodes.environment import stay_on_this_machine
from fer_ros.sources.video import Video

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
FPS = 30


@contextmanager
def running(name: str, probe: Node, *parameters: str) -> Iterator[subprocess.Popen[bytes]]:
    line = [sys.executable, f"{SCRIPTS}/{name}_node", "--ros-args"]
    line += ["-r", f"__ns:={probe.get_namespace()}"]
    line += [word for parameter in parameters for word in ("-p", parameter)]
    with subprocess.Popen(line) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def spin(probe: Node, seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        rclpy.spin_once(probe, timeout_sec=left)


def arrivals(probe: Node, kind: type, topic: str) -> dict[int, float]:
    """Fills with each message's time of arrival, by stamp."""
    times: dict[int, float] = {}
    probe.create_subscription(
        kind, topic, lambda each: times.setdefault(nanoseconds(each.header), time.monotonic()), 100
    )
    return times


def from_camera_node(
    probe: Node, frames: list[np.ndarray], size: tuple[int, int]
) -> dict[int, float]:
    # CameraInfo goes out just before its image, so it marks the time without a second reader.
    sent = arrivals(probe, CameraInfo, topics.COLOUR_INFO)
    with TemporaryDirectory() as folder:
        writer = cv2.VideoWriter(f"{folder}/clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), FPS, size)
        margin = round(480 * size[0] / size[1]) - 640
        for frame in frames:
            wide = cv2.copyMakeBorder(frame, 0, 0, 0, margin, cv2.BORDER_REFLECT)
            writer.write(cv2.resize(wide, size))
        writer.release()
        with running("camera", probe, f"source:={folder}/clip.mp4", "listeners:=2") as camera:
            while camera.poll() is None:
                spin(probe, 0.2)
    return sent


def from_stock_publisher(
    probe: Node, frames: list[np.ndarray], _: tuple[int, int]
) -> dict[int, float]:
    publisher = probe.create_publisher(Image, topics.COLOUR_IMAGE, 10)
    while not publisher.get_subscription_count():
        spin(probe, 0.2)
    spin(probe, 3)
    sent, start = {}, time.monotonic()
    for index, frame in enumerate(frames):
        image = to_image(frame, Header(stamp=to_time(index * 10**9 // FPS)))
        spin(probe, start + index / FPS - time.monotonic())
        sent[nanoseconds(image.header)] = time.monotonic()
        publisher.publish(image)
    spin(probe, 1)
    return sent


def main(data: Path) -> None:
    clips = sorted((data / "clips/one_person").iterdir())
    frames = [frame.bgr for clip in clips for frame in Video(clip).frames()]
    stay_on_this_machine()
    # This process stays stock; each node sets our profile for itself.
    del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"], os.environ["FASTDDS_DEFAULT_PROFILES_FILE"]
    # As the launch files set them.
    os.environ.update(MALLOC_MMAP_THRESHOLD_="33554432", MALLOC_TRIM_THRESHOLD_="268435456")
    rclpy.init(args=[])
    cases = [
        (from_camera_node, (640, 480)),
        (from_camera_node, (1280, 720)),
        (from_stock_publisher, (640, 480)),
    ]
    for number, (play, size) in enumerate(cases):
        probe = rclpy.create_node("probe", namespace=f"/delivery_{os.getpid()}_{number}")
        answered = arrivals(probe, msg.ExpressionArray, topics.EXPRESSIONS)
        with running("perception", probe), running("interaction", probe):
            sent = play(probe, frames, size)
        delays = [1000 * (answered[stamp] - sent[stamp]) for stamp in answered.keys() & sent]
        print(
            f"{play.__name__} {size[0]}x{size[1]}: {len(answered)} of {len(frames)} frames "
            f"({len(answered) / len(frames):.1%}), latency p50 {np.median(delays):.1f} ms, "
            f"p95 {np.percentile(delays, 95):.1f} ms"
        )
        probe.destroy_node()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
