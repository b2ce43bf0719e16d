"""Jobs in processes side by side, with their results in order."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from threading import Thread
from typing import TypeVar

from fer_ros.core.errors import InputError
from fer_ros.perception.settings import PipelineSettings

T = TypeVar("T")
R = TypeVar("R")

_MOST_WORKERS = 16  # Each takes about 120 MB.


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def worker_count(settings: PipelineSettings) -> int:
    return usable_cores() // settings.threads if settings.provider == "cpu" else 1


def side_by_side(
    job: Callable[[T], R], items: Iterable[T], workers: int
) -> Generator[R, None, None]:
    # A forked process would inherit the locks of OpenCV's and ONNX Runtime's threads.
    context, others = multiprocessing.get_context("spawn"), multiprocessing.active_children()
    with ProcessPoolExecutor(workers, context, _prepare_worker) as pool:
        waiting: deque[Future[R]] = deque()
        try:
            for item in items:
                waiting.append(pool.submit(job, item))
                if len(waiting) > 4 * workers:  # Bounds the results that wait for their turn.
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenProcessPool as error:
            raise InputError("a worker process was killed, perhaps for lack of memory") from error
        finally:
            # Or an interrupted command would wait for the files that are being read.
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.kill()


def _prepare_worker() -> None:
    import cv2

    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command ends its workers.
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
