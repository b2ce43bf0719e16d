"""A node that prints what the others see and answer."""

from typing import Any

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.nodes.conversions import seconds
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.settings import NodeSettings


class ConsoleNode(ManagedNode[NodeSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("console", NodeSettings, **options)
        self._origin: float | None = None

    def start(self) -> None:
        self.subscribe(msg.ExpressionEvent, topics.EVENTS, self._on_event, 100)
        self.subscribe(msg.Response, topics.RESPONSE, self._on_response)

    def _on_event(self, event: msg.ExpressionEvent) -> None:
        expression = event.expression
        text = f"face {expression.face.id} {event.kind}"
        if event.kind != event.LEFT:
            text += f": {expression.label} {expression.confidence:.0%} ({expression.polarity})"
        self._print(event, text)

    def _on_response(self, response: msg.Response) -> None:
        parts = [f'says "{response.speech}"'] if response.speech else []
        if response.gesture:
            parts.append(f"gesture {response.gesture}")
        if (light := response.light).a:
            channels = (f"{255 * part:.0f}" for part in (light.r, light.g, light.b))
            parts.append(f"light rgb({', '.join(channels)})")
        self._print(response, f"response to face {response.face_id}: {', '.join(parts)}")

    def _print(self, message: Any, text: str) -> None:
        stamp = seconds(message.header)
        self._origin = stamp if self._origin is None else min(self._origin, stamp)
        print(f"{stamp - self._origin:6.2f} s  {text}", flush=True)
