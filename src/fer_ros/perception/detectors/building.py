"""From settings to a detector."""

from fer_ros.core.runtime import Runtime
from fer_ros.perception.detectors.detection import Detector
from fer_ros.perception.detectors.haar import Haar
from fer_ros.perception.detectors.mtcnn import Mtcnn
from fer_ros.perception.detectors.yunet import YuNet
from fer_ros.perception.settings import PipelineSettings

# A change of any other setting needs no new detector.
DETECTOR_SETTINGS = (
    "detector",
    "yunet_file",
    "min_face_size",
    "detection_threshold",
    "threads",
    "provider",
)


def make_detector(settings: PipelineSettings) -> Detector:
    size, threshold = settings.min_face_size, settings.detection_threshold
    runtime = Runtime(settings.threads, settings.provider)
    if settings.detector == "haar":
        return Haar(size, threshold)
    if settings.detector == "yunet":
        return YuNet(size, threshold, runtime, settings.yunet_file)
    return Mtcnn(size, threshold, runtime)
