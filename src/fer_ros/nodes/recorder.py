"""The recorder node: the results, and never an image, into an MCAP rosbag2."""

from functools import partial
from typing import Any

from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.core.files import check_writable, user_path
from fer_ros.core.resources import shared_file
from fer_ros.core.types import nanoseconds
from fer_ros.nodes.health import Health, Meter
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.settings import RecorderSettings

_QUEUE_DEPTH = 1000  # A slow disk must not cost messages.
# `expression` is last, because replay starts once that topic has its listeners.
_RECORDED = {
    topics.FACES: msg.FaceArray,
    topics.EVENTS: msg.ExpressionEvent,
    topics.ATTENTION: msg.Attention,
    topics.RESPONSE: msg.Response,
    topics.EXPRESSIONS: msg.ExpressionArray,
}


def message_types() -> Typestore:
    """The standard messages and ours, for rosbags."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in sorted(shared_file("msg").glob("*.msg")):
        store.register(get_types_from_msg(file.read_text("utf-8"), f"fer_ros/msg/{file.stem}"))
    return store


class RecorderNode(ManagedNode[RecorderSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", RecorderSettings, **options)
        self._writer: Writer | None = None
        self._written = Meter()

    def load(self, settings: RecorderSettings) -> None:
        if self.configured and settings.output == self.settings.output:
            return
        if not settings.output:
            raise InputError("output must name the new bag's folder")
        folder = user_path(settings.output)
        if folder.exists():
            raise InputError(f"cannot record to {folder}: it already exists")
        check_writable(folder)
        self.unload()
        self._folder = folder

    def unload(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None

    def start(self) -> None:
        for topic, kind in _RECORDED.items():
            self.subscribe(kind, topic, partial(self._write, topic), _QUEUE_DEPTH)

    def diagnose(self) -> Health:
        return Health({"output": self._folder, **self._written.report("messages")})

    def _write(self, topic: str, message: Any) -> None:
        try:
            # Opened on the first message, so that a run that fails to start leaves no bag.
            writer = self._writer = self._writer or self._open()
            # Filed under its stamp rather than its arrival, so that a replay repeats exactly.
            stamp_ns = max(nanoseconds(message.header), 0)
            writer.write(self._connections[topic], stamp_ns, serialize_message(message))
            self._written.count()
        except (OSError, WriterError) as error:
            self.failure = InputError(f"cannot record to {self._folder}: {error}")

    def _open(self) -> Writer:
        writer = Writer(self._folder, version=8, storage_plugin=StoragePlugin.MCAP)
        writer.open()
        types = message_types()
        self._connections = {
            topic: writer.add_connection(
                self.resolve_topic_name(topic), f"fer_ros/msg/{kind.__name__}", typestore=types
            )
            for topic, kind in _RECORDED.items()
        }
        return writer
