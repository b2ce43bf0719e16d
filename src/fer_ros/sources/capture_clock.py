"""From a camera's own timestamps to the time of capture on the system's clock."""

from fer_ros.core.types import NANOSECONDS

_LONGEST_DELAY = NANOSECONDS  # A frame that seems older shows that a clock has jumped.
_DRIFT = 2e-4  # The most by which two clocks' rates differ.


class CaptureClock:
    def __init__(self) -> None:
        self._offset_ns: int | None = None
        self._last_ns = 0

    def system_time(self, device_ns: int, arrival_ns: int) -> int:
        delay = arrival_ns - device_ns
        if 0 <= delay < _LONGEST_DELAY:  # The driver has converted it already.
            return device_ns
        # On the device's own clock, the frame that came fastest tells the offset best.
        step, self._last_ns = device_ns - self._last_ns, device_ns
        if self._offset_ns is None or step <= 0 or delay - self._offset_ns > _LONGEST_DELAY:
            self._offset_ns = delay
        self._offset_ns = min(self._offset_ns + round(max(step, 0) * _DRIFT), delay)
        return device_ns + self._offset_ns
