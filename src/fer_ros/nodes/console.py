"""A node that prints what the others see and answer."""

import math

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.types import Event
from fer_ros.ros.conversions import from_expression, from_response, seconds
from fer_ros.ros.lifecycle import ManagedNode
from fer_ros.ros.settings import NodeSettings


class ConsoleNode(ManagedNode[NodeSettings]):
    default_name, settings_type = "console", NodeSettings

    def start(self) -> None:
        self._origin = math.inf
        self.subscribe(msg.ExpressionEvent, topics.EVENTS, self._on_event, 100)
        self.subscribe(msg.ExpressionEvent, topics.VISITS, self._on_event, 100)
        self.subscribe(msg.Response, topics.RESPONSE, self._on_response)

    def _on_event(self, message: msg.ExpressionEvent) -> None:
        event = Event(message.kind, from_expression(message.expression))
        self._print(seconds(message.header), event.describe())

    def _on_response(self, message: msg.Response) -> None:
        self._print(seconds(message.header), from_response(message).describe())

    def _print(self, stamp: float, text: str) -> None:
        self._origin = min(self._origin, stamp)
        print(f"{stamp - self._origin:6.2f} s  {text}", flush=True)
