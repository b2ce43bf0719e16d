"""The view node: a web page that shows what the other nodes see and do."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.nodes import conversions
from fer_ros.nodes.health import Health, MessageInfo, Meter
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.matching import MatchingSubscription
from fer_ros.nodes.settings import ViewSettings
from fer_ros.view.board import Board
from fer_ros.view.server import Server


class ViewNode(ManagedNode[ViewSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("view", ViewSettings, **options)

    def load(self, settings: ViewSettings) -> None:
        if self.active and self.changing & {"host", "port", "allowed_hosts"}:
            self.stop()
            try:
                self._serve(settings)
            except InputError:
                self._serve(self.settings)
                raise

    def start(self) -> None:
        self._board, self._frames = Board(), Meter()
        self._serve(self.settings)
        # Perception draws only while someone subscribes, so subscribe only while someone looks.
        self.take_input(
            MatchingSubscription(
                self, Image, topics.ANNOTATED_IMAGE, self._on_image, 1, self._board.is_watched
            )
        )
        self.subscribe(msg.Attention, topics.ATTENTION, self._on_attention)
        self.subscribe(msg.Response, topics.RESPONSE, self._on_response)
        self.subscribe(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, 50)
        self.subscribe(msg.ExpressionArray, topics.EXPRESSIONS, self._on_expressions, 1)

    def stop(self) -> None:
        self._server.close()

    def diagnose(self) -> Health:
        values = {"url": self._server.url, "watched": self._board.is_watched()}
        return Health({**self._frames.report("frames"), **values})

    def _serve(self, settings: ViewSettings) -> None:
        self._server = Server(self._board, settings.host, settings.port, settings.allowed_hosts)
        self.get_logger().info(f"live view at {self._server.url}")

    def _on_image(self, image: Image) -> None:
        self._board.show_image(image)

    def _on_expressions(self, results: msg.ExpressionArray, info: MessageInfo) -> None:
        self._board.show_faces([conversions.from_expression(each) for each in results.expressions])
        self._frames.count(info)

    def _on_attention(self, attention: msg.Attention) -> None:
        self._board.show_attention(attention.face_id, attention.polarity, attention.valence)

    def _on_response(self, response: msg.Response) -> None:
        light = response.light
        colour = (light.r, light.g, light.b) if light.a else None
        self._board.show_response(response.speech, response.gesture, colour, response.reason)

    def _on_diagnostics(self, diagnostics: DiagnosticArray) -> None:
        for status in diagnostics.status:
            namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "fer_ros" and namespace == self.get_namespace().rstrip("/"):
                values = {each.key: each.value for each in status.values}
                self._board.show_health(name, ord(status.level), status.message, values)
