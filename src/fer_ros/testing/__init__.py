"""Replay tests for a robot's behaviour. They need no ROS."""

from fer_ros.interaction.policy import Status
from fer_ros.interaction.response import Response
from fer_ros.testing.recordings import write_bag
from fer_ros.testing.replaying import replay
from fer_ros.testing.results import AttentionResult, FrameResult, Run, StampedEvent

__all__ = [
    "AttentionResult",
    "FrameResult",
    "Response",
    "Run",
    "StampedEvent",
    "Status",
    "replay",
    "write_bag",
]
