"""The executables for `ros2 run` and the launch files, one node each."""

import sys

from fer_ros.cli.reporting import exit_status


def main(name: str) -> int:
    def run() -> None:
        from fer_ros.nodes.running import run_nodes

        run_nodes({name: {}}, sys.argv[1:])

    return exit_status(f"{name}_node", run)
