"""The interaction node: expressions in, responses out. It commands no motion."""

from typing import Any

from std_msgs.msg import ColorRGBA, Header, String

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.interaction.policy import Policy
from fer_ros.interaction.rules import load_rules
from fer_ros.nodes import conversions
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.settings import InteractionNodeSettings


class InteractionNode(ManagedNode[InteractionNodeSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("interaction", InteractionNodeSettings, **options)

    def load(self, settings: InteractionNodeSettings) -> None:
        self._policy = Policy(load_rules(settings.rules), settings)

    def advertise(self) -> None:
        self._attention = self.publisher(msg.Attention, topics.ATTENTION)
        self._responses = self.publisher(msg.Response, topics.RESPONSE)
        self._speech = self.publisher(String, topics.SPEECH)
        self._light = self.publisher(ColorRGBA, topics.LIGHT)

    def start(self) -> None:
        self.subscribe(msg.ExpressionArray, topics.EXPRESSIONS, self._on_expressions)

    def stop(self) -> None:
        self._policy.reset()

    def _on_expressions(self, message: msg.ExpressionArray) -> None:
        faces = [conversions.from_expression(each) for each in message.expressions]
        if response := self._policy.update(faces, conversions.seconds(message.header)):
            self._respond(conversions.to_response(response, message.header))
        self._publish_attention(message.header)

    def _respond(self, response: msg.Response) -> None:
        self._responses.publish(response)
        if response.speech:
            self._speech.publish(String(data=response.speech))
        if response.light.a:
            self._light.publish(response.light)

    def _publish_attention(self, header: Header) -> None:
        attention = msg.Attention(header=header)
        if person := self._policy.person:
            attention.face_id, attention.polarity = person.face_id, person.polarity
            attention.duration = self._policy.now - person.polarity_since
            attention.valence = person.valence
        self._attention.publish(attention)
