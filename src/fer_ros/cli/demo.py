"""Run the three nodes on a built-in scene, and print what they see and answer."""

import argparse
import os

from fer_ros.nodes.environment import stay_on_this_machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--loop", action="store_true", help="Repeat the scene until Ctrl-C.")


def execute(options: argparse.Namespace) -> None:
    stay_on_this_machine()

    from fer_ros.nodes.running import run_nodes

    # A namespace of its own keeps the demo from speaking through a robot on this machine.
    namespace = f"/demo_{os.getpid()}"
    print(f"Playing two portraits through the nodes in {namespace}", flush=True)
    camera = {"source": "demo", "lock_step": True, "loop": options.loop}
    nodes = {"perception": {}, "interaction": {}, "console": {}, "camera": camera}
    run_nodes(nodes, ["--ros-args", "-r", f"__ns:={namespace}"])
