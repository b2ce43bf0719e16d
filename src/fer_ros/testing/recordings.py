"""The recordings that a test plays: files or arrays, and bags made from them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.core.files import replacing, user_path
from fer_ros.core.images import check_bgr
from fer_ros.core.types import NANOSECONDS, DepthValues, Frame, Intrinsics, Pixels
from fer_ros.sources.bags.storage import Topic
from fer_ros.sources.bags.writing import BagWriter, check_new_bag, described, message_types
from fer_ros.sources.opening import open_source
from fer_ros.sources.settings import SourceSettings

Recording = str | os.PathLike[str] | Iterable[Pixels | tuple[Pixels, float] | Frame]

_FRAME_ID = "camera_color_optical_frame"
_IMAGE, _INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"


def frames_of(recording: Recording, settings: SourceSettings) -> Iterator[Frame]:
    """Damage is an error, because a test must not pass on a part of its recording."""
    if isinstance(recording, str | os.PathLike):
        source = open_source(replace(settings, source=os.fspath(recording)))
        if source.live:
            raise InputError("a test needs a recording, not a live camera")
        frames: Iterator[Frame] = source.frames()
    else:
        frames = (_frame(item, index / settings.fps) for index, item in enumerate(recording))
    if (first := next(frames, None)) is None:
        raise InputError("the recording holds no frames")
    yield first
    yield from frames


def _frame(item: Pixels | tuple[Pixels, float] | Frame, default_stamp: float) -> Frame:
    if isinstance(item, Frame):
        return item
    bgr, stamp = item if isinstance(item, tuple) else (item, default_stamp)
    check_bgr(bgr)
    if not 0 <= stamp < 2**31:
        raise InputError(f"a stamp must be from 0 to 2^31 seconds, not {stamp}")
    return Frame(bgr, round(stamp * NANOSECONDS))


def write_bag(path: str | os.PathLike[str], recording: Recording, fps: int = 30) -> None:
    """Write a recording as an MCAP rosbag2, on the topics of the camera node.

    The images are not compressed, so the bag gives the same results as the recording.

    Args:
        path: The new bag's folder. It must not exist.
        recording: Anything that `replay` takes. Depth and calibration are kept.
        fps: The frame rate of photos, and of arrays that have no stamps.

    Raises:
        InputError: If the recording cannot be read whole. Nothing is written then.
    """
    folder, types = user_path(os.fspath(path)), message_types()
    check_new_bag(folder)
    colour, depth, info = (
        described(Topic(f"/{name}", kind))
        for name, kind in (
            (topics.COLOUR_IMAGE, _IMAGE),
            (topics.DEPTH_IMAGE, _IMAGE),
            (topics.COLOUR_INFO, _INFO),
        )
    )
    with replacing(folder) as scratch, BagWriter(scratch) as writer:
        for frame in frames_of(recording, SourceSettings(fps=fps)):
            stamp = _message("builtin_interfaces/msg/Time", *divmod(frame.stamp_ns, NANOSECONDS))
            header = _message("std_msgs/msg/Header", stamp, frame.frame_id or _FRAME_ID)
            messages = {}
            if frame.intrinsics:
                messages[info] = _camera_info(header, frame.bgr, frame.intrinsics)
            if frame.depth is not None:
                encoding = "32FC1" if frame.depth.dtype.kind == "f" else "16UC1"
                messages[depth] = _image(header, frame.depth, encoding)
            messages[colour] = _image(header, frame.bgr, "bgr8")
            for topic, message in messages.items():
                writer.write(topic, frame.stamp_ns, bytes(types.serialize_cdr(message, topic.type)))


def _message(kind: str, *fields: object) -> object:
    return message_types().types[kind](*fields)  # type: ignore[arg-type]


def _image(header: object, pixels: Pixels | DepthValues, encoding: str) -> object:
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("<"))
    data = rows.view(np.uint8).ravel()
    return _message(_IMAGE, header, *rows.shape[:2], encoding, 0, len(data) // len(rows), data)


def _camera_info(header: object, bgr: Pixels, lens: Intrinsics) -> object:
    matrices = lens.matrix, np.eye(3), np.c_[lens.matrix, np.zeros(3)]
    whole = _message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    fields = lens.distortion_model, np.array(lens.distortion, float), *map(np.ravel, matrices)
    return _message(_INFO, header, *bgr.shape[:2], *fields, 0, 0, whole)
