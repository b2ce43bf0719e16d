"""Subscriptions that suit whoever publishes, and follow as publishers come and go."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from fer_ros.ros.health import MessageInfo


class Choice(NamedTuple):
    kind: type
    topic: str
    depth: int


class _Gate(MutuallyExclusiveCallbackGroup):
    def __init__(self, is_open: Callable[[], bool]) -> None:
        super().__init__()
        self._is_open = is_open

    def can_execute(self, entity: object) -> bool:
        return self._is_open() and bool(super().can_execute(entity))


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
        self._subscription: Subscription = None
        self._gate: _Gate | None = None
        self._held: tuple[type, str, dict[str, object]] | None = None

    @property
    def topic(self) -> str:
        return str(self._node.resolve_topic_name(self._name))

    def held_back(self, unless: Callable[[], bool] = lambda: False) -> "MatchingSubscription":
        """Let messages wait for `catch_up`. Waking the executor costs more than most callbacks."""
        self._gate = _Gate(unless)
        return self

    def catch_up(self) -> None:
        for message, _ in self._take_waiting() if self._subscription else ():
            self._callback(message)

    def rematch(self) -> None:
        """Subscribe, subscribe afresh or let go, as things now stand."""
        if not self._wanted():
            self.close()
            return
        kind, name, depth = self._choose()
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(name))
        policies = self._policies([each.qos_profile for each in publishers])
        if self._held != (kind, name, policies):
            self.close()
            self._held = (kind, name, policies)
            self._subscription = self._node.create_subscription(
                kind,
                name,
                self._callback,
                QoSProfile(depth=depth, **policies),
                callback_group=self._gate,
                # rclpy would warn of a mismatch that the next rematch mends.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._held = None

    def _choose(self) -> Choice:
        return Choice(self._kind, self._name, self._depth)

    def _policies(self, offers: list[QoSProfile]) -> dict[str, object]:
        lossy = any(each.reliability == ReliabilityPolicy.BEST_EFFORT for each in offers)
        return {
            "reliability": ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        }

    def _take_waiting(self) -> list[tuple[object, MessageInfo]]:
        """Empty the queue, from which the executor takes only one message at a time."""
        subscription = self._subscription
        with subscription.handle:
            take = partial(subscription.handle.take_message, subscription.msg_type, False)
            return list(islice(iter(take, None), subscription.qos_profile.depth))


class StateSubscription(MatchingSubscription):
    """Also gets the value that was sent before it subscribed, if the publishers latch it."""

    def _policies(self, offers: list[QoSProfile]) -> dict[str, object]:
        policies = super()._policies(offers)
        if {each.durability for each in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}:
            policies["durability"] = DurabilityPolicy.TRANSIENT_LOCAL
        return policies


class LatchedSubscription(MatchingSubscription):
    """For a topic that is latched by convention, whoever else publishes on it."""

    def _policies(self, offers: list[QoSProfile]) -> dict[str, object]:
        return {"durability": DurabilityPolicy.TRANSIENT_LOCAL}
