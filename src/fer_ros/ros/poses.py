"""Heads and frames as ROS poses, in a camera's optical frame: x right, y down, z forward."""

import math

import cv2
import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from std_msgs.msg import Header

from fer_ros.core.transforms import quaternion_of, rigid
from fer_ros.core.types import Face, Matrix

# From a body's x forward, y left, z up to an optical frame (REP-103).
TO_OPTICAL = rigid(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]), (0, 0, 0))


def head_frame(face: Face, place: tuple[float, float, float]) -> Matrix:
    """Its x points out of the face, y to the person's left and z to the top of the head."""
    level = math.cos(face.pitch)
    out = np.array([math.sin(face.yaw) * level, -math.sin(face.pitch), -math.cos(face.yaw) * level])
    left = np.cross([math.sin(face.roll), -math.cos(face.roll), 0], out)
    left /= np.linalg.norm(left) or 1
    # The angles count from the line of sight, which leans for a face off the image's centre.
    x, y, z = place
    lean = np.array([-y, x, 0.0]) * (math.atan2(math.hypot(x, y), z) / (math.hypot(x, y) or 1))
    return rigid(cv2.Rodrigues(lean)[0] @ np.column_stack([out, left, np.cross(out, left)]), place)


def to_pose(matrix: Matrix) -> Pose:
    x, y, z = matrix[:3, 3].tolist()
    return Pose(position=Point(x=x, y=y, z=z), orientation=_quaternion(matrix))


def to_transform(matrix: Matrix, parent: Header, child: str) -> TransformStamped:
    x, y, z = matrix[:3, 3].tolist()
    transform = Transform(translation=Vector3(x=x, y=y, z=z), rotation=_quaternion(matrix))
    return TransformStamped(header=parent, child_frame_id=child, transform=transform)


def _quaternion(matrix: Matrix) -> Quaternion:
    x, y, z, w = quaternion_of(matrix[:3, :3])
    return Quaternion(x=x, y=y, z=z, w=w)
