"""The latest depth images and calibration, kept so that colour never waits for them."""

from collections import deque
from collections.abc import Callable

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from fer_ros.core import topics
from fer_ros.core.clock import MAX_DEPTH_AGE, nearest
from fer_ros.core.errors import InputError
from fer_ros.core.images import decode_depth
from fer_ros.core.types import Intrinsics, nanoseconds
from fer_ros.nodes.managed import ManagedNode
from fer_ros.nodes.matching import MatchingSubscription, camera_info_topic
from fer_ros.nodes.settings import PerceptionSettings
from fer_ros.perception.depth import Depth


class DepthInput:
    def __init__(self, node: ManagedNode[PerceptionSettings], wanted: Callable[[], bool]) -> None:
        self.status = "no colour image yet"
        self._wanted = wanted
        self._images: deque[tuple[int, Image]] = deque(maxlen=4)
        self._info = CameraInfo()
        for kind, topic, callback in (
            (CameraInfo, camera_info_topic(node), self._on_info),
            (Image, topics.DEPTH_IMAGE, self._on_image),
        ):
            node.take_input(MatchingSubscription(node, kind, topic, callback, 1, wanted))

    def matching(self, header: Header, width: int, height: int) -> Depth | None:
        """The depth for a colour image. Where there is none, `status` says why."""
        try:
            depth = Depth(decode_depth(self._image_for(header)), self._lens_for(width, height))
            rows, columns = depth.values.shape
            _check_shape("the depth image", columns, rows, width, height)
        except InputError as reason:
            self.status = str(reason)
            return None
        self.status = "ok"
        return depth

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_image(self, image: Image) -> None:
        self._images.append((nanoseconds(image.header), image))

    def _image_for(self, header: Header) -> Image:
        if not self._wanted():
            raise InputError("turned off")
        image = nearest(self._images, nanoseconds(header), MAX_DEPTH_AGE)
        if image is None:
            raise InputError(f"no depth image within {MAX_DEPTH_AGE} s of the colour image")
        if image.header.frame_id != header.frame_id and image.header.frame_id and header.frame_id:
            raise InputError(f"not aligned: its frame is {image.header.frame_id}")
        return image

    def _lens_for(self, width: int, height: int) -> Intrinsics:
        lens = Intrinsics.from_camera_info(self._info)
        if lens is None:
            raise InputError("no calibration on camera_info")
        _check_shape("camera_info", self._info.width, self._info.height, width, height)
        return lens.scaled(width / self._info.width)


def _check_shape(what: str, its_width: int, its_height: int, width: int, height: int) -> None:
    """Another size can be scaled; another shape shows another field of view."""
    if not its_width or abs(its_height * width / its_width - height) > 0.02 * height:
        raise InputError(
            f"{what} is {its_width}×{its_height} and the colour image {width}×{height}"
        )
