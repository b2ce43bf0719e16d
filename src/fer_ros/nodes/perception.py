"""The perception node: images in, faces and expressions out."""

from typing import Any

import cv2
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.core.images import decode_raw
from fer_ros.nodes import conversions
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.settings import PerceptionSettings
from fer_ros.perception.drawing import annotate
from fer_ros.perception.pipeline import Pipeline
from fer_ros.perception.settings import PipelineSettings


class PerceptionNode(ManagedNode[PerceptionSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("perception", PerceptionSettings, **options)
        self._last_header = Header()

    def load(self, settings: PerceptionSettings) -> None:
        if self.configured:
            self._pipeline.configure(settings)
        else:
            self._pipeline: Pipeline = Pipeline(**settings.values_of(PipelineSettings))
        cv2.setNumThreads(settings.threads)

    def unload(self) -> None:
        del self._pipeline

    def advertise(self) -> None:
        self._faces = self.publisher(msg.FaceArray, topics.FACES)
        self._events = self.publisher(msg.ExpressionEvent, topics.EVENTS)
        self._annotated = self.publisher(Image, topics.ANNOTATED_IMAGE, 1)
        self._expressions = self.publisher(msg.ExpressionArray, topics.EXPRESSIONS)

    def start(self) -> None:
        # With a depth of 1, a frame that arrives while we work replaces the one that waits.
        self.subscribe(Image, topics.COLOUR_IMAGE, self._on_image, depth=1)

    def stop(self) -> None:
        self._pipeline.reset()
        self._publish_events(self._last_header)

    def _on_image(self, image: Image) -> None:
        try:
            bgr = decode_raw(image)
        except InputError as error:
            self.get_logger().warning(f"skipped an image: {error}", throttle_duration_sec=5)
            return
        header = self._last_header = image.header
        faces = self._pipeline.process(bgr, conversions.seconds(header))
        expressions = [conversions.to_expression(face) for face in faces]
        self._publish_events(header)
        self._faces.publish(msg.FaceArray(header=header, faces=[each.face for each in expressions]))
        self._expressions.publish(msg.ExpressionArray(header=header, expressions=expressions))
        if self._annotated.get_subscription_count():
            self._annotated.publish(conversions.to_image(annotate(bgr, faces), header))

    def _publish_events(self, header: Header) -> None:
        for event in self._pipeline.events:
            self._events.publish(conversions.to_event(event, header))
