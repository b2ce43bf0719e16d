"""Timing frames that arrive as a camera delivers them. The pauses let the caches go cold."""

import time
from collections.abc import Callable, Iterable
from typing import Any

FPS = 30


def paced(
    faces: Callable[[Any, float], int], prepare: Callable[[Any], Any], clip: Iterable, first: int
) -> list[tuple[float, int]]:
    """For each frame, the milliseconds of CPU time in all threads, and the number of faces."""
    results, due = [], time.monotonic()
    for index, frame in enumerate(clip, first):
        time.sleep(max(due - time.monotonic(), 0))
        due += 1 / FPS
        prepared, started = prepare(frame), time.process_time()
        count = faces(prepared, index / FPS)
        results.append((1000 * (time.process_time() - started), count))
    return results
