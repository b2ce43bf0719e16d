"""What the three nodes take, from a RealSense recording with depth: `robot_cost.py DATA`."""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import footage
import numpy as np
import pyrealsense2
import rclpy
from node_cost import cpu_seconds
from pacing import FPS, paced
from processes import running, spin, start_ros

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.sources.realsense import RealSenseRecording

sys.path.append(str(Path(__file__).resolve().parents[1] / "test/support"))
from software_camera import record

SECONDS, FRAMES = 15, 240


def proportional_megabytes(process: int) -> float:
    """Pages that several processes share are divided among them."""
    rollup = Path(f"/proc/{process}/smaps_rollup").read_text()
    return int(rollup.partition("Pss:")[2].split()[0]) * 1024 / 1e6


def measure(recording: Path) -> str:
    probe = rclpy.create_node("probe", namespace=f"/robot_{os.getpid()}_{recording.stem}")
    placed: list[bool] = []
    probe.create_subscription(
        msg.Attention, topics.ATTENTION, lambda each: placed.append(each.face.position_valid), 100
    )
    nodes = {"camera": (f"source:={recording}", "loop:=true"), "perception": (), "interaction": ()}
    with ExitStack() as stack:
        started = {name: stack.enter_context(running(name, probe, *nodes[name])) for name in nodes}
        pids = {name: process.pid for name, process in started.items()}
        while len(placed) < 30:
            spin(probe, 0.1)
            if any(process.poll() for process in started.values()):
                sys.exit("a node has failed")
        placed.clear()
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        spin(probe, SECONDS)
        shares = {name: (cpu_seconds(pid) - before[name]) / SECONDS for name, pid in pids.items()}
        sizes = {name: proportional_megabytes(pid) for name, pid in pids.items()}
    probe.destroy_node()
    parts = ", ".join(f"{name} {shares[name]:.1%} and {sizes[name]:.0f} MB" for name in nodes)
    return (
        f"{sum(shares.values()):.1%} of a core and {sum(sizes.values()):.0f} MB ({parts}), for "
        f"{len(placed) / SECONDS:.1f} results a second, {np.mean(placed):.0%} with a position"
    )


def decoding(recording: Path) -> float:
    """The share of a core that librealsense takes to play it, which a live camera does not."""
    source, started = RealSenseRecording(recording), time.process_time()
    frames = paced(lambda _frame, _stamp: 0, lambda frame: frame, source.frames(), 0)
    return (time.process_time() - started) / (len(frames) / FPS)


def main(data: Path) -> None:
    scenes = {
        "one_face": [frame for clip in footage.one_person(data) for frame in clip][:FRAMES],
        "empty_room": footage.no_face(data, 1) * FRAMES,
    }
    start_ros(our_profile=True)
    for name, frames in scenes.items():
        with TemporaryDirectory() as folder:
            file = record(
                pyrealsense2, Path(folder, f"{name}.db3"), frames, np.full((480, 640), 1500)
            )
            print(f"{name}: {measure(file)}; decoding alone {decoding(file):.1%}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
