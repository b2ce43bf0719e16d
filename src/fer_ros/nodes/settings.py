"""Each node's parameters. Nothing here imports ROS, so docs and config can derive from it."""

from dataclasses import dataclass

from fer_ros.core.settings import Settings, setting
from fer_ros.interaction.settings import InteractionSettings
from fer_ros.perception.settings import PipelineSettings
from fer_ros.sources.settings import SourceSettings


@dataclass(frozen=True)
class NodeSettings(Settings):
    autostart: bool = setting(
        True, "Configure and activate at start. Turn it off under a lifecycle manager."
    )


@dataclass(frozen=True)
class CameraSettings(NodeSettings, SourceSettings):
    frame_id: str = setting(
        "camera_color_optical_frame", "The images' frame. A bag's images keep their own."
    )
    loop: bool = setting(False, "Start a file again at its end, instead of exiting.")
    rate: float = setting(1.0, "A file's playing speed. 0 is as fast as possible.", (0.0, 100.0))
    lock_step: bool = setting(False, "Hold a file's next frame until the last one has its results.")
    listeners: int = setting(
        0, "Subscribers to `expression` that a file waits for before it starts.", (0, 100)
    )
    publish_clock: bool = setting(False, "Publish a file's stamps on `/clock`.")


@dataclass(frozen=True)
class PerceptionSettings(NodeSettings, PipelineSettings):
    pass


@dataclass(frozen=True)
class InteractionNodeSettings(NodeSettings, InteractionSettings):
    pass


@dataclass(frozen=True)
class RecorderSettings(NodeSettings):
    output: str = setting("", "The new bag's folder. It must not exist.")


NODE_SETTINGS: dict[str, type[NodeSettings]] = {
    "camera": CameraSettings,
    "perception": PerceptionSettings,
    "interaction": InteractionNodeSettings,
    "recorder": RecorderSettings,
}
