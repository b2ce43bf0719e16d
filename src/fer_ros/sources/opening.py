"""From what a user typed to a source. Back ends load on use, since each has heavy imports."""

import re
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.core.files import user_path
from fer_ros.sources import stills, video
from fer_ros.sources.demo import DemoScene
from fer_ros.sources.protocol import Source
from fer_ros.sources.settings import SourceSettings

_BAG_SUFFIXES = (".mcap", ".db3", ".bag")


def open_source(settings: SourceSettings) -> Source:
    video.silence_decoders()
    name = settings.source
    if name == "realsense":
        from fer_ros.sources.realsense import RealSenseCamera

        return RealSenseCamera(settings)
    if name == "demo":
        return DemoScene()
    if re.fullmatch("[0-9]+", name):
        return video.Webcam(f"/dev/video{name}", settings)
    if name.startswith("/dev/") and not name.startswith("/dev/shm/"):
        return video.Webcam(name, settings)
    if not name:
        raise InputError("source is empty; give realsense, demo, a webcam's number or a path")
    return open_path(user_path(name), settings)


def open_path(path: Path, settings: SourceSettings) -> Source:
    video.silence_decoders()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.name == "metadata.yaml":
        path = path.parent
    suffix = path.suffix.lower()
    if (path / "metadata.yaml").exists() or (path.is_file() and suffix in _BAG_SUFFIXES):
        return _open_bag(path, settings)
    if path.is_dir() or suffix in stills.SUFFIXES:
        return stills.Stills(path, settings.fps)
    if suffix in video.SUFFIXES:
        return video.Video(path)
    raise InputError(f"{path} is not an image, a video or a bag, by its suffix")


def _open_bag(path: Path, settings: SourceSettings) -> Source:
    from fer_ros.sources.bag import Bag, is_realsense_recording

    if path.is_file() and is_realsense_recording(path):
        from fer_ros.sources.realsense import RealSenseRecording

        return RealSenseRecording(path, settings.depth)
    return Bag(path, settings.bag_topic, settings.depth)
