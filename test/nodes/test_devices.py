"""Cameras that stall, vanish, lag or give less than they were asked for."""

import time

import cv2
import numpy as np
import pytest
from scenes import smile
from sensor_msgs.msg import Image
from software_camera import record

from fer_ros.core import topics
from fer_ros.core.messages import nanoseconds
from fer_ros.nodes import camera
from fer_ros.ros.health import Meter
from fer_ros.sources.capture_clock import CaptureClock

DEPTH = np.full((480, 640), 1000)
MILLISECOND = 10**6


@pytest.fixture
def plug(graph, rs, tmp_path, monkeypatch):
    """Hosts a camera node, whose one live RealSense is the given recording."""
    from fer_ros.sources.realsense import RealSenseCamera

    context, devices = rs.context(), []
    monkeypatch.setattr(camera, "open_source", lambda settings: RealSenseCamera(settings, context))

    def plug_in(frames, depths):
        file = str(record(rs, tmp_path / "device.db3", frames, depths))
        images = graph.collect(Image, topics.COLOUR_IMAGE)
        graph.host(camera.CameraNode)
        graph.linger(0.5)
        devices.append(context.load_device(file))
        return images, lambda: context.unload_device(file)

    return plug_in


def shade(index):
    return np.full((480, 640, 3), index, np.uint8)


def test_stalled_colour_is_not_sent_as_live_while_depth_goes_on(graph, plug):
    images, _ = plug([*map(shade, range(15)), *[None] * 75], DEPTH)
    graph.until(lambda: images)
    graph.until(lambda: "stopped sending" in graph.health("camera").message)
    shades = [each.data[0] for each in images]
    assert len(shades) > 5
    assert shades == sorted(set(shades))


def test_stalled_depth_is_not_sent_as_live(graph, plug):
    depths = graph.collect(Image, topics.UNALIGNED_DEPTH)
    images, _ = plug(list(map(shade, range(45))), [DEPTH] * 10 + [None] * 35)
    graph.until(lambda: images and images[-1].data[0] > 40)
    assert 0 < len(depths) <= 10 + 8


def test_stamps_are_times_of_capture_however_late_a_frame_is_sent(graph, plug, monkeypatch):
    publish, random = camera.CameraNode._publish, np.random.default_rng(0)

    def slowly(*arguments):
        publish(*arguments)
        time.sleep(random.uniform(0, 0.06))

    monkeypatch.setattr(camera.CameraNode, "_publish", slowly)
    images, _ = plug(list(map(shade, range(60))), None)
    graph.until(lambda: images and images[-1].data[0] > 55)
    starts = [nanoseconds(each.header) / 1e9 - each.data[0] / 30 for each in images[-15:]]
    assert np.median(np.abs(np.diff(starts))) < 0.001
    assert 0 < time.time() - nanoseconds(images[-1].header) / 1e9 < 10


def test_an_unplugged_camera_is_named_and_not_waited_for(graph, plug, rs, monkeypatch):
    def blocking(*_):
        raise AssertionError("with no device, a pipeline's own waiting blocks for 15 s")

    monkeypatch.setattr(rs.pipeline, "try_wait_for_frames", blocking)
    images, unplug = plug([smile()] * 20, None)
    graph.until(lambda: images)
    unplug()
    graph.until(lambda: "no RealSense is connected" in graph.health("camera").message)
    assert graph.health("camera").level == "ERROR"


class Usb2Webcam:
    """In place of the hardware: raw frames are slow above 640×480, and nothing is above 720p."""

    def __init__(self, *_):
        self.asked = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV")}
        self.isOpened, self.release, self.set = lambda: True, lambda: None, self.asked.__setitem__

    def get(self, name):
        raw = self.asked[cv2.CAP_PROP_FOURCC] != cv2.VideoWriter.fourcc(*"MJPG")
        return {
            cv2.CAP_PROP_FRAME_WIDTH: min(self.asked[cv2.CAP_PROP_FRAME_WIDTH], 1280),
            cv2.CAP_PROP_FRAME_HEIGHT: min(self.asked[cv2.CAP_PROP_FRAME_HEIGHT], 720),
            cv2.CAP_PROP_FPS: 10 if raw and self.asked[cv2.CAP_PROP_FRAME_WIDTH] > 640 else 30,
            cv2.CAP_PROP_POS_MSEC: 1000 * time.monotonic() - 400,
        }.get(name) or self.asked[name]

    def read(self):
        time.sleep(0.01)
        return True, np.zeros((8, 8, 3), np.uint8)


def test_a_webcam_gets_mjpg_where_needed_and_reports_its_mode(graph, monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", Usb2Webcam)
    images = graph.collect(Image, topics.COLOUR_IMAGE, 1)
    graph.host(camera.CameraNode)
    for size, mode, message in [
        ((640, 480), "640x480@30 YUYV", "ok"),
        ((1280, 720), "1280x720@30 MJPG", "ok"),
        ((1920, 1080), "1280x720@30 MJPG", "/dev/null gives 1280x720@30 MJPG, not 1920x1080@30"),
    ]:
        for setting in ({"source": "/dev/null"}, {"width": size[0]}, {"height": size[1]}):
            assert graph.set("camera", **setting).successful

        def reported(expected=(mode, message)):
            return (
                graph.health("camera").values["mode"],
                graph.health("camera").message,
            ) == expected

        graph.until(reported)
    assert time.time() - nanoseconds(images[-1].header) / 1e9 >= 0.4


def test_a_devices_own_clock_is_followed_through_delays_drift_and_a_reset():
    clock, random, errors = CaptureClock(), np.random.default_rng(0), []
    for index in range(20_000):
        taken = 1_700_000_000 * 10**9 + index * 33 * MILLISECOND
        device = round(index % 12_000 * 33 * MILLISECOND * (1 - 1e-4))
        errors.append(
            clock.system_time(device, taken + round(random.exponential(20 * MILLISECOND))) - taken
        )
    assert 0 <= min(errors) <= np.percentile(errors, 99) < 4 * MILLISECOND
    assert CaptureClock().system_time(taken, taken + 80 * MILLISECOND) == taken


def test_skipped_frames_are_unknown_where_the_middleware_numbers_nothing():
    meter = Meter()
    meter.count({"source_timestamp": time.time_ns(), "publication_sequence_number": None})
    assert meter.health("frames").values["skipped"] == "unknown"
