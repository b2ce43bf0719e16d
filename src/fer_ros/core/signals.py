"""The signals that ask a process to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


def on_stop_signals(handler: Callable[[int, FrameType | None], object]) -> None:
    """Handle SIGTERM, and the hang-up of a closed terminal unless `nohup` has turned that off."""
    signal.signal(signal.SIGTERM, handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off a request to stop until the block ends. Processes started in it never hear one."""
    requests: list[int] = []
    if not hasattr(signal, "SIGHUP"):  # Windows.
        yield
        return
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    handlers = {
        each: signal.signal(each, lambda number, _: requests.append(number)) for each in numbers
    }
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for request in requests:
            signal.raise_signal(request)
