"""A subscription that suits whoever publishes."""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy


class MatchingSubscription:
    """Reliable while every publisher is, and best effort otherwise.

    Best effort alone would connect to anyone, but stock Fast DDS then loses most large images.
    Reliable alone never connects to a best-effort camera.
    """

    def __init__(
        self, node: Node, kind: type, topic: str, callback: Callable[[Any], None], depth: int = 1
    ) -> None:
        self._node = node
        self._arguments = (kind, topic, callback)
        self._depth = depth
        self._subscription = self._subscribe(ReliabilityPolicy.RELIABLE)
        self.topic: str = node.resolve_topic_name(topic)
        self.rematch()

    def rematch(self) -> None:
        """Call this now and then, since publishers come and go."""
        offered = {
            publisher.qos_profile.reliability
            for publisher in self._node.get_publishers_info_by_topic(self.topic)
        }
        best_effort = ReliabilityPolicy.BEST_EFFORT
        wanted = best_effort if best_effort in offered else ReliabilityPolicy.RELIABLE
        if offered and wanted != self._subscription.qos_profile.reliability:
            self.close()
            self._subscription = self._subscribe(wanted)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self, reliability: ReliabilityPolicy) -> Any:
        qos = QoSProfile(depth=self._depth, reliability=reliability)
        # rclpy would warn of a mismatch that the next rematch mends.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(*self._arguments, qos, event_callbacks=quiet)
