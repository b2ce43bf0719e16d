"""Subscriptions that suit whoever publishes, and follow as publishers come and go."""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from fer_ros.core import topics

_IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}


class MatchingSubscription:
    """Reliable while every publisher is, and best effort otherwise. Held while it is `wanted`.

    Best effort alone would connect to anyone, but stock Fast DDS then loses most large images.
    Reliable alone never connects to a best-effort camera.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[..., None],
        depth: int = 1,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        self._node = node
        self._kind, self._name, self._callback = kind, topic, callback
        self._depth, self._wanted = depth, wanted
        self._subscription: Any = None
        self._held: tuple[type, str, ReliabilityPolicy] | None = None

    @property
    def topic(self) -> str:
        return str(self._node.resolve_topic_name(self._name))

    def rematch(self) -> None:
        """Subscribe, subscribe afresh or let go, as things now stand."""
        if not self._wanted():
            self.close()
            return
        kind, name = self._choose()
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(name))
        reliability = ReliabilityPolicy.RELIABLE
        if any(
            each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers
        ):
            reliability = ReliabilityPolicy.BEST_EFFORT
        if self._held != (kind, name, reliability):
            self.close()
            self._held = (kind, name, reliability)
            self._subscription = self._node.create_subscription(
                kind,
                name,
                self._callback,
                QoSProfile(depth=self._depth, reliability=reliability),
                # rclpy would warn of a mismatch that the next rematch mends.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._held = None

    def _choose(self) -> tuple[type, str]:
        return self._kind, self._name


class ImageSubscription(MatchingSubscription):
    """The colour images, raw or compressed. Only the newest one waits."""

    def __init__(
        self,
        node: Node,
        callback: Callable[..., None],
        transport: Callable[[], str],
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(node, Image, topics.COLOUR_IMAGE, callback, 1, wanted)
        self._transport = transport

    def published_topics(self) -> list[str]:
        """Every image topic that someone publishes, but for our own annotated frames."""
        return sorted(
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if _IMAGE_TYPES.keys() & kinds
            and self._node.count_publishers(name)
            and not name.endswith(topics.ANNOTATED_IMAGE)
        )

    def _choose(self) -> tuple[type, str]:
        offered, twin = self._offered(self.topic), self.topic + topics.COMPRESSED_SUFFIX
        if offered == {CompressedImage} or self.topic.endswith(topics.COMPRESSED_SUFFIX):
            return CompressedImage, self._name
        transport = self._transport()
        if transport == "compressed" or (
            transport == "auto" and not offered and self._offered(twin)
        ):
            return CompressedImage, twin
        return Image, self._name

    def _offered(self, topic: str) -> set[type | None]:
        publishers = self._node.get_publishers_info_by_topic(topic)
        return {_IMAGE_TYPES.get(publisher.topic_type) for publisher in publishers}


def camera_info_topic(node: Node) -> str:
    """Beside the image topic, wherever that is remapped, unless it is remapped itself."""
    name = topics.COLOUR_INFO
    if node.resolve_topic_name(name) != node.resolve_topic_name(name, only_expand=True):
        return name
    return topics.info_beside(node.resolve_topic_name(topics.COLOUR_IMAGE))
