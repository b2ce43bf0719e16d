"""A webcam, through OpenCV."""

import os
import time
from typing import cast

import cv2

from fer_ros.core.skipping import Skip, refuse
from fer_ros.core.types import Frame, Pixels
from fer_ros.sources.capture_clock import CaptureClock
from fer_ros.sources.protocol import DeviceUnavailableError, Frames, Mode, Source
from fer_ros.sources.settings import SourceSettings

_PROPERTIES = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS


class Webcam(Source):
    live = True
    length: int | None = None

    def __init__(self, device: str, settings: SourceSettings) -> None:
        self._device = device
        self._asked = Mode(settings.width, settings.height, settings.fps)
        self.fps: float = settings.fps

    def frames(self, skip: Skip = refuse) -> Frames:
        if not os.path.exists(self._device):
            raise DeviceUnavailableError(f"no camera: there is no {self._device}")
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")  # Seconds; a stall's limit.
        # Our errors name the cause, and OpenCV would add several lines. It moved in OpenCV 4.13.
        getattr(cv2.utils, "logging", cv2).setLogLevel(0)
        capture, clock = cv2.VideoCapture(self._device, cv2.CAP_V4L2), CaptureClock()
        try:
            if not capture.isOpened():
                raise DeviceUnavailableError(
                    f"no camera: {self._device} is busy, not permitted or not a camera"
                )
            self.mode = self._negotiate(capture)
            while (bgr := capture.read()[1]) is not None:
                # V4L2 stamps its buffers on the monotonic clock.
                taken_ns, now_ns = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6), time.time_ns()
                age_ns = (steady := time.monotonic_ns()) - clock.system_time(taken_ns, steady)
                yield Frame(cast(Pixels, bgr), now_ns - age_ns, lens_offset=(0, 0, 0))
            raise DeviceUnavailableError(f"{self._device} stopped sending frames")
        finally:
            capture.release()

    def _negotiate(self, capture: cv2.VideoCapture) -> Mode:
        """Raw frames cost less to decode, but USB 2 carries large or fast ones only as MJPG."""
        mode = self._ask(capture)
        if mode.falls_short_of(self._asked):
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            mode = self._ask(capture)
        return mode

    def _ask(self, capture: cv2.VideoCapture) -> Mode:
        for name, value in zip(_PROPERTIES, self._asked, strict=False):
            capture.set(name, cast(float, value))
        width, height, fps = map(capture.get, _PROPERTIES)
        fourcc = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        return Mode(round(width), round(height), fps, fourcc.decode("latin-1").strip("\0 "))
