"""Following one publisher where two send on the same topic. rclpy does not say who sent what."""

import math
import time

from rclpy.node import Node
from std_msgs.msg import Header

from fer_ros.core.messages import nanoseconds
from fer_ros.ros.health import Health, MessageInfo

_TAKEOVER = 1.0  # Seconds of silence after which another publisher is followed.


class OneSender:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._stream: tuple[str, object] | None = None
        self._stamp_ns = self._number = 0
        self._heard_at = -math.inf
        self.changed = False  # Whether the last admitted message began another stream.

    def admits(self, topic: str, header: Header, info: MessageInfo, stream: object = None) -> bool:
        """False for a message that does not continue those before it, while there is a rival."""
        number = info.get("publication_sequence_number") or 0  # Not every middleware gives one.
        same = (header.frame_id, stream) == self._stream and not 0 < number <= self._number
        continues = same and nanoseconds(header) >= self._stamp_ns
        recent = time.monotonic() - self._heard_at < _TAKEOVER
        if not continues and recent and self._node.count_publishers(topic) > 1:
            return False
        self.changed = not same
        self._stream, self._stamp_ns = (header.frame_id, stream), nanoseconds(header)
        self._number, self._heard_at = number, time.monotonic()
        return True

    def diagnose(self, topic: str, health: Health) -> Health:
        if (count := self._node.count_publishers(topic)) < 2:
            return health
        return health.warning(f"{count} publishers on {topic}; using only one of them")
