"""Video files and webcams, through OpenCV."""

import math
import os
import time
from pathlib import Path
from typing import cast

import cv2

from fer_ros.core.errors import InputError
from fer_ros.core.images import check_size
from fer_ros.core.types import NANOSECONDS, Frame, Pixels
from fer_ros.sources.protocol import DeviceUnavailableError, Frames
from fer_ros.sources.settings import SourceSettings

# FFmpeg would also open text files as pictures, and playlists that point at the network.
SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".flv", ".wmv", ".gif", ".ogv", ".3gp"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".mjpg", ".mjpeg", ".h264"),
)


def silence_decoders() -> None:
    """Our errors name the cause in one line; FFmpeg and OpenCV would add several of their own."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # It moved in OpenCV 4.13.


class Video:
    live = False

    def __init__(self, path: Path) -> None:
        self._path = path
        capture = self._open()
        fps, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        capture.release()
        self.fps = fps if 0 < fps < math.inf else 30.0
        self.length: int | None = int(count) if 0 < count < 2**31 else None

    def frames(self) -> Frames:
        capture = self._open()
        count, stamp = 0, -1 / self.fps
        try:
            while (bgr := capture.read()[1]) is not None:
                check_size(bgr.shape[1], bgr.shape[0])
                reported = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                # Some containers give no time, or 0 for their last few frames.
                stamp = reported if reported > stamp else stamp + 1 / self.fps
                count += 1
                yield Frame(cast(Pixels, bgr), round(stamp * NANOSECONDS))
        finally:
            capture.release()
        self._check_whole(count, stamp)

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(f"cannot read {self._path}: it is damaged or not a video")
        return capture

    def _check_whole(self, count: int, last_stamp: float) -> None:
        """OpenCV ends a damaged video as it ends a whole one, so compare with its header."""
        if count == 0:
            raise InputError(f"cannot read {self._path}: it holds no readable frame")
        duration = (self.length or 0) / self.fps
        # The header's length may be that of the sound, which often runs a little longer.
        if duration - max(last_stamp, count / self.fps) > max(0.5, 0.02 * duration):
            raise InputError(
                f"{self._path} is damaged or cut short: it ends at {last_stamp:.1f} s "
                f"of {duration:.1f} s"
            )


class Webcam:
    live = True
    length: int | None = None

    def __init__(self, device: str, settings: SourceSettings) -> None:
        self._device = device
        self._settings = settings
        self.fps: float = settings.fps

    def frames(self) -> Frames:
        if not os.path.exists(self._device):
            raise DeviceUnavailableError(f"no camera: there is no {self._device}")
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")  # Seconds; a stall's limit.
        capture = cv2.VideoCapture(self._device, cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise DeviceUnavailableError(
                    f"no camera: {self._device} is busy, not permitted or not a camera"
                )
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._settings.width)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._settings.height)
            capture.set(cv2.CAP_PROP_FPS, self._settings.fps)
            while (bgr := capture.read()[1]) is not None:
                yield Frame(cast(Pixels, bgr), time.time_ns())
            raise DeviceUnavailableError(f"{self._device} stopped sending frames")
        finally:
            capture.release()
