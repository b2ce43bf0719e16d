"""From pictures and calibrations to ROS messages."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from fer_ros.core.types import DepthValues, Intrinsics, Numbers, Pixels


def _data(pixels: Numbers) -> "array.array[int]":
    # rclpy takes an array.array as it is, but checks bytes one by one.
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return data


def to_raw(pixels: Numbers, encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    step = pixels.nbytes // height
    return Image(
        header=header, height=height, width=width, encoding=encoding, step=step, data=_data(pixels)
    )


def to_image(bgr: Pixels, header: Header) -> Image:
    return to_raw(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), "rgb8", header)


def to_depth_image(depth: DepthValues, header: Header) -> Image:
    if depth.dtype.kind == "f":
        return to_raw(depth.astype("<f4", copy=False), "32FC1", header)
    return to_raw(depth.astype("<u2", copy=False), "16UC1", header)


def to_jpeg(bgr: Pixels, header: Header) -> CompressedImage:
    data = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    # image_transport's spelling: the original encoding, then that of the compressed pixels.
    return CompressedImage(header=header, format="rgb8; jpeg compressed bgr8", data=_data(data))


def to_camera_info(lens: Intrinsics | None, image: Numbers, header: Header) -> CameraInfo:
    """With no calibration the matrices stay zero, which is how ROS says so."""
    info = CameraInfo(header=header, height=image.shape[0], width=image.shape[1])
    if lens:
        info.k, info.r = lens.matrix.ravel(), np.eye(3).ravel()
        info.p = np.hstack([lens.matrix, np.zeros((3, 1))]).ravel()
        info.distortion_model, info.d = lens.distortion_model, list(lens.distortion)
    return info
