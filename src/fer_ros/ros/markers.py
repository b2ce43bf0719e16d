"""Faces as RViz markers."""

from collections.abc import Sequence

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from fer_ros.core.types import Face
from fer_ros.perception.drawing import colour_of
from fer_ros.ros.poses import head_frame, to_pose

# In metres.
_HEAD = 0.18
_PARTS = (
    ("heads", Marker.SPHERE, _HEAD, _HEAD),
    ("labels", Marker.TEXT_VIEW_FACING, 0.07, 0.07),
    ("directions", Marker.ARROW, 0.3, 0.02),
)


def to_markers(faces: Sequence[Face], header: Header) -> MarkerArray:
    """A ball, a caption and an arrow for each face with a position, in place of the last ones."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for face in faces:
        if not face.position:
            continue
        blue, green, red = (channel / 255 for channel in colour_of(face))
        head, caption, arrow = (
            Marker(
                header=header,
                ns=name,
                id=face.id,
                type=shape,
                lifetime=Duration(sec=1),
                pose=to_pose(head_frame(face, face.position)),
                scale=Vector3(x=length, y=width, z=width),
                color=ColorRGBA(r=red, g=green, b=blue, a=0.9),
            )
            for name, shape, length, width in _PARTS
        )
        caption.text = f"#{face.id} {face.unreadable or face.label}"
        caption.pose.position.y -= _HEAD
        markers += head, caption, arrow
    return MarkerArray(markers=markers)
