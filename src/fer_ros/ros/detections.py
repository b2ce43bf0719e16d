"""Faces as `vision_msgs` detections. Import this only where that package is installed."""

from collections.abc import Sequence

from geometry_msgs.msg import Point
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from fer_ros.core.labels import LABELS
from fer_ros.core.types import Face
from fer_ros.ros.poses import head_frame, to_pose


def to_detections(faces: Sequence[Face], header: Header) -> Detection2DArray:
    return Detection2DArray(header=header, detections=[_detection(face, header) for face in faces])


def _detection(face: Face, header: Header) -> Detection2D:
    detection = Detection2D(header=header, id=str(face.id))
    box = detection.bbox
    box.center.position.x, box.center.position.y = face.box.centre
    box.size_x, box.size_y = face.box.width, face.box.height
    pose = to_pose(head_frame(face, face.position or face.direction or (0.0, 0.0, 1.0)))
    if not face.position:
        pose.position = Point()
    # The steadied label comes first, since many subscribers read only that one.
    scores = dict(zip(LABELS, face.scores, strict=True))
    for label in sorted(LABELS, key=lambda label: (label != face.label, -scores[label])):
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = label, scores[label]
        result.pose.pose = pose
        detection.results.append(result)
    return detection
