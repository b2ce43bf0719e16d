"""CPU time per frame of our pipeline and its peers, on one thread and the same clips."""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import contenders
import footage
import numpy as np
from contenders import CONTENDERS, OURS, PEER, Contender
from footage import FPS, Clip
from matplotlib.figure import Figure
from metering import markdown

from fer_ros.core.types import Pixels

SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
HEADLINE = "1", "480p"
PHASES = 8  # A newcomer arrives at so many moments of a scan.


@dataclass
class Result:
    milliseconds: list[float] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)

    def play(self, contender: Contender, clip: Clip) -> None:
        """Clips follow each other as cuts in one stream."""
        for frame in clip:
            prepared, stamp = contender.prepare(frame), len(self.counts) / FPS
            started = time.process_time()
            self.counts.append(contender.faces(prepared, stamp))
            self.milliseconds.append(1000 * (time.process_time() - started))

    @property
    def mean(self) -> float:
        return float(np.mean(self.milliseconds))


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
    clips = footage.one_person(data)
    yield *HEADLINE, clips
    yield "1, camera moving", "480p", [footage.panning(clip) for clip in clips[:5]]
    by_faces = {
        "0": footage.no_face(data, length),
        "1": [frame for clip in clips for frame in clip][:length],
        "4": footage.crowd(clips, 2, length),
        "16": footage.crowd(clips, 4, length),
    }
    for size in SIZES:
        for faces, clip in by_faces.items():
            if (faces, size) != HEADLINE:
                frames = list(footage.resized(clip, SIZES[size]))
                yield faces, size, [frames[at : at + FPS] for at in range(0, length, FPS)]


def measure(playing: dict[str, Contender], clips: list[Clip]) -> dict[str, Result]:
    results = {name: Result() for name in playing}
    for contender in playing.values():
        contender.faces(contender.prepare(clips[0][0]), 0.0)  # Start-up is measured apart.
        contender.reset()
    # In turns, so that a machine whose speed drifts treats all alike.
    for clip in clips:
        for name, contender in playing.items():
            results[name].play(contender, clip)
    return results


def plot(results: dict[str, Result], file: Path) -> None:
    names = sorted(results, key=lambda name: -results[name].mean)
    figure = Figure((7, 2.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    labels = [f"{name}, detection alone" if name == PEER else name for name in names]
    colours = ["#2a7de1" if name.startswith(OURS) else "#aab2bb" for name in names]
    bars = axes.barh(labels, [results[name].mean for name in names], color=colours)
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_xlabel("Mean CPU time per frame in ms: one face, 640×480, one thread")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--frames", type=int, default=90, help="Per scene, but for the first two.")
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
            megabytes, seconds = start_up(name, clips[0][0])
            times = result.mean, *np.percentile(result.milliseconds, [50, 99])
            rows.append(
                [
                    name,
                    *(f"{each:.2f}" for each in times),
                    f"{result.mean / results[PEER].mean:.3f}",
                    f"{np.mean(np.array(result.counts) > 0):.1%}",
                    f"{np.mean(result.counts):.1f}",
                    "" if faces == "0" else f"{pick_up(playing[name], empty, clips[0]):.0f}",
                    f"{megabytes:.0f}",
                    f"{seconds:.2f}",
                ]
            )
        print(f"\nFaces: {faces}, at {size}\n\n{markdown(rows)}", flush=True)
        if options.plot and (faces, size) == HEADLINE:
            plot(results, options.plot)


if __name__ == "__main__":
    main()
