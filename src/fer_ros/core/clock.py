"""Time as a stream's own stamps tell it."""

import math
from typing import NamedTuple

from fer_ros.core.errors import InputError

_REORDERING = 0.2  # Seconds. A stamp further back than this starts the stream again.
_NOMINAL_PERIOD = 1 / 30


class Tick(NamedTuple):
    now: float  # Seconds since the stream started. Always grows.
    restarted: bool


class StreamClock:
    """Turns stamps, which may stall, swap or loop, into a time that logic can rely on."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._newest = math.inf
        self._now = 0.0

    def tick(self, stamp: float) -> Tick:
        if not math.isfinite(stamp):
            raise InputError(f"a stamp must be a finite number of seconds, not {stamp}")
        step = stamp - self._newest
        if step < -_REORDERING:
            self._newest, self._now = stamp, 0.0
            return Tick(0.0, restarted=True)
        # Some drivers never set their stamps; time must pass for them too.
        self._now += step if step > 0 else _NOMINAL_PERIOD
        self._newest = max(self._newest, stamp)
        return Tick(self._now, restarted=False)
