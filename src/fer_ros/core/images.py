"""Decoding ROS image messages and image files to BGR, without cv_bridge."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from PIL import Image, ImageOps

from fer_ros.core.errors import InputError
from fer_ros.core.types import Pixels

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_384
_MAX_FILE_BYTES = 1 << 29
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")


@dataclass
class RawImage:
    """The fields that we read of a `sensor_msgs/Image`. One from rclpy or a bag serves as well."""

    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


class _Layout(NamedTuple):
    channels: int
    depth: int  # Bytes per channel.
    to_bgr: int | None


_COLOURS = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    # OpenCV names a Bayer pattern from its second row and column, ROS from its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_LAYOUTS = {
    **{
        f"{name}{8 * depth}": _Layout(channels, depth, to_bgr)
        for name, (channels, to_bgr) in _COLOURS.items()
        for depth in (1, 2)
    },
    **dict.fromkeys(("uyvy", "yuv422"), _Layout(2, 1, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), _Layout(2, 1, cv2.COLOR_YUV2BGR_YUY2)),
    # What cv_bridge writes for an OpenCV image when it is given no encoding.
    "8UC1": _Layout(1, 1, cv2.COLOR_GRAY2BGR),
    "8UC3": _Layout(3, 1, None),
}
ENCODINGS = tuple(_LAYOUTS)
_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError(f"the image is empty ({width}×{height})")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"the image is {width}×{height}; the limit is {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side"
        )


def check_bgr(bgr: object) -> None:
    if not isinstance(bgr, np.ndarray):
        raise InputError(f"an image must be an H×W×3 uint8 array, not {type(bgr).__name__}")
    if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3:
        raise InputError(f"an image must be an H×W×3 uint8 array, not {bgr.shape} {bgr.dtype}")
    check_size(bgr.shape[1], bgr.shape[0])


def view_pixels(message: RawImage, kind: str, channels: int) -> np.ndarray[Any, Any]:
    """The message's buffer as H×W×channels of a numpy type such as "u2", with no copy."""
    check_size(message.width, message.height)
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    pixel = channels * dtype.itemsize
    if message.step < message.width * pixel:
        raise InputError(
            f"step {message.step} is too small for {message.width} {message.encoding} pixels"
        )
    needed = message.step * (message.height - 1) + message.width * pixel
    if len(message.data) < needed:
        raise InputError(f"the image has {len(message.data)} bytes of data and needs {needed}")
    shape = (message.height, message.width, channels)
    return np.ndarray(shape, dtype, message.data, strides=(message.step, pixel, dtype.itemsize))


def decode_raw(message: RawImage) -> Pixels:
    layout = _LAYOUTS.get(message.encoding)
    if layout is None:
        raise InputError(f"{message.encoding[:40]!r} is not a colour or grey image encoding")
    pixels = view_pixels(message, f"u{layout.depth}", layout.channels)
    if layout.depth == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    try:
        return cast(
            Pixels, pixels if layout.to_bgr is None else cv2.cvtColor(pixels, layout.to_bgr)
        )
    except cv2.error as error:
        raise InputError(
            f"{message.encoding} cannot be {message.width}×{message.height} pixels"
        ) from error


def decode_depth(message: RawImage) -> np.ndarray[Any, Any]:
    """H×W uint16 millimetres or float32 metres, with no copy."""
    if message.encoding not in _DEPTH_TYPES:
        raise InputError(f"depth must be 16UC1 or 32FC1, not {message.encoding[:40]!r}")
    return view_pixels(message, _DEPTH_TYPES[message.encoding], 1)[..., 0]


def decode_compressed(data: Any) -> Pixels:
    """Decode a JPEG, PNG or the like from any buffer, turned upright as its EXIF tag says."""
    # Pillow, since OpenCV cannot read the size first, and passes a cut-off JPEG as whole.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            check_size(*picture.size)
            picture = ImageOps.exif_transpose(picture)
            if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white.
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            rgb = np.asarray(picture.convert("RGB"))
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is larger than {MAX_PIXELS // 10**6} megapixels") from error
    except Exception as error:  # Each of Pillow's decoders fails in its own way.
        raise InputError("the data is damaged or not an image") from error
    return cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))


def read_image(file: Path) -> Pixels:
    """An image file as BGR. The error gives the cause, and leaves naming the file to the caller."""
    try:
        if not file.is_file():
            raise InputError("no such file")
        if file.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"it is larger than {_MAX_FILE_BYTES >> 20} MiB")
        return decode_compressed(file.read_bytes())
    except OSError as error:
        raise InputError(str(error.strerror)) from error
