"""The camera node: frames from a device or a file, under realsense2_camera's topic names."""

import time
from contextlib import closing
from threading import Event, Thread
from typing import Any

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.core.types import Frame
from fer_ros.nodes import conversions
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.pacing import Pacer, Receipt
from fer_ros.nodes.rendezvous import Rendezvous
from fer_ros.nodes.settings import CameraSettings
from fer_ros.sources.opening import open_source
from fer_ros.sources.protocol import DeviceUnavailableError, Source

# All in seconds.
_RETRY_PERIOD = 1.0
_POLL_PERIOD = 0.05
_COMPLAINT_PERIOD = 5.0
_RENDEZVOUS_PERIOD = 0.15
_RENDEZVOUS_TIMEOUT = 10.0
_SETTLING = 0.3  # For subscribers that are not ours to connect, or to take their last messages.
_LAST_RESULT_TIMEOUT = 2.0

_RESULTS = {topics.ATTENTION: msg.Attention, topics.EXPRESSIONS: msg.ExpressionArray}


class CameraNode(ManagedNode[CameraSettings]):
    """Reads on a thread of its own, since devices block, so that its services keep answering."""

    def __init__(self, **options: Any) -> None:
        super().__init__("camera", CameraSettings, **options)
        self._receipts = {topic: Receipt() for topic in _RESULTS}
        self._listening = False
        self._rendezvous = Rendezvous(self)
        self._listeners_present = Event()
        self._stopping = Event()

    def load(self, settings: CameraSettings) -> None:
        source = open_source(settings)
        if not source.live:
            with closing(source.frames()) as frames:  # A file that cannot start fails here.
                if next(frames, None) is None:
                    raise InputError(f"{settings.source} holds no frames")
        if self.active:
            self._stop_reading()
        self._source, self.settings = source, settings
        if self.active:
            self._start_reading()

    def advertise(self) -> None:
        self._images = self.publisher(Image, topics.COLOUR_IMAGE, 2)
        self._infos = self.publisher(CameraInfo, topics.COLOUR_INFO)
        self._clock_publisher = None

    def start(self) -> None:
        self._listening = False
        self._start_reading()

    def stop(self) -> None:
        self._stop_reading()

    def _start_reading(self) -> None:
        if not self._source.live and not self._listening:
            self._listening = True
            for topic, kind in _RESULTS.items():
                self._listen(kind, topic)
            self.every(_RENDEZVOUS_PERIOD, self._meet)
        if self.settings.publish_clock and not self._clock_publisher:
            self._clock_publisher = self.publisher(Clock, "/clock")
            self._clock_publisher.on_activate(None)
        self._listeners_present.clear()
        self._rendezvous.reset()
        self._stopping.clear()
        self._reader = Thread(target=self._read, args=[self._source], name="camera", daemon=True)
        self._reader.start()

    def _stop_reading(self) -> None:
        self._stopping.set()
        self._reader.join()

    def _listen(self, kind: type, topic: str) -> None:
        note = self._receipts[topic].note
        self.subscribe(kind, topic, lambda result: note(conversions.nanoseconds(result.header)))

    def _meet(self) -> None:
        if self._listeners_present.is_set() and not self._rendezvous.agreed.is_set():
            self._rendezvous.poll()

    def _read(self, source: Source) -> None:
        try:
            if source.live:
                self._stream(source)
            else:
                self._play(source)
        except Exception as error:
            self.failure = error

    def _stream(self, camera: Source) -> None:
        while not self._stopping.is_set():
            try:
                with closing(camera.frames()) as frames:
                    for count, frame in enumerate(frames):
                        if self._stopping.is_set():
                            return
                        if count == 0:
                            self.get_logger().info(f"streaming from {self.settings.source}")
                        self._publish(frame, self.get_clock().now().nanoseconds)
            except DeviceUnavailableError as error:
                self._complain(f"{error}; trying again")
                self._stopping.wait(_RETRY_PERIOD)

    def _play(self, file: Source) -> None:
        self._wait_for_listeners()
        pacer = Pacer(self.settings.rate, file.fps, self._stopping)
        while True:
            with closing(file.frames()) as frames:
                for frame in frames:
                    pacer.wait_for(frame.stamp_ns)
                    if self._stopping.is_set():
                        return
                    self._send(frame)
            if not self.settings.loop:
                break
        self._wait_for_results(_LAST_RESULT_TIMEOUT)
        self.finished = not self._stopping.wait(_SETTLING)

    def _send(self, frame: Frame) -> None:
        for receipt in self._receipts.values():
            receipt.expect(frame.stamp_ns)
        if self.settings.publish_clock and self._clock_publisher:
            self._clock_publisher.publish(Clock(clock=conversions.to_time(frame.stamp_ns)))
        self._publish(frame, frame.stamp_ns)
        while self.settings.lock_step and not self._wait_for_results(_COMPLAINT_PERIOD):
            self._complain("lock step: still waiting for the last frame's results")

    def _publish(self, frame: Frame, stamp_ns: int) -> None:
        frame_id = frame.frame_id or self.settings.frame_id
        header = Header(stamp=conversions.to_time(stamp_ns), frame_id=frame_id)
        self._infos.publish(conversions.to_camera_info(frame, header))
        self._images.publish(conversions.to_image(frame.bgr, header))

    def _wait_for_listeners(self) -> None:
        """A file plays once, so its first frames must not go out before anyone can hear them."""
        started = time.monotonic()
        while (missing := self._missing_listener()) and not self._stopping.wait(_POLL_PERIOD):
            if time.monotonic() - started > _COMPLAINT_PERIOD:
                self._complain(f"waiting for {missing}")
        self._listeners_present.set()
        deadline = time.monotonic() + _RENDEZVOUS_TIMEOUT
        while not self._rendezvous.agreed.wait(_POLL_PERIOD) and not self._stopping.is_set():
            if time.monotonic() > deadline:
                self._rendezvous.agreed.set()  # Ends the polling.
                self._complain("the nodes disagree on who listens; first results may be missed")
        self._stopping.wait(_SETTLING)

    def _missing_listener(self) -> str:
        results = self.resolve_topic_name(topics.EXPRESSIONS)
        if not self._images.get_subscription_count():
            return f"a subscriber to {self._images.topic_name}"
        if self.settings.lock_step and not self.count_publishers(results):
            return f"a publisher of {results}"
        if self.count_subscribers(results) - 1 < self.settings.listeners:  # One is this node.
            return f"{self.settings.listeners} subscriber(s) to {results}"
        return ""

    def _wait_for_results(self, timeout: float) -> bool:
        """Wait for each result topic that someone publishes. False if the time ran out."""
        deadline = time.monotonic() + timeout
        for topic, receipt in self._receipts.items():
            needed = self.settings.lock_step and topic == topics.EXPRESSIONS
            while needed or self.count_publishers(self.resolve_topic_name(topic)):
                if receipt.arrived.wait(_POLL_PERIOD) or self._stopping.is_set():
                    break
                if time.monotonic() > deadline:
                    return False
        return True

    def _complain(self, text: str) -> None:
        self.get_logger().warning(text, throttle_duration_sec=_COMPLAINT_PERIOD)
