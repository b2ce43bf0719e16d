"""Which of a bag's topics are the camera's."""

from collections.abc import Mapping
from typing import NamedTuple

from fer_ros.core import topics
from fer_ros.core.errors import InputError
from fer_ros.sources.bags.storage import Topic

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_TF = "tf2_msgs/msg/TFMessage"


class CameraTopics(NamedTuple):
    colour: str
    info: str  # Empty where the bag has none, and so are the others.
    depth: str = ""
    depth_info: str = ""  # This and the next are set only for depth that is not aligned.
    transforms: str = ""


def choose_topics(counts: Mapping[Topic, int], asked: str, with_depth: bool) -> CameraTopics:
    """An error's text continues the sentence "bag X ..."."""
    types = {
        topic.name: topic.type
        for topic, count in counts.items()
        if count and topic.serialization in ("cdr", "ros1")
    }
    images = sorted(name for name, kind in types.items() if kind in _IMAGES)
    if not images:
        listed = ", ".join(sorted({f"{topic.name} ({topic.type})" for topic in counts}))
        raise InputError(f"has no image topic; its topics are: {listed or 'none'}")
    colour = _colour_topic(images, asked)
    info = topics.info_beside(colour)
    chosen = CameraTopics(colour, info if types.get(info) == _CAMERA_INFO else "")
    others = set(images) - {colour} if with_depth else set()
    if depth := _form_of(f"{topics.camera_of(colour)}/aligned_depth_to_color/image_raw", others):
        return chosen._replace(depth=depth)
    depth = _form_of(topics.unaligned_depth_beside(colour), others)
    depth_info = topics.info_beside(depth)
    if (
        depth
        and chosen.info
        and (types.get(depth_info), types.get(topics.TF_STATIC)) == (_CAMERA_INFO, _TF)
    ):
        return chosen._replace(depth=depth, depth_info=depth_info, transforms=topics.TF_STATIC)
    return chosen


def _form_of(depth: str, images: set[str]) -> str:
    return next(
        (name for name in (depth, depth + topics.COMPRESSED_DEPTH_SUFFIX) if name in images), ""
    )


def _colour_topic(images: list[str], asked: str) -> str:
    if asked:
        candidates = [name for name in images if name.strip("/") == asked.strip("/")]
        problem = f"has no image topic {asked}"
    elif f"/{topics.COLOUR_IMAGE}" in images:
        return f"/{topics.COLOUR_IMAGE}"
    else:
        candidates = [name for name in images if _may_be_colour(name, images)] or images
        problem = "has several image topics, so name one as bag_topic"
    if len(candidates) != 1:
        raise InputError(f"{problem}; its image topics are: {', '.join(images)}")
    return candidates[0]


def _may_be_colour(topic: str, images: list[str]) -> bool:
    is_copy = (
        topic.endswith(topics.COMPRESSED_SUFFIX)
        and topic.removesuffix(topics.COMPRESSED_SUFFIX) in images
    )
    # Only the last two parts, since a colour camera may live under /depth_camera.
    stream = "/".join(topic.removesuffix(topics.COMPRESSED_SUFFIX).lower().split("/")[-2:])
    return not is_copy and not any(word in stream for word in ("depth", "infra", "expression/"))
