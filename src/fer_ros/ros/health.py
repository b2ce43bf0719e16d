"""Measuring a stream, and saying on `/diagnostics` how a node is doing."""

import time
from collections import deque
from dataclasses import dataclass, field, replace

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from fer_ros.core.text import printable
from fer_ros.core.types import NANOSECONDS

MessageInfo = dict[str, int]  # What rclpy passes to a callback that takes two arguments.

# All in seconds.
SILENCE = 3.0
_WINDOW = 2.0


class Meter:
    """Counts a stream's messages, and measures those of the last two seconds."""

    def __init__(self) -> None:
        self.total = self.skipped = 0
        self._numbered = True
        self._last_at = self._started_at = time.monotonic()
        self._last_number: int | None = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=1000)  # When, and the latency.

    def count(self, info: MessageInfo | None = None, latency: float = 0.0) -> None:
        """Count a message once it is dealt with. `info` gives its latency and the skips."""
        self.total += 1
        self._last_at = time.monotonic()
        if info:
            latency = (time.time_ns() - info["source_timestamp"]) / NANOSECONDS
            # Not every middleware numbers its messages, and a new publisher starts again.
            number = info.get("publication_sequence_number")
            self._numbered = bool(number)
            if number and self._last_number:
                self.skipped += max(number - self._last_number - 1, 0)
            self._last_number = number
        self._recent.append((self._last_at, latency))

    def count_unusable(self) -> None:
        """Count a message that came and gave nothing, so that it does not pass for skipped."""
        self.count()
        self._last_number = self._last_number and self._last_number + 1

    def timed_out(self, seconds: float) -> bool:
        """Whether nothing has come for this long. 0 is never."""
        return 0 < seconds < time.monotonic() - self._last_at

    def is_slower_than(self, rate: float) -> bool:
        """Over the last two seconds, once as many messages as should fit in them have come."""
        return len(self._window()) < rate * _WINDOW <= self.total

    @property
    def latency_ms(self) -> str:
        latencies = [latency for _, latency in self._window()]
        return f"{1000 * sum(latencies) / len(latencies):.1f}" if latencies else "-"

    def health(self, unit: str, **more: object) -> "Health":
        span = min(time.monotonic() - self._started_at, _WINDOW)
        rate = f"{len(self._window()) / max(span, 1e-3):.1f}"
        values = {"rate_hz": rate, "latency_ms": self.latency_ms, unit: self.total}
        return Health({**values, "skipped": self.skipped if self._numbered else "unknown", **more})

    def _window(self) -> list[tuple[float, float]]:
        since = time.monotonic() - _WINDOW
        # A copy, because the camera counts on another thread.
        return [entry for entry in self._recent.copy() if entry[0] > since]


@dataclass(frozen=True)
class Health:
    values: dict[str, object] = field(default_factory=dict)
    level: bytes = DiagnosticStatus.OK
    message: str = "ok"

    def warning(self, message: str) -> "Health":
        return replace(self, level=DiagnosticStatus.WARN, message=message)

    def error(self, message: str) -> "Health":
        return replace(self, level=DiagnosticStatus.ERROR, message=message)

    def unless_silent(self, meter: Meter, topic: str) -> "Health":
        silent = meter.timed_out(SILENCE)
        return self.warning(f"nothing on {topic} for {SILENCE:g} s") if silent else self

    def to_status(self, name: str) -> DiagnosticStatus:
        values = [
            KeyValue(key=key, value=printable(str(value))) for key, value in self.values.items()
        ]
        return DiagnosticStatus(
            level=self.level, name=name, message=self.message, hardware_id="fer_ros", values=values
        )
