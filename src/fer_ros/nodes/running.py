"""Spinning nodes in this process until one ends, one fails or the user interrupts."""

import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from importlib import import_module
from threading import Event
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from fer_ros.core.errors import InputError
from fer_ros.nodes.environment import use_image_profile
from fer_ros.nodes.managed import ManagedNode

_WAKE_PERIOD = 0.1


def run_nodes(nodes: Mapping[str, Mapping[str, Any]], arguments: Sequence[str] = ()) -> None:
    """Run the named nodes, each with parameters that override those in the ROS `arguments`."""
    use_image_profile()
    # rclpy's own handlers would end the context under the nodes, before they have shut down.
    interrupted = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    set_logger_level("rcl", LoggingSeverity.FATAL)  # It would log what we are about to raise.
    try:
        rclpy.init(args=["fer_ros", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"bad ROS arguments: {error}") from error
    set_logger_level("rcl", LoggingSeverity.UNSET)

    with ExitStack() as cleanup:
        cleanup.callback(rclpy.shutdown)
        executor = SingleThreadedExecutor()
        running = []
        for name, parameters in nodes.items():
            running.append(_create(name, parameters))
            cleanup.callback(running[-1].destroy_node)
            executor.add_node(running[-1])
        for node in running:
            if node.settings.autostart:
                node.bring_up()
        while not interrupted.is_set() and not any(node.finished for node in running):
            executor.spin_once(_WAKE_PERIOD)
            for node in running:
                if node.failure:
                    raise node.failure


def _create(name: str, parameters: Mapping[str, Any]) -> ManagedNode[Any]:
    # Imported by name, so that a camera's process does not load the networks' libraries.
    kind = getattr(import_module(f"fer_ros.nodes.{name}"), name.title().replace("_", "") + "Node")
    overrides = [Parameter(key, value=value) for key, value in parameters.items()]
    try:
        node: ManagedNode[Any] = kind(parameter_overrides=overrides)
    except InvalidNamespaceException as error:
        raise InputError(str(error)) from error
    return node
