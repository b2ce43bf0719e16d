"""CPU time per frame of our pipeline and its peers, on the same clips at 30 Hz."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import contenders
import footage
import numpy as np
from contenders import CONTENDERS, OURS, Contender
from footage import FPS, Clip
from matplotlib.figure import Figure
from metering import markdown
from pacing import paced

from fer_ros.core.types import Pixels

SIZES = {"480p": (640, 480), "1080p": (1920, 1080)}
PEER = "BlazeFace"
MEDIAPIPE = PEER, "Face mesh"
DETECTORS = PEER, "libfacedetection"
HEADLINE = "1", "480p"
PHASES = 8  # A newcomer arrives at so many moments of a scan.


@dataclass
class Result:
    milliseconds: list[float] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)

    def add(self, frames: list[tuple[float, int]]) -> None:
        self.milliseconds += [milliseconds for milliseconds, _ in frames]
        self.counts += [count for _, count in frames]

    @property
    def mean(self) -> float:
        return float(np.mean(self.milliseconds))


@contextmanager
def mediapipe() -> Iterator[Callable[[str, Clip], list[tuple[float, int]]]]:
    """Plays a clip to one of MediaPipe's models, in the Python that FER_ROS_MEDIAPIPE names."""
    line = [os.environ.get("FER_ROS_MEDIAPIPE", ""), Path(__file__).with_name("mediapipe_peer.py")]
    if not line[0]:
        sys.exit("set FER_ROS_MEDIAPIPE to the Python of an environment with mediapipe==0.10.21")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with TemporaryDirectory() as folder, subprocess.Popen(line, text=True, **pipes) as process:

        def play(name: str, clip: Clip) -> list[tuple[float, int]]:
            np.save(f"{folder}/clip.npy", clip)
            print(name, f"{folder}/clip.npy", file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield play


def pick_up(contender: Contender, empty: Pixels, clip: Clip) -> float:
    """The longest wait in ms, over the phases, from a face's first frame to its first result."""
    waits = []
    for phase in range(PHASES):
        contender.reset()
        for stamp in (0, 1 + phase / FPS):
            contender.faces(contender.prepare(empty), stamp)
        for late, frame in enumerate(clip[phase:]):
            prepared, started = contender.prepare(frame), time.process_time()
            if contender.faces(prepared, 1 + (phase + 1 + late) / FPS):
                waits.append(1000 * (late / FPS + time.process_time() - started))
                break
        else:
            return np.inf
    return max(waits)


def start_up(name: str, frame: Pixels) -> tuple[float, float]:
    """A new process's peak MB, and its seconds until the first result."""
    with TemporaryDirectory() as folder:
        np.save(f"{folder}/frame.npy", frame)
        line = [sys.executable, contenders.__file__, name, f"{folder}/frame.npy"]
        started = time.monotonic()
        with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
            return float(process.stdout.readline()), time.monotonic() - started


def scenes(data: Path, length: int) -> Iterator[tuple[str, str, list[Clip]]]:
    def in_seconds(frames: Clip) -> list[Clip]:
        return [frames[at : at + 2 * FPS] for at in range(0, len(frames), 2 * FPS)]

    desk = footage.at_a_desk(data, length)
    yield *HEADLINE, in_seconds(desk)
    yield "1, camera moving", "480p", in_seconds(footage.panning(desk))
    clips, short = footage.one_person(data), length // 3
    one = [frame for clip in clips for frame in clip][:length]
    yield "1, signing", "480p", in_seconds(one)
    yield "1, signing, camera moving", "480p", in_seconds(footage.panning(one))
    for faces, size, clip in (
        ("0", "480p", footage.no_face(data, short)),
        ("16", "480p", footage.crowd(clips, 4, length)),
        ("1, signing", "1080p", one[:short]),
    ):
        yield faces, size, in_seconds(list(footage.resized(clip, SIZES[size])))


def measure(playing: dict[str, Contender], clips: list[Clip]) -> dict[str, Result]:
    """The clips follow each other in one stream. Start-up is measured apart."""
    results = {name: Result() for name in (*playing, *MEDIAPIPE)}
    for contender in playing.values():
        contender.faces(contender.prepare(clips[0][0]), 0.0)
        contender.reset()
    with mediapipe() as play:
        for name in MEDIAPIPE:
            play(name, clips[0][:3])
        # In turns, so that a machine whose speed drifts treats all alike.
        for clip in clips:
            for name, each in playing.items():
                results[name].add(paced(each.faces, each.prepare, clip, len(results[name].counts)))
            for name in MEDIAPIPE:
                results[name].add(play(name, clip))
    return results


def plot(results: dict[str, Result], file: Path) -> None:
    names = sorted(results, key=lambda name: -results[name].mean)
    figure = Figure((7, 2.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    labels = [f"{name}, detection alone" if name in DETECTORS else name for name in names]
    colours = ["#2a7de1" if name.startswith(OURS) else "#aab2bb" for name in names]
    bars = axes.barh(labels, [results[name].mean for name in names], color=colours)
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_xlabel("Mean CPU time per frame in ms: one face, 640×480 at 30 Hz")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--frames", type=int, default=360, help="In most scenes.")
    parser.add_argument("--scenes", type=int, help="Stop after so many.")
    parser.add_argument("--plot", type=Path, help="A picture of the first scene's means.")
    options = parser.parse_args()
    playing = {name: make() for name, make in CONTENDERS.items()}
    header = ["Mean ms", "p50", "p99", "Mean over peer's", "Frames with a face", "Faces found"]
    header = ["", *header, "Pick-up ms", "MB", "Start-up s"]
    nobody = footage.no_face(options.data, 1)
    for faces, size, clips in islice(scenes(options.data, options.frames), options.scenes):
        results, rows = measure(playing, clips), [header]
        (empty,) = footage.resized(nobody, SIZES[size])
        for name, result in results.items():
            times = result.mean, *np.percentile(result.milliseconds, [50, 99])
            row = [name, *(f"{each:.2f}" for each in (*times, result.mean / results[PEER].mean))]
            row += f"{np.mean(np.array(result.counts) > 0):.1%}", f"{np.mean(result.counts):.1f}"
            if name in playing and faces != "0":
                megabytes, seconds = start_up(name, clips[0][0])
                row += (
                    f"{pick_up(playing[name], empty, clips[0]):.0f}",
                    f"{megabytes:.0f}",
                    f"{seconds:.2f}",
                )
            rows.append(row + [""] * (len(header) - len(row)))
        print(f"\nFaces: {faces}, at {size}\n\n{markdown(rows)}", flush=True)
        if options.plot and (faces, size) == HEADLINE:
            plot(results, options.plot)


if __name__ == "__main__":
    main()
